#!/usr/bin/env bash
# The host's CPU time for a counted comparison of two kernels, against that for one emulated boot of
# each. All other settings are the defaults.
# Usage: counting.sh [KERNEL KERNEL]
set -euo pipefail

pgboot=$(cd "$(dirname "$0")/../.." && pwd)/output/pgboot
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM

[[ $# -gt 0 ]] || set -- debian:bookworm debian:trixie
kernels=$1,$2
"$pgboot" kernel fetch "$@" >/dev/null

# cpu_seconds ACCELERATOR    of pgboot and its QEMUs
cpu_seconds() {
    local TIMEFORMAT='%U %S'
    printf '[box]\naccelerator = %s\n' "$1" >"$work/box.ini"
    { time "$pgboot" run --box "$work/box.ini" --set "kernel=$kernels" --set boots=1 \
        -o "$work/$1" >"$work/log" 2>&1; } 2>"$work/time" || { cat "$work/log" >&2 && return 1; }
    awk '{ print $1 + $2 }' "$work/time"
}

emulated=$(cpu_seconds tcg)
counted=$(cpu_seconds count)
echo "counting: $1 and $2, at a load of $(cut -d ' ' -f 1 /proc/loadavg)"
awk -v emulated="$emulated" -v counted="$counted" 'BEGIN {
    printf "CPU seconds: %.1f counted, %.1f emulated; ratio %.2f\n", counted, emulated, counted / emulated
}'
