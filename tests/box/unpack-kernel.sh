#!/usr/bin/env bash
# Prints the ELF file inside one of Debian's bzImages, which takes seconds to unpack under emulation.
# Usage: unpack-kernel.sh BZIMAGE
set -euo pipefail
image=$1

# field OFFSET BYTES    of the boot protocol's header
field() {
    od -An -j "$(($1))" -N "$2" -t "u$2" "$image"
}

# payload BYTES
payload() {
    dd if="$image" iflag=skip_bytes,count_bytes skip="$start" count="$1" bs=1M status=none
}

start=$((($(field 0x1f1 1) + 1) * 512 + $(field 0x248 4)))
program=zstd
[[ $(payload 5 | tail -c 4) != 7zXZ ]] || program=xz
# The last four bytes are the plain size.
payload $(($(field 0x24c 4) - 4)) | "$program" -dc
