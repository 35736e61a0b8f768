#!/bin/sh
self=$0 && [ -L "$0" ] && self=$(readlink -f -- "$0")
exec "${self%"${self##*/}"}./dil" --as "$0" "$@"
