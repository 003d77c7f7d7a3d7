#!/bin/bash
# Stores in FOLDER a watch that today's pgboot has taken past one regression, with its git tree, for
# watch.bats. Its box and its kernels are stand-ins.
# Usage: make-watched.sh FOLDER
# shellcheck source-path=tests/e2e
set -euo pipefail

TOP=$(cd "$(dirname "$0")/../../.." && pwd)
PATH=$TOP/output:$PATH
archive=$(realpath "$1")/watched.tar.xz
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

. "$TOP/tests/e2e/box.bash"
. "$TOP/tests/e2e/history.bash"
. "$TOP/tests/e2e/stand-in-speeds.bash"
. "$TOP/tests/e2e/watch.bash"
BATS_TEST_TMPDIR=$work setup
ln -s "$ACTOR" lab/actor.sh
ACTOR=lab/actor.sh
make_tree
use_watch

release v1.0 1000
watch --git linux --tags 'v*'
release v1.1 700
watch --git linux --tags 'v*' || (($? == 3))

# Going on needs neither the image nor the pages of earlier candidates.
find dir/candidates -type f -size +64k ! -name results.db ! -name '*.log' -delete
rm -r linux/.git/hooks
tar --sort=name --owner=0 --group=0 --numeric-owner -cJf "$archive" dir linux x.ini mails
