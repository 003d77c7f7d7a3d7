#!/bin/sh
# Runs a fuzzer from its seeds and from what earlier runs left in FOLDER, and says what it found.
# Usage: search.sh PROGRAM FOLDER SECONDS
set -eu

here=$(dirname "$0") name=${1##*/} folder=$2
set -- "$1" -max_total_time="$3"
[ ! -f "$here/$name.dict" ] || set -- "$@" -dict="$here/$name.dict"
mkdir -p "$folder/corpus"

if ! "$@" -max_len=8192 -timeout=30 -close_fd_mask=3 -artifact_prefix="$folder/" \
    "$folder/corpus" "$here/seeds/$name" >"$folder/log" 2>&1; then
    grep -aE 'ERROR|SUMMARY|runtime error|written to' "$folder/log" >&2
    echo "$name: see $folder/log; keep the input in $here/seeds/$name" >&2
    exit 1
fi
echo "$name: nothing was found. $(grep -a '^Done ' "$folder/log")"
