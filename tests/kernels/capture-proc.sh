#!/bin/sh
# Copies the files that the sampler reads from a guest under load, for the tests of its parsers.
# Usage: capture-proc.sh KERNEL FOLDER
# The loop waits for what pgboot writes to the log.
# shellcheck disable=SC2094
set -eu

TOP=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'cat "$work/log" >&2; rm -r "$work"' EXIT
printf '[box]\ndisk = 64MB\n' >"$work/box.ini"
: >"$work/log"
mkdir -p "$2"
# A line a second from the prompt on, since the terminal of an old kernel holds little.
while IFS= read -r line; do
    until grep -qv 'booting\|warning' "$work/log"; do sleep 1; done
    printf '%s\n' "$line" && sleep 1
done <<'GUEST' |
pgboot-bench -n -c 2 -j 2 -T 600 >/dev/null &
sleep 4; mkdir /tmp/root; cd /
files="proc/stat proc/meminfo proc/vmstat proc/schedstat proc/interrupts proc/loadavg"
files="$files $(echo sys/block/?da/stat proc/$$/stat)"
for p in $(pidof postgres pgboot-bench); do files="$files proc/$p/stat proc/$p/cmdline"; done
for f in $files; do [ -f $f ] && mkdir -p /tmp/root/${f%/*} && tr -s '\0' <$f >/tmp/root/$f; done
kill $!; sleep 2; echo; tar -cC /tmp/root . | gzip | hexdump -v -e '"DATA:" 32/1 "%02X" "\n"'; sleep 1
GUEST
    "$TOP/output/pgboot" shell --set kernel="$1" --box "$work/box.ini" 2>"$work/log" |
    tr -d '\r ' | sed -n 's/^DATA:\([0-9A-F]*\)$/\1/p' | basenc --base16 -d | tar -xzmC "$2"
