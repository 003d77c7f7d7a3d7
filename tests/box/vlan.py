#!/usr/bin/python3
"""Joins a QEMU datagram socket to a tap device, as a switch port that carries only VLAN 7 does.

Usage: vlan.py TAP OWN_SOCKET QEMU_SOCKET
"""

import contextlib
import fcntl
import os
import select
import socket
import struct
import sys

TUNSETIFF = 0x400454CA
IFF_TAP_NO_PI = 0x1002
TAG = b"\x81\x00\x00\x07"


def main(name: str, own: str, qemu: str) -> None:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TAP_NO_PI))
    port = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    port.bind(own)
    while True:
        ready = select.select([tap, port.fileno()], [], [])[0]
        if tap in ready:
            frame = os.read(tap, 65536)
            # QEMU may not be there yet, or its card may be down.
            with contextlib.suppress(OSError):
                port.sendto(frame[:12] + TAG + frame[12:], socket.MSG_DONTWAIT, qemu)
        if port.fileno() in ready:
            frame = port.recv(65536)
            if frame[12:16] == TAG:
                os.write(tap, frame[:12] + frame[16:])


main(*sys.argv[1:])
