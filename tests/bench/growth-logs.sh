#!/bin/bash
# How collecting logs and partitions, and loading a results folder, grow with their size.
set -euo pipefail

# shellcheck source=tests/bench/growth.bash
. "$(dirname "$0")/growth.bash"
# shellcheck source=tests/bench/folder.bash
. "$TOP/tests/bench/folder.bash"
# shellcheck source=tests/e2e/records.bash
. "$TOP/tests/e2e/records.bash"

# Copies of a real console, each with the id of another boot.
boots() {
    python3 -c '
import re, sys, zlib
log = open(sys.argv[1], "rb").read()
def renamed(match):
    record = b"@pgboot/1 %012x-00000000 %s" % (boot, match[1])
    return b"%s|%08x" % (record, zlib.crc32(record))
for boot in range(int(sys.argv[2])):
    sys.stdout.buffer.write(re.sub(rb"@pgboot/1 \S+ ([^|]*)\|.{8}", renamed, log))
' "$TOP/tests/unit/data/two-runs.log" "$1" >input
}

# one_boot COUNT RECORD    in which & counts
one_boot() {
    { echo "1 a 1 boot" && seq 2 "$1" | sed "s/.*/1 a $2/" && echo "1 a $(($1 + 1)) end status=ok"; } |
        seal >input
}
results() { one_boot "$1" "& result key=& set.clients=& status=ok tps=&"; }
on_partition() { results "$1" && mv input log && partition input <log; }

collected() { pgboot collect input -o results >/dev/null 2>&1 || [[ $? == 1 ]]; }
given_up() { one_boot "$1" "h& result key=same status=boot-failed" && collected; }
boot_fields() { one_boot "$1" "& boot file.&=ab later.&=1\n1 a h& result key=& set.workload=&" && collected; }
profiles() {
    one_boot "$1" "& profile key=& postgres;main;f&=5 ^2;g=3\n1 a h& result key=& set.seed=&" && collected
}
runs() { make_folder results "$1"; }

growth "collect: boots of 80 kB" 50 boots pgboot collect input -o results
growth "collect: results of one boot" 5000 results pgboot collect input -o results
growth "collect: results on a partition" 5000 on_partition pgboot collect input -o results
# There are no profiles, so that table costs only the loading of runs.
growth "load: runs, 20 in each boot" 10000 runs pgboot export results --table profiles
growth "load: attempts at one run" 5000 given_up pgboot export results
growth "load: fields of one boot" 3000 boot_fields pgboot export results
growth "export: profiles, folded" 3000 profiles pgboot export results --format folded
