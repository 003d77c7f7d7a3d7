#!/bin/bash
# How the readers of src/box grow: a list of boots, and a LAVA job's log. A box file has a fixed set
# of keys, and a console is read in pieces.
set -eu
# shellcheck source=tests/bench/growth.bash
. "$(dirname "$0")/growth.bash"

MAC=52:54:00:00:00:01
export LAVA_TOKEN=token no_proxy=127.0.0.1

# A list of so many boots, each with a job of its own.
boots() {
    mkdir -p "pgboot/${MAC//:/}"
    cd "pgboot/${MAC//:/}"
    seq -f %012.0f 0 "$1" | xargs touch
    echo "version=1 next=1 loader=grub" >boots.txt
    seq -f "kernel=000000000000 archives=%012.0f cmdline=quiet room=2047" "$1" >>boots.txt
    cd ../..
}

# A lab whose job logs so many lines, and then fails.
lab() {
    mkdir root
    touch no-power
    echo "$1 100" >chatty
    "$TOP/tests/box/lava.py" "$LAVA_TOKEN" >/dev/null 2>&1 &
    echo $! >>"$work/servers"
    until [[ -s port ]]; do
        kill -0 $! || return
        sleep 0.1
    done
    printf '%s\n' '[box]' 'kind = lava' 'root = root' 'url = http://127.0.0.1' '[lava]' \
        "url = http://127.0.0.1:$(<port)" 'device_type = qemu' 'poll = 100ms' >box.ini
}

trap '[[ ! -e servers ]] || xargs kill <servers; rm -rf "$work"' EXIT
PGBOOT_CACHE=$work/cache growth "boots of a list, --next" 5000 boots \
    pgboot pxe --root . --mac "$MAC" --next
growth "lines of a LAVA job's log" 30000 lab \
    sh -c 'pgboot run --quick --box box.ini -o results 2>&1 | grep "Unable to reboot"'
