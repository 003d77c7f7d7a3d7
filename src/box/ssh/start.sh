#!/bin/sh
# Loads the kernel in this temporary folder, removes the folder, and starts the kernel. It runs as
# root, and prints NAME=VALUE lines: each call with "loaded" or its error, and then "started=yes".
# Usage: start.sh trial|distribution|guest SECONDS CALL...
#
# A trial starts nothing. If there is a file "watchdog", the watchdog that it names gives the
# next kernel SECONDS.

# If the connection drops, this must still end with the kernel started or unloaded: a later reboot
# would start it.
trap '' HUP PIPE
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C
where=$1 seconds=$2
shift 2
folder=$PWD

# kexec_by CALL ARGUMENT...
kexec_by() {
    [ "$1" = kexec_file_load ] && flag=--kexec-file-syscall || flag=--kexec-syscall
    shift
    "$kexec" "$flag" "$@"
}

load() {
    if error=$(kexec_by "$1" --load kernel --initrd=initramfs --command-line="$(cat cmdline)" 2>&1); then
        echo "$1=loaded"
    else
        echo "$1=$(echo "${error:-it failed}" | head -n 1)"
        return 1
    fi
}

# The agent must outlive the services, and so the session.
guard() {
    set -- ./agent watchdog "$(cat watchdog)" "$(cat watchdog-driver)" "$seconds"
    [ "$where" = guest ] || set -- systemd-run --quiet --scope --property=DefaultDependencies=no "$@"
    "$@"
}

# The descriptor keeps the program when the folder is gone.
exec 3<kexec
kexec=/proc/self/fd/3
loaded=
for call; do
    load "$call" || continue
    [ "$where" = trial ] || { loaded=$call && break; }
    kexec_by "$call" --unload
done

ready=$loaded
[ -z "$loaded" ] || [ ! -e watchdog ] || guard 3<&- || ready=
cd / && rm -rf "$folder"
if [ -n "$ready" ] && [ "$where" = guest ]; then
    echo started=yes
    echo kexec | /ssh/agent relay
elif [ -n "$ready" ]; then
    # The shutdown may close the connection before systemctl returns.
    echo started=yes
    systemctl kexec || [ "$(systemctl is-system-running)" = stopping ] || ready=
fi
if [ -n "$loaded" ] && [ -z "$ready" ]; then
    kexec_by "$loaded" --unload
    echo started=no
    exit 1
fi
