# How a reader's CPU time and memory grow with its input. Works in a scratch folder, with output/
# on the PATH.
# shellcheck shell=bash

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=$TOP/output:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# cost MAKER SIZE COMMAND...    prints CPU seconds and the peak in megabytes
cost() (
    cd "$(mktemp -d "$work/input.XXXXXX")" || exit
    "$1" "$2" >&2 || exit
    /usr/bin/time -o "$work/cost" -f '%U %S %M' "${@:3}" >/dev/null 2>"$work/errors" || {
        cat "$work/errors" >&2
        exit 1
    }
    awk '{ print $1 + $2, $3 / 1024 }' "$work/cost"
)

# growth WHAT SIZE MAKER COMMAND...
# `MAKER N` writes an input of size N into an empty folder, in which COMMAND then runs.
growth() {
    local small large
    small=$(cost "$3" "$2" "${@:4}") && large=$(cost "$3" $(($2 * 10)) "${@:4}") || return
    awk -v what="$1" -v size="$2" '{
        printf "%-36s %8d: %5.2f s %5.0f MB   ten times that: %5.2f s %5.0f MB\n", what, size, $1, $2, $3, $4
    }' <<<"$small $large"
}
