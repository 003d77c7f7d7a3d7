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

@test "the manifest lists exactly what the archive holds" {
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

@test "the image's first 300 kB hold all that init needs to report a truncation" {
    equals "$(head -c 300000 "$IMAGE" | zcat 2>/dev/null | cpio -t 2>/dev/null | sed -n 4,9p | xargs)" \
        "etc/pgboot/checksums/image dev dev/console dev/null init bin"
}

@test "the image's PostgreSQL uses no call that old kernels lack" {
    zcat "$IMAGE" | cpio --quiet -id --no-preserve-owner 'pg/default/bin/*'
    nm -D --undefined-only pg/default/bin/* >imports
    grep -qw poll imports
    run -1 grep -wE 'epoll_[a-z1]*|signalfd|ppoll|p(read|write)v|posix_fallocate|sync_file_range|syncfs' imports
}

# A source tree with one pinned source, and an apt whose only mirror is the folder "mirror".
make_fetch_fixture() {
    mkdir -p tree/rootfs mirror/pool/main/t/tool upstream apt/empty
    cp -R "$TOP/scripts" tree
    echo genuine >genuine
    echo "tool 1.0 $(sha256sum <genuine | cut -c 1-64) t/tool/tool_1.0.orig.tar file://$PWD/upstream/tool.tar" \
        >tree/rootfs/sources.txt
    echo "deb file://$PWD/mirror stable main" >apt/sources.list
    printf '%s "%s";\n' Dir::Etc::sourcelist "$PWD/apt/sources.list" Dir::Etc::sourceparts \
        "$PWD/apt/empty" Dir::Etc::parts "$PWD/apt/empty" Dir::State::lists "$PWD/apt/empty" \
        Dir::Cache "$PWD/apt/empty" >apt/apt.conf
    export APT_CONFIG=$PWD/apt/apt.conf PGBOOT_CACHE="$PWD/a cache"
    MIRRORED=mirror/pool/main/t/tool/tool_1.0.orig.tar
    CACHED=$PGBOOT_CACHE/downloads/tool_1.0.orig.tar
}

@test "a source comes from apt's mirror, and then from the cache" {
    make_fetch_fixture
    cp genuine "$MIRRORED"
    run -0 --separate-stderr tree/scripts/package/fetch.sh tool
    equals "$output" "$CACHED"
    rm "$MIRRORED"
    run -0 tree/scripts/package/fetch.sh tool
    equals "$output" "$CACHED"
    cmp genuine "$CACHED"
}

@test "a corrupt download is refused and leaves nothing in the cache" {
    make_fetch_fixture
    echo corrupt >"$MIRRORED"
    run -1 tree/scripts/package/fetch.sh tool
    contains "$output" "$MIRRORED: its SHA-256 is not"
    contains "$output" "upstream/tool.tar: curl"
    equals "$(ls -A "$PGBOOT_CACHE/downloads")" ""
}

@test "upstream makes up for a corrupt mirror and a corrupt cache" {
    make_fetch_fixture
    mkdir -p "${CACHED%/*}"
    echo corrupt | tee "$MIRRORED" >"$CACHED"
    cp genuine upstream/tool.tar
    run -0 tree/scripts/package/fetch.sh tool
    cmp genuine "$CACHED"
}

@test "a package is built once for its inputs, and a failed build leaves only its log" {
    make_fetch_fixture
    mkdir -p tree/rootfs/packages tool-1.0
    echo data >tool-1.0/file
    tar -cf "$MIRRORED" tool-1.0
    echo "tool 1.0 $(sha256sum <"$MIRRORED" | cut -c 1-64) t/tool/tool_1.0.orig.tar -" >tree/rootfs/sources.txt
    echo "build() { echo built >>'$PWD/count'; sleep 1; provide lib file; }" >tree/rootfs/packages/tool
    tree/scripts/package.sh path tool >other 3>&- &
    first=$(tree/scripts/package.sh path tool)
    wait $!
    equals "$(cat other)" "$first"
    echo '# A comment is no input.' >>tree/rootfs/packages/tool
    equals "$(tree/scripts/package.sh path tool)" "$first"
    equals "$(cat count "$first/lib/file" | xargs)" "built data"

    echo 'build() { provide lib file; echo "x.c:1: error: broken"; echo later; false; }' >tree/rootfs/packages/tool
    run -1 tree/scripts/package.sh path tool
    contains "$output" "x.c:1: error: broken"
    grep -q later "${output##*its log is }"
    equals "$(find "$PGBOOT_CACHE/packages" -mindepth 1 -maxdepth 1 -type d)" "$first"
}
