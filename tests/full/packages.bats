#!/usr/bin/env bats
# The scripts that fetch and build the image's packages, on a tree with one small package.
# shellcheck disable=SC2016,SC2030,SC2031

load ../e2e/helpers
load ../e2e/mirror
load distribution

ODD=$(printf '%s' "a b, 'c' \"d\" \$e %f ü")

# The tree has one pinned source, and apt's only mirror is the folder "mirror".
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    TREE="$PWD/$ODD tree"
    mkdir -p "$TREE/rootfs/packages" mirror/pool/main/t/tool upstream apt/empty tool-1.0 tmp
    cp -R "$TOP/scripts" "$TREE"
    install -D -t "$TREE/src/model" "$TOP/src/model/architecture.c"
    echo 'int answer = 42;' >tool-1.0/tool.c
    head -c 200000 /dev/zero >tool-1.0/ballast
    tar -cf genuine tool-1.0
    echo "tool 1.0 $(sha256sum <genuine | cut -c 1-64) t/tool/tool_1.0.orig.tar file://$PWD/upstream/tool.tar" \
        >"$TREE/rootfs/sources.txt"
    recipe '$HOST_CCACHE gcc -c tool.c; provide lib tool.o'
    use_mirror "file://$PWD/mirror"
    printf '%s "%s";\n' Dir::Etc::sourcelist "$PWD/apt/sources.list" Dir::Etc::sourceparts \
        "$PWD/apt/empty" Dir::Etc::parts "$PWD/apt/empty" Dir::State::lists "$PWD/apt/empty" \
        Dir::Cache "$PWD/apt/empty" >apt/apt.conf
    export APT_CONFIG=$PWD/apt/apt.conf PGBOOT_CACHE="$PWD/$ODD" TMPDIR=$PWD/tmp
    unset PGBOOT_SOURCES PGBOOT_DEBIAN_MIRROR CCACHE_DISABLE MAKEFLAGS
    MIRRORED=mirror/pool/main/t/tool/tool_1.0.orig.tar
    CACHED=$PGBOOT_CACHE/downloads/tool_1.0.orig.tar
    FETCH=$TREE/scripts/package/fetch.sh
    PACKAGE=$TREE/scripts/package.sh
    cp genuine "$MIRRORED"
}

use_mirror() {
    echo "deb $1 stable main" >apt/sources.list
}

recipe() {
    echo "build() { echo built >>'$PWD/count'; $1; }" >"$TREE/rootfs/packages/tool"
}

stalling_recipe() {
    recipe "echo \$\$ >'$PWD/stalled'; until [ -e '$PWD/go' ]; do sleep 0.1; done; provide lib tool.c"
}

# states KIND
states() {
    pgboot cache list --kind "$1" --format json | jq -r 'map(.state) | sort | join(" ")'
}

@test "a source comes from apt's mirror, and then from the cache" {
    run -0 --separate-stderr "$FETCH" tool
    equals "$output" "$CACHED"
    rm "$MIRRORED"
    run -0 "$FETCH" tool
    equals "$output" "$CACHED"
    cmp genuine "$CACHED"
}

@test "apt's source may be a list of mirrors, as in Debian's cloud images" {
    start_server
    printf '# Ours.\nfile:///nowhere\tpriority:1\n\n%s/\ttype:deb' "$MIRROR_URL" >mirror/list
    for source in "mirror+file://$PWD/mirror/list" "mirror+$MIRROR_URL/list" "mirror:${MIRROR_URL#*:}/list"; do
        use_mirror "$source"
        "$FETCH" tool
        cmp genuine "$CACHED"
        rm "$CACHED"
    done
}

@test "other distributions use Debian's own mirror, or the one in the environment" {
    start_server
    use_mirror "$MIRROR_URL/ubuntu"
    # As a proxy, the server stands in for Debian's.
    echo "Acquire::http::Proxy \"$MIRROR_URL\";" >>apt/apt.conf
    mkdir -p mirrorhttp:/deb.debian.org
    ln -s "$PWD/mirror" mirrorhttp:/deb.debian.org/debian
    on_host "$UBUNTU" "$FETCH" tool
    rm "$CACHED"
    PGBOOT_DEBIAN_MIRROR=file://$PWD/mirror on_host "$UBUNTU" "$FETCH" tool
    cmp genuine "$CACHED"
    equals "$(cat requests)" "http://deb.debian.org/debian/${MIRRORED#*/}"
}

@test "a cut or corrupt download, or a web page, is refused and leaves nothing" {
    start_server
    use_mirror "$MIRROR_URL"
    while read -r fault words; do
        echo "$fault" >fault
        run -1 "$FETCH" tool
        contains "$output" "tool_1.0.orig.tar: $words"
        contains "$output" "upstream/tool.tar: curl"
        equals "$(ls -A "$PGBOOT_CACHE/downloads")" ""
    done <<'END'
cut curl: (18)
corrupt its SHA-256 is not
page its SHA-256 is not
END
}

@test "a download that fills the disk leaves nothing" {
    need_namespaces
    run -1 on_small_disk "$PGBOOT_CACHE" "$FETCH" tool
    contains "$output" "curl: (23)"
    equals "$(cat left)" ""
}

@test "what a killed download leaves is not used, and two at once fetch once" {
    start_server
    use_mirror "$MIRROR_URL"
    echo stall >fault
    setsid "$FETCH" tool 3>&- &
    wait_for test -e stalled
    kill -KILL -- -$!
    [[ ! -e $CACHED ]]
    rm stalled requests
    "$FETCH" tool 3>&- &
    first=$!
    wait_for test -e stalled
    "$FETCH" tool 2>second 3>&- &
    wait_for grep -q WAIT second
    touch go
    wait $first
    wait $!
    cmp genuine "$CACHED"
    equals "$(wc -l <requests)" 1
    [[ ! -e $CACHED.part ]]
}

@test "upstream is used if the mirror and the cache are corrupt" {
    mkdir -p "${CACHED%/*}"
    echo corrupt | tee "$MIRRORED" >"$CACHED"
    cp genuine upstream/tool.tar
    run -0 "$FETCH" tool
    cmp genuine "$CACHED"
}

@test "a package is built once for its inputs, and a failed build leaves only its log" {
    recipe 'sleep 1; provide lib tool.c'
    "$PACKAGE" path tool >other 3>&- &
    first=$("$PACKAGE" path tool)
    wait $!
    equals "$(cat other)" "$first"
    echo '# A comment is not an input.' >>"$TREE/rootfs/packages/tool"
    equals "$("$PACKAGE" path tool)" "$first"
    equals "$(cat count)" built
    cmp tool-1.0/tool.c "$first/lib/tool.c"

    recipe 'provide lib tool.c; echo "x.c:1: error: broken"; echo later; false'
    run -1 "$PACKAGE" path tool
    contains "$output" "x.c:1: error: broken"
    grep -q later "${output##*its log is }"
    equals "$(find "$PGBOOT_CACHE/packages" -mindepth 1 -maxdepth 1 -type d)$(ls -A tmp)" "$first"
}

@test "a trim keeps a running build's files, and the next build cleans up after a killed one" {
    stalling_recipe
    setsid "$PACKAGE" path tool 3>&- &
    wait_for test -s stalled
    equals "$(pgboot cache trim --all --format json)" "[]"
    equals "$(states download) $(states log) $(states ccache)" "in-use in-use in-use"
    run -1 flock -n "$PGBOOT_CACHE"/packages/*.lock true
    kill -KILL -- -$!
    wait_for is_gone "$(cat stalled)"
    wait_for flock -n tmp/pgboot-package.* true
    touch go
    "$PACKAGE" path tool
    equals "$(ls -A tmp)" ""
}

@test "a trim keeps the latest package, does not disturb a running make, and make recovers from it" {
    old=$("$PACKAGE" path tool)
    touch -d yesterday "$old.lock"
    recipe 'provide lib tool.c'
    printf 'all:\n\t"$$PACKAGE" link tool links\n\t$(THEN)\n\tcmp links/tool/lib/tool.c tool-1.0/tool.c\n' >Makefile
    export PACKAGE
    make THEN=true
    equals "$(states package)" "kept spare"
    pgboot cache trim
    [[ ! -e $old && -d links/tool ]]
    equals "$(ls -A "$PGBOOT_CACHE/downloads")" ""
    make THEN="pgboot cache trim --all"
    pgboot cache trim --all
    equals "$(find "$PGBOOT_CACHE" -type f)" ""
    make THEN=true
    equals "$(wc -l <count)" 3
}

@test "a package for another architecture gets its own tools, and a trim keeps both builds" {
    recipe 'echo "$MACHINE ${CROSS}gcc" >target; provide lib target'
    PGBOOT_ARCH=riscv run -1 "$PACKAGE" path tool
    contains "$output" 'there is no architecture "riscv"'
    mkdir bin
    for tool in gcc ld; do ln -s "$(command -v $tool)" bin/aarch64-linux-gnu-$tool; done
    ln -s /bin/true bin/qemu-aarch64
    equals "$(cat "$(PATH=$PWD/bin:$PATH PGBOOT_ARCH=arm64 "$PACKAGE" path tool)/lib/target")" \
        "aarch64 aarch64-linux-gnu-gcc"
    equals "$(cat "$("$PACKAGE" path tool)/lib/target")" "x86_64 gcc"
    equals "$(states package)" "kept kept"
}

@test "a build gets the packages that it needs, and a link changes only with its package" {
    sed -n 's/^tool /user /p' "$TREE/rootfs/sources.txt" >pin
    cat pin >>"$TREE/rootfs/sources.txt"
    printf '%s\n' "needs='tool'" 'build() { provide lib "$GUEST_SYSROOT"/lib/*; }' >"$TREE/rootfs/packages/user"
    "$PACKAGE" link user links
    [[ -f links/user/lib/tool.o ]]
    touch -d 2020-01-01 links/user.stamp
    "$PACKAGE" link user links
    equals "$(date -r links/user.stamp +%Y)" 2020
    recipe 'provide lib tool.c'
    "$PACKAGE" link user links
    equals "$(ls links/user/lib)" tool.c
    [[ $(date -r links/user.stamp +%Y) != 2020 ]]
}

@test "the gathered sources have their checksums, and build without a network" {
    need_namespaces
    start_server
    use_mirror "$MIRROR_URL"
    echo own >pgboot-1.tar.gz
    "$TREE/scripts/package/sources.sh" "-$ODD sources" pgboot-1.tar.gz
    equals "$(cd "./-$ODD sources" && sha256sum --check SHA256SUMS | xargs)" \
        "README: OK pgboot-1.tar.gz: OK tool_1.0.orig.tar: OK"

    export PGBOOT_CACHE=$PWD/empty
    run -1 unshare -rn "$PACKAGE" path tool
    contains "$output" "cannot download"
    export PGBOOT_SOURCES="-$ODD sources"
    run -0 --separate-stderr unshare -rn "$PACKAGE" path tool
    nm "$output/lib/tool.o" | grep -q answer

    echo damage >>"./$PGBOOT_SOURCES/tool_1.0.orig.tar"
    run -1 "$FETCH" tool
    contains "$output" "tool_1.0.orig.tar is not"
    equals "$(wc -l <requests)" 1
}
