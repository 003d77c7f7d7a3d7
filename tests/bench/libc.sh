#!/bin/sh
# Sets the image's PostgreSQL, on musl, against Debian's build of the same version, on glibc. Both
# run on this host's kernel. Prints the image's tps and server CPU time as ratios to Debian's.
# Usage: [PAIRS=10] [RUN_SECONDS=2] libc.sh
set -eu

TOP=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/bench/pairs.bash
. "$TOP/tests/bench/pairs.bash"

host_setup
pairs_add_debian
pairs_title "the image's PostgreSQL against $("$DEBIAN_BIN/postgres" -V)"
pairs_compare_servers debian default simple prepared
