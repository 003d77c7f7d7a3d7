# For tests whose subject is neither how a kernel is loaded nor what CPUs do at the same time:
# their guests boot through tests/box/quick-qemu.sh.
# shellcheck shell=bash

# bats loads this for the file, and then again for each test.
REAL_QEMU=${REAL_QEMU:-$(command -v qemu-system-x86_64)}
export REAL_QEMU PATH=$BATS_RUN_TMPDIR/quick:$PATH
mkdir -p "$BATS_RUN_TMPDIR/quick"
ln -sf "$TOP/tests/box/quick-qemu.sh" "$BATS_RUN_TMPDIR/quick/qemu-system-x86_64"
