# shellcheck shell=bash
# Source this to read and build the rows of a Markdown registry by column name. Needs bash 4.2.

# shellcheck source=scripts/lib/resolve_base.sh
. "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/resolve_base.sh"

_REGISTRY_BASE=$(resolve_dil_base "${BASH_SOURCE[0]}" 2>/dev/null) || true
_PROJECT_REGISTRY=${_REGISTRY_BASE:+$_REGISTRY_BASE/_shared/_meta/project_registry.md}
declare -gA _REG_COL_MAP=()
declare -ga _REG_COL_ORDER=()

# registry_parse_header FILE: learns the columns that the next two functions use.
registry_parse_header() {
    local columns position
    columns=$(_dil_ask columns "${1:-$_PROJECT_REGISTRY}") || return 1
    mapfile -t _REG_COL_ORDER <<<"$columns"
    _REG_COL_MAP=()
    for position in "${!_REG_COL_ORDER[@]}"; do
        _REG_COL_MAP[${_REG_COL_ORDER[position]:- }]=$position
    done
}

# registry_get_col ROW NAME
registry_get_col() {
    local position=${_REG_COL_MAP[${2:- }]:-}
    [[ -z $position ]] || _dil_ask cell "$1" "$position"
}

# registry_build_row NAME=VALUE...
registry_build_row() {
    local column pair cell cells=()
    if ((${#_REG_COL_ORDER[@]} == 0)); then
        echo "ERROR: no columns are known; call registry_parse_header first" >&2
        return 1
    fi
    for column in "${_REG_COL_ORDER[@]}"; do
        cell=
        for pair; do
            [[ $pair != "$column="* ]] || cell=${pair#*=}
        done
        cells+=("$cell")
    done
    _dil_ask row "${cells[@]}"
}

# registry_slug_exists SLUG [FILE]
registry_slug_exists() {
    local slugs
    slugs=$(_dil_ask slugs "${2:-$_PROJECT_REGISTRY}") && _dil_has_line "$slugs" "${1:-}"
}
