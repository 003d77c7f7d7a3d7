#!/usr/bin/env bash
# Comes before QEMU on the PATH, and becomes it, with two changes that spare the host's CPU: the
# kernel is unpacked already, and emulated CPUs take turns on one thread.
set -euo pipefail

# unpacked BZIMAGE    prints the path of its ELF file
unpacked() {
    local elf
    elf=$TOP/output/build/unpacked/$(sha256sum <"$1" | cut -c 1-16)
    if [[ ! -e $elf ]]; then
        mkdir -p "${elf%/*}"
        "$TOP/tests/box/unpack-kernel.sh" "$1" >"$elf.$$" || return
        mv "$elf.$$" "$elf"
    fi
    echo "$elf"
}

arguments=("$@")
for ((i = 1; i < $#; i++)); do
    case "${arguments[i - 1]} ${arguments[i]}" in
    "-accel tcg") arguments[i]=tcg,thread=single ;;
    "-kernel "*) arguments[i]=$(unpacked "${arguments[i]}") ;;
    esac
done
exec "$REAL_QEMU" "${arguments[@]}"
