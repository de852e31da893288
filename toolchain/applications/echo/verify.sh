#!/bin/sh
# verify.sh CRATE [FILE]: has Verus verify the hand-written loop against the crate that main.owl compiles to.
set -eu
crate=$(realpath "$1")
loop=$(realpath "${2:-$(dirname "$0")/server/serving.rs}")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

release=0.2026.07.12.0b42f4c
if ! "${OWL_VERUS:-verus}" --version | grep -qxF "  Version: $release"; then
    echo "Undecided: this needs Verus $release. Name it in OWL_VERUS." >&2
    exit 3
fi

run() { "${OWL_VERUS:-verus}" --crate-type=lib --edition 2024 -L . "$@"; }
set -- --no-cheating --extern owl_runtime=libowl_runtime.rlib --import owl_runtime=runtime.vir

run "$crate/runtime/src/lib.rs" --crate-name owl_runtime --compile --export runtime.vir
run "$crate/src/lib.rs" --crate-name echo "$@" --compile --export echo.vir
run "$loop" "$@" --extern echo=libecho.rlib --import echo=echo.vir
