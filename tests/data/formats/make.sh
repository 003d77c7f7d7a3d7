#!/bin/bash
# Stores in FOLDER what today's pgboot writes, and what it reads from that, for formats.bats.
# Usage: make.sh FOLDER
set -euo pipefail

top=$(cd "$(dirname "$0")/../../.." && pwd)
PATH=$top/output:$PATH
mkdir "$1"
folder=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PGBOOT_CACHE=$work/cache

cat >experiment.ini <<'END'
[run]
version = 1
duration = 1s
boots = 2
profile = yes
[matrix]
workload = tpcb-like, mine.sql
clients = 2
[pg]
synchronous_commit = off
checkpoint_segments? = 192
[sysctl]
vm.swappiness = 10
END
echo 'SELECT count(*) FROM pgbench_tellers;' >mine.sql
printf '[box]\nversion = 1\nkind = qemu\ncpus = 2\nmemory = 1GB\naccelerator = tcg\n' >box.ini
printf 'kernel,clients,tps\n4.2.8,32,48901\n4.3.0,32,32187\n' >table.csv
pgboot run experiment.ini --box box.ini -o results
pgboot import table.csv -o results
# Reading needs none of the large objects: the image, its symbols and the kernel's config.
find results/objects -type f -size +64k -delete

pgboot run --count --set transactions=100 -o counted
pgboot bundle counted --light -o "$folder/bundle.tar.gz"

printf '[box]\ncmdline = no_timer_check\n' >stick.ini
pgboot disk build --box stick.ini --set boots=1 --set duration=1s -o usb.img
qemu-system-x86_64 -accel tcg -nodefaults -vga std -display none -m 512 -serial file:console.log \
    -drive file=usb.img,format=raw,if=ide
IFS=': ' read -r start _ _ _ blocks < <(grep -abom 1 'pgboot-results 1 [0-9a-f]* [0-9]*' usb.img)
dd if=usb.img of=partition.img bs=4096 iflag=skip_bytes skip="$start" count=$((blocks + 1)) status=none

pgboot collect console.log -o console
pgboot collect partition.img -o partition
mkdir expected
for results in results console partition; do
    for table in runs boots facts samples profiles; do
        pgboot export $results --format json --table $table >"expected/$results-$table.json"
    done
done
pgboot export counted --format json >expected/bundle-runs.json
cp partition/experiment.ini expected/partition.ini

pack() {
    tar --sort=name --owner=0 --group=0 --numeric-owner -cJf "$folder/$1.tar.xz" "${@:2}"
}
pack stored results console.log partition.img experiment.ini box.ini mine.sql
pack expected expected
