#!/bin/sh
# The host's gcc, set up for the architecture, the headers and the libraries of $GUEST_SYSROOT.
# Links statically unless GUEST_DYNAMIC is set. Compiles through $GUEST_CCACHE if that is set.
# No path is ever among a package's flags, because PostgreSQL keeps those in its binary.
set -eu

root=$GUEST_SYSROOT
read -r gcc target_flags <"$root/gcc/target"
# The profiler walks frame pointers, so unwind tables would only add to the boot time.
# From gcc 15 on the default is C23, in which older sources do not compile.
# shellcheck disable=SC2086
set -- -std=gnu17 -mmusl $target_flags -fno-pie -fno-omit-frame-pointer \
    -fno-asynchronous-unwind-tables -nostdinc "$@" -isystem "$root/include" \
    -isystem "$root/gcc/include"

for argument; do
    case $argument in
    -c | -E | -S | -M | -MM) exec ${GUEST_CCACHE:+"$GUEST_CCACHE"} "$gcc" "$@" ;;
    -r | -v | --version | -print-* | -dump*) exec "$gcc" "$@" ;;
    esac
done

if [ -n "${GUEST_DYNAMIC:-}" ]; then
    set -- "-Wl,-rpath,\$ORIGIN/../lib" "$@"
else
    set -- -static "$@"
fi
exec "$gcc" -specs="$root/gcc/specs" -no-pie -static-libgcc -B"$root/lib/" "$@" \
    -L"$root/lib" -L"$root/gcc" -Wl,-nostdlib
