#!/usr/bin/env -S python3 -IS
"""Comes before QEMU on the PATH. It hands the console to soak.py and then becomes the real QEMU,
which is thus pgboot's own child, and ends or lingers just as it would without the soak.
QEMU gets the kernel that pgboot has named, but as soak.py has unpacked it."""

import json
import os
import signal
import socket
import sys
import zlib


def read_job(initramfs):
    """The job's archive, which is the last of the gzip members."""
    with open(initramfs, "rb") as file:
        file.seek(-8192, os.SEEK_END)
        tail = file.read()
    start = len(tail)
    while (start := tail.rfind(b"\x1f\x8b\x08", 0, start)) >= 0:
        try:
            return zlib.decompress(tail[start:], wbits=31).decode("latin-1")
        except zlib.error:
            continue
    sys.exit("tap.py: the initramfs ends with no job")


argv = [os.environ["SOAK_QEMU"], *sys.argv[1:]]
if "-initrd" in argv:
    ours, theirs = socket.socketpair()
    message = {"pid": os.getpid(), "job": read_job(argv[argv.index("-initrd") + 1])}
    with socket.socket(fileno=int(os.environ["SOAK_FD"])) as soak:
        socket.send_fds(soak, [json.dumps(message).encode()], [theirs.fileno(), 1])
    theirs.close()
    argv[argv.index("-append") + 1] += ours.makefile().readline().rstrip()
    with open(argv[argv.index("-kernel") + 1], "rb") as kernel:
        argv[argv.index("-kernel") + 1] = f"{os.path.dirname(__file__)}/{zlib.crc32(kernel.read())}.elf"
    os.dup2(ours.fileno(), 1)
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.execv(argv[0], argv)
