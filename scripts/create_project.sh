#!/bin/sh
self=$0 && [ -L "$0" ] && self=$(readlink -f -- "$0")
set -- --as "$0" "$@"
# shellcheck source=scripts/dil
. "${self%"${self##*/}"}./dil"
