#!/bin/sh
# Lets the host run a PostgreSQL that was built for the guest, although it lacks musl's loader:
# makes a folder that looks like the installation, with a script for each program.
# Usage: host-view.sh INSTALLATION LOADER VIEW [LIBRARY_TO_PRELOAD]    with absolute paths
# $EMULATOR runs the programs of another architecture.
set -eu

mkdir -p "$3/bin"
ln -s "$1/bin" "$3/programs"
ln -s "$1/lib" "$1/share" "$3"
ln -s "$2" "$3/ld-musl"
[ $# -lt 4 ] || ln -s "$4" "$3/preload.so"
for program in "$1"/bin/*; do
    cat >"$3/bin/${program##*/}" <<EOF
#!/bin/sh
view=\${0%/*}/..
exec ${EMULATOR:-} "\$view/ld-musl" ${4:+--preload \"\$view/preload.so\"} --argv0 "\$0" "\$view/programs/\${0##*/}" "\$@"
EOF
    chmod 755 "$3/bin/${program##*/}"
done
