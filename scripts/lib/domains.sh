# shellcheck shell=bash
# Source this to read the domain registry. DOMAIN_REGISTRY names another file.

# shellcheck source=scripts/lib/resolve_base.sh
. "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/resolve_base.sh"

# Sourcing must not end a script that has no vault. The first function that it calls says so.
_BASE_DIL=$(resolve_dil_base "${BASH_SOURCE[0]}" 2>/dev/null) || true
_DOMAIN_REGISTRY=${DOMAIN_REGISTRY:-${_BASE_DIL:+$_BASE_DIL/_shared/_meta/domain_registry.json}}

list_domains() {
    _dil_ask domains "$_DOMAIN_REGISTRY"
}

domain_exists() {
    local names
    names=$(list_domains) && _dil_has_line "$names" "${1:-}"
}

# resolve_domain NAME: exports TASK_DIR, ID_PREFIX and the others that docs/scripts.md lists.
resolve_domain() {
    local exports
    exports=$(_dil_ask exports "$_DOMAIN_REGISTRY" "$_BASE_DIL" "${1:-}") || return 1
    eval "$exports"
}
