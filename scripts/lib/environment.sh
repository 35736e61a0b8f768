# shellcheck shell=sh
# Virtual environments made from pinned versions, in the user's cache folder.

# Sets $environment to the folder for the pins in $2, under the name $1, and makes it if need be.
dil_environment() {
    case ${XDG_CACHE_HOME:-} in
        /*) environment=$XDG_CACHE_HOME ;;
        *) environment=${HOME:-$(python3 -c 'import os; print(os.path.expanduser("~"))')}/.cache ;;
    esac
    # The first line of a pins file holds its checksum, which spares every run a process.
    read -r _ _ checksum _ <"$2"
    environment=$environment/dil/$1-$checksum
    [ -f "$environment/ready" ] && [ -x "$environment/bin/python" ] && return
    for candidate in python3 python3.14 python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$candidate" -I "${2%/*}/../scripts/lib/make_environment.py" "$environment" "$2" \
                </dev/null >&2
            return
        fi
    done
    echo "dil: no Python 3.11 or newer is on PATH. Install one, or set DIL_PYTHON." >&2
    return 4
}
