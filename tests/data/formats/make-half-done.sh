#!/bin/bash
# Stores in FOLDER a campaign that today's pgboot has left half done, for resume.bats. Its box, its
# kernel and its image are stand-ins.
# Usage: make-half-done.sh FOLDER
set -euo pipefail

TOP=$(cd "$(dirname "$0")/../../.." && pwd)
archive=$(realpath "$1")/half-done.tar.xz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PGBOOT_CACHE=$work/cache

# shellcheck source=tests/e2e/box.bash
. "$TOP/tests/e2e/box.bash"
BATS_TEST_TMPDIR=$work setup
ln -s "$ACTOR" lab/actor.sh
ACTOR=lab/actor.sh
write_box "$(actor_console)" "$(actor_power)" "end = off"
echo 1 >lab/pace

mkdir output
ln -s "$TOP/rootfs" "$TOP/scripts" .
cp "$TOP"/output/{pgboot,manifest.json} output
echo "no image" >output/initramfs.cpio.gz
echo "no server" >output/native.cpio.gz
"$TOP/tests/e2e/stand-in-bzimage.sh" 9.9.9 >bzImage
output/pgboot kernel import bzImage

# A run's key depends on how each kind of value is spelled, so there is one of each.
cat >experiment.ini <<'END'
[run]
kernel = 9.9.9
cmdline = "planted=a,b"
boots = 3
runs = 2
duration = 1.5min
warmup = 500 ms
rate = 2.50
unlogged = yes
storage = disk
read_ahead = 1024kB
cpus = all
server_cpus = "0-1,3"
numa? = bind:0
io_scheduler = deadline|mq-deadline
[matrix]
workload = tpcb-like, mine.sql
clients = 1, 2*cpus
[pg]
shared_buffers = 1GB
checkpoint_segments? = 192
[sysctl]
vm.swappiness = 10
[var]
n = 7
END
echo 'SELECT :n;' >mine.sql

# It is stopped in the middle of its second boot, after 12 of its 24 runs.
output/pgboot run experiment.ini --box box.ini -o results &
until (($(grep -rah ' result ' results/logs 2>/dev/null | wc -l) >= 12)); do
    kill -0 $!
    sleep 0.1
done
kill $!
wait $! || true

output/pgboot export results --format json >before.json
tar --sort=name --owner=0 --group=0 --numeric-owner -cJf "$archive" \
    results before.json experiment.ini box.ini mine.sql bzImage
