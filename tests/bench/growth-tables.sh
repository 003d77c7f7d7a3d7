#!/bin/bash
# How import, compare and report grow with rows, cells, sides, columns and files.
set -euo pipefail

# shellcheck source=tests/bench/growth.bash
. "$(dirname "$0")/growth.bash"
# shellcheck source=tests/bench/folder.bash
. "$TOP/tests/bench/folder.bash"

# table KERNELS CELLS BOOTS [COLUMNS]    Every other kernel is slower, which makes findings.
table() {
    awk -v kernels="$1" -v cells="$2" -v boots="$3" -v columns="${4:-0}" 'BEGIN {
        printf "kernel,scale,clients,boot,tps"
        for (c = 0; c < columns; c++) printf ",%s%d", c % 2 ? "out.x" : "set.x", c
        for (k = 0; k < kernels; k++) for (b = 0; b < boots; b++) for (cell = 0; cell < cells; cell++) {
            printf "\n4.%d,%d,%d,%d-%d,%d", k, 1 + cell / 10, 1 + cell % 10, k, b,
                9000 - k % 2 * 3000 + 50 * rand()
            for (c = 0; c < columns; c++) printf ",%s", c % 2 ? "1." (100 + b) : k
        }
    }' >in
}

rows() { table 10 10 $(($1 / 100)); }
cells() { table 2 "$1" 3; }
sides() { table "$1" 2 3; }
columns() { table 2 10 10 $(($1 - 5)); }
folder() { make_folder in "$1"; }

files() {
    mkdir in
    awk -v count="$1" 'BEGIN {
        for (i = 0; i < count; i++) {
            file = "in/4." i % 10 "-" i ".log"
            for (s = 1; s <= 20; s++) printf "progress: %d.0 s, %d.0 tps\n", s, 900 + i % 50 >file
            printf "number of clients: 8\ntps = %d (without initial connection time)\n", 900 + i >file
            close(file)
        }
    }'
}

for dimension in "rows 10000" "cells 500" "sides 500" "columns 100"; do
    read -r maker size <<<"$dimension"
    growth "import: $maker" "$size" "$maker" pgboot import in -o out
    growth "compare: $maker" "$size" "$maker" pgboot compare in
    growth "report: $maker" "$size" "$maker" pgboot report in -o out.html
done
growth "import: pgbench's files" 500 files pgboot import in --path '{kernel}-{run}.log' -o out
growth "compare: a folder's runs" 10000 folder pgboot compare in
growth "report: a folder's runs" 10000 folder pgboot report in -o out.html
