# A QEMU guest that boots from the network, for the tests of `pgboot pxe`.
# shellcheck shell=bash

# A random address, since only one pgboot at a time can use a box.
MAC=${MAC:-52:54:00:aa:$(printf %02x:%02x $((RANDOM % 256)) $((RANDOM % 256)))}

# Its console goes to console.log. With BOX_ARCHITECTURE=arm64 it is QEMU's virt.
# start_box FIRMWARE NETDEV [QEMU_OPTION]...
start_box() {
    local firmware=$1 netdev=$2 qemu=(qemu-system-x86_64) uefi=/usr/share/ovmf/OVMF.fd
    shift 2
    if [[ ${BOX_ARCHITECTURE-} == arm64 ]]; then
        qemu=(qemu-system-aarch64 -machine virt -cpu neoverse-n1)
        uefi=/usr/share/qemu-efi-aarch64/QEMU_EFI.fd
    fi
    # The firmware's own driver for the card, and not QEMU's copy of iPXE.
    [[ $firmware == bios ]] ||
        set -- -bios "$uefi" -global virtio-net-pci.romfile= "$@"
    : >console.log
    # With no screen, SeaBIOS copies what the loaders print to the serial port.
    timeout "${BOX_TIMEOUT:-600}" "${qemu[@]}" -accel tcg -nodefaults -nographic -m 512 \
        -serial file:console.log -device virtio-rng-pci -netdev "$netdev,id=net" \
        -device "virtio-net-pci,netdev=net,mac=$MAC,bootindex=2" "$@" </dev/null 3>&- &
    BOX=$!
}

stop_box() {
    [[ -n ${BOX-} ]] || return 0
    kill "$BOX" 2>/dev/null || true
    wait "$BOX" || true
    BOX=
}

# shows FILE PATTERN    waits for it, as long as the box runs
shows() {
    until grep -aqE "$2" "$1"; do
        kill -0 "$BOX" 2>/dev/null || {
            printf 'gave up waiting for "%s" in %s, which ends:\n' "$2" "$1" >&2
            tail -n 30 "$1" | tr -cd '[:print:]\n' >&2
            return 1
        }
        sleep 0.2
    done
}

# init goes on to this step only if the job is the one named, and all archives are intact.
shows_valid_boot() {
    shows console.log ' step name=survey| error '
    ! grep -aE '@pgboot/1 .* error ' console.log
}
