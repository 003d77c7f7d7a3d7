#!/usr/bin/env bats
# The image, its manifest, and the way its sources are fetched.

load helpers

IMAGE=$TOP/output/initramfs.cpio.gz
MANIFEST=$TOP/output/manifest.json

@test "the manifest names the image, which is 10 MB or less" {
    equals "$(jq -r .image.sha256 "$MANIFEST")  -" "$(sha256sum <"$IMAGE")"
    equals "$(jq .image.size "$MANIFEST")" "$(stat -c %s "$IMAGE")"
    (($(stat -c %s "$IMAGE") <= 10000000))
    equals "$(jq -r '"\(.version) \(.target)"' "$MANIFEST")" "1 x86-64"
    contains "$(jq -r .toolchain.compiler "$MANIFEST")" "$(gcc -dumpfullversion)"
}

@test "the manifest lists exactly what the archive contains" {
    equals "$(jq -r '.files[].path[1:]' "$MANIFEST" | sort)" "$(zcat "$IMAGE" | cpio --quiet -t | sort)"
    mkdir root
    zcat "$IMAGE" | (cd root && cpio --quiet -id --no-preserve-owner -f 'dev/*')
    equals "$(jq -r '.files[] | select(.type == "file") | "\(.sha256)  .\(.path)"' "$MANIFEST" | sort)" \
        "$(cd root && find . -type f -exec sha256sum {} + | sort)"
    equals "$(jq -r '.files[] | select(.type == "link") | ".\(.path) \(.target)"' "$MANIFEST" | sort)" \
        "$(cd root && find . -type l -printf '%p %l\n' | sort)"
    equals "$(find root -xtype l)" ""
    cmp root/bin/pgboot-bench "$TOP/output/pgboot-bench"
}

@test "the manifest has a source for each recipe" {
    equals "$(jq -r '.sources[] | select(.sha256 | length == 64) | .name' "$MANIFEST" | sort)" \
        "$(find "$TOP/rootfs/packages" -type f -printf '%f\n' | sort)"
}

@test "the image's first 400 kB contain all that init needs to report a truncation" {
    equals "$(head -c 400000 "$IMAGE" | zcat 2>/dev/null | cpio -t 2>/dev/null | sed -n 4,9p | xargs)" \
        "etc/pgboot/checksums/image dev dev/console dev/null init bin"
}

@test "the image's PostgreSQL uses no call that old kernels lack" {
    zcat "$IMAGE" | cpio --quiet -id --no-preserve-owner 'pg/default/bin/*'
    nm -D --undefined-only pg/default/bin/* >imports
    grep -qw poll imports
    run -1 grep -wE 'epoll_[a-z1]*|signalfd|ppoll|p(read|write)v|posix_fallocate|sync_file_range|syncfs' imports
}

@test "the native server uses PostgreSQL's own choice of system calls" {
    zcat "$TOP/output/native.cpio.gz" | cpio --quiet -id --no-preserve-owner
    nm -D --undefined-only pg/default/native/bin/postgres >imports
    for call in epoll_wait signalfd pwritev posix_fallocate sync_file_range syncfs; do
        grep -qw "$call" imports
    done
}

@test "a semaphore sleeps without spinning first, as glibc's does" {
    zcat "$IMAGE" | cpio --quiet -id --no-preserve-owner 'lib/*'
    objdump --disassemble=sem_timedwait lib/ld-musl-x86_64.so.1 >code
    grep -qw cmpxchg code
    run -1 grep -w pause code
}
