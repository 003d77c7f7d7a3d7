#!/bin/sh
# Copies the files that the sampler reads from a guest under load, for the tests of its parsers.
# Usage: capture-proc.sh KERNEL FOLDER
set -eu

TOP=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$2"
"$TOP/output/pgboot" shell --set kernel="$1" --set storage=disk --set filesystem=ext3 <<'GUEST' |
pgboot-bench -n -c 2 -j 2 -T 60 >/dev/null &
sleep 4; mkdir /tmp/root; cd /
files="proc/stat proc/meminfo proc/vmstat proc/schedstat proc/interrupts proc/loadavg"
files="$files $(echo sys/block/?da/stat proc/$$/stat)"
for p in $(pidof postgres pgboot-bench); do files="$files proc/$p/stat proc/$p/cmdline"; done
for f in $files; do [ -f $f ] && mkdir -p /tmp/root/${f%/*} && head -c 9999 $f | tr -s '\0' >/tmp/root/$f; done
kill $!; wait; sleep 1; echo; tar -cC /tmp/root . | gzip | hexdump -v -e '"DATA:" 32/1 "%02X" "\n"'; sleep 1
GUEST
    tr -d '\r ' | sed -n 's/^DATA:\([0-9A-F]*\)$/\1/p' | basenc --base16 -d | tar -xzmC "$2"
