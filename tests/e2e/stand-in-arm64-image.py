#!/usr/bin/env python3
"""Writes a file that is laid out like an arm64 Image, with a banner, but cannot boot.

Usage: stand-in-arm64-image.py RELEASE [plain|gzip|zboot|big-endian] >IMAGE
"""
import gzip
import struct
import sys

PAGE = 4096


def with_pe_header(start: bytes, body: bytes) -> bytes:
    """One page of headers, which begins with start, and one section."""
    header = start.ljust(0x3C, b"\0") + struct.pack("<I", 0x40)
    header += struct.pack("<4sHH12xH2x", b"PE", 0xAA64, 1, 0)
    header += struct.pack("<16xII16x", len(body), PAGE)
    return header.ljust(PAGE, b"\0") + body


def build_id(byte: int) -> bytes:
    return struct.pack("<III4s", 4, 20, 3, b"GNU") + bytes([byte]) * 20


def image(release: str, flags: int) -> bytes:
    vdso = (b"\x7fELF" + build_id(0xDD)).ljust(PAGE, b"\0")
    banner = f"Linux version {release} (me@here) (gcc (Stand-in) 1.0, GNU ld 2.40) #1 SMP\n\0"
    start = struct.pack("<2s22xQ24x4s", b"MZ", flags, b"ARM\x64")
    return with_pe_header(start, vdso + build_id(0xAB) + b"Linux version %s\0" + banner.encode())


def main() -> None:
    form = sys.argv[2] if len(sys.argv) > 2 else "plain"
    data = image(sys.argv[1], int(form == "big-endian"))
    if form in ("gzip", "zboot"):
        data = gzip.compress(data, mtime=0)
    if form == "zboot":
        data = with_pe_header(struct.pack("<4s4sII8x4s", b"MZ", b"zimg", PAGE, len(data), b"gzip"), data)
    sys.stdout.buffer.write(data)


main()
