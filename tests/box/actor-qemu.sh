#!/usr/bin/env bash
# A stand-in for QEMU, to test boots that run side by side. Each is played by an actor.sh of its own,
# which takes its scene and its program "tps" from the folder $LAB. $LAB/guests lists the processes.
set -eu

[[ $* =~ -serial\ file:([^ ]*) ]] || exec "$REAL_QEMU" "$@"
console=${BASH_REMATCH[1]}
stage=$(mktemp -d "$LAB/stage.XXXXXX")
mkdir -p "$stage/tftp/pxelinux.cfg"
cp job.cpio.gz "$stage/tftp"
echo "initrd job.cpio.gz" >"$stage/tftp/pxelinux.cfg/01-guest"
ln -s ../tps ../history "$stage"
(flock 9 && head -n 1 "$LAB/scenes" && sed -i 1d "$LAB/scenes") >"$stage/scenes" 9<"$LAB"
mkfifo "$stage/console"
echo $$ >>"$LAB/guests"
"$(dirname "$(realpath "$0")")/actor.sh" "$stage" on
exec cat "$stage/console" >"$console"
