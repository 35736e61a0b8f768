#!/bin/sh
# Converges a copy of notes/ in a temporary folder, and leaves your own vault and settings alone.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$here/notes" "$work/vault"
export BASE_DIL="$work/vault" XDG_CONFIG_HOME="$work/config" ASSISTANT_ID=example

dil() {
    printf '\n$ dil %s\n' "$*"
    "$here/../../scripts/dil" "$@"
}

dil init "$BASE_DIL"
dil converge due --shared
dil converge plan --shared
dil converge apply --shared --file "$here/proposal.json" --approved-by you
dil recall "staging port" --all
