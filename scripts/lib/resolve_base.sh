# shellcheck shell=bash
# Source this to find the vault as every DIL script does.

_DIL_LIBRARY=$(readlink -f -- "${BASH_SOURCE[0]}")

# Puts a question to dil/scripts/shell_library.py.
_dil_ask() {
    "${_DIL_LIBRARY%/*}/../dil" --as "$_DIL_LIBRARY" "$@"
}

# _dil_has_line TEXT LINE
_dil_has_line() {
    [[ -n $2 && $'\n'$1$'\n' == *$'\n'"$2"$'\n'* ]]
}

# resolve_dil_base DIR [ROOT]: prints ROOT, else the vault that the environment names, else the
# one that holds DIR, else the default one. Returns 3 if there is none.
resolve_dil_base() {
    local folder=${1:-$_DIL_LIBRARY}
    # Only the shell knows by which links its working directory was reached.
    [[ $folder == /* ]] || folder=$PWD/$folder
    _dil_ask base "$folder" "${2:-}"
}

resolve_dil_base_or_die() {
    resolve_dil_base "$@" || exit 3
}
