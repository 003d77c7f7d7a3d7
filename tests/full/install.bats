#!/usr/bin/env bats
# pgboot as a new user gets it: from `make deb`, and from a clone with `make install`. Either way the
# source tree is gone before an unprivileged user, with a new home, runs it.
# shellcheck disable=SC2016,SC2030,SC2031

load ../e2e/helpers

# Other users cannot enter the temporary directories of bats.
setup_file() {
    export SITE
    SITE=$(mktemp -d)
    chmod 755 "$SITE"
    cd "$SITE" || return
    export PREFIX="$SITE/my pré'fix" VERSION
    VERSION=$(pgboot --version | cut -d ' ' -f 2)
    make_clone
    (umask 077 && make -s -C clone deb install DESTDIR="$SITE/stage" PREFIX="/it's opt" >make.log)
    mv "stage/it's opt" "$PREFIX"
    mv clone/output/*.deb pgboot.deb
    dpkg-deb -x pgboot.deb deb
    rm -rf clone
    make_mirror
}

teardown_file() {
    rm -rf "$SITE"
}

# The clone is of the release tarball, so it has what is not committed yet. It is given this tree's
# objects, and so only links and packs.
make_clone() {
    make -s -C "$TOP" dist DIST_TARBALL="$SITE/first.tar.gz" >make.log
    tar -xf first.tar.gz
    mv "pgboot-$VERSION" origin
    git -C origin init -q
    git -C origin add -f .
    git -C origin -c user.name=test -c user.email=test@example.org commit -qm release
    git clone -q "file://$SITE/origin" clone
    rm -rf origin
    mkdir clone/output/build
    cp -a "$TOP"/output/build/{host,guest,packages,page} clone/output/build
    touch now
    find clone/output/build ! -type l -exec touch -r now {} +
}

# An apt whose only source is a folder, with packages laid out like those of Debian's kernel.
make_mirror() {
    mkdir -p mirror empty {meta,image}/DEBIAN image/boot
    cp "$(pgboot kernel list debian --format json | jq -r '.[0].image')" image/boot/vmlinuz-0
    cp "$(pgboot kernel list debian --format json | jq -r '.[0].config')" image/boot/config-0
    local rest='Version: 1\nArchitecture: amd64\nMaintainer: test\nDescription: test\n'
    printf "Package: linux-image-amd64\nDepends: linux-image-0-amd64\n%b" "$rest" >meta/DEBIAN/control
    printf "Package: linux-image-0-amd64\n%b" "$rest" >image/DEBIAN/control
    chmod -R a+rX meta image
    dpkg-deb -Znone --build meta mirror >make.log
    dpkg-deb -Znone --build image mirror >make.log
    (cd mirror && dpkg-scanpackages . >Packages 2>/dev/null)
    echo "deb [trusted=yes] file://$SITE/mirror ./" >sources.list
    printf '%s "%s";\n' Dir::Etc::sourcelist "$SITE/sources.list" Dir::Etc::sourceparts "$SITE/empty" \
        Dir::Etc::parts "$SITE/empty" Dir::State::lists "$SITE/empty" Dir::Cache "$SITE/empty" \
        Dir::State::status /dev/null >apt.conf
    chmod -R a+rX mirror empty sources.list apt.conf
}

setup() {
    NEW_HOME=$(mktemp -d "$SITE/home, new.XXXXXX")
    cd "$NEW_HOME" || return
    BIN=$PREFIX/bin
}

# as_user [NAME=VALUE]... COMMAND...
as_user() {
    local drop=()
    if ((EUID == 0)); then
        chown -R 65534:65534 "$NEW_HOME"
        drop=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    fi
    "${drop[@]}" env -i HOME="$NEW_HOME" PATH="$BIN:/usr/bin:/bin" APT_CONFIG="$SITE/apt.conf" "$@"
}

first_run_works() {
    run -0 as_user pgboot run --set boots=1 --set duration=500ms -o results "$@"
    contains "$output" "fetching Debian's linux-image-amd64"
    as_user pgboot export results --format json | jq -e '.runs[0] | .status == "ok" and .tps > 0'
    equals "$(echo .[!.]* .cache/* ./*)" ".cache .cache/pgboot ./results"
    equals "$(find .cache -name '*.deb')" ""
}

# On stand-ins for the sources, which use the shipped fragments and the image's compiler.
builders_work() {
    mkdir -p linux/arch postgres/src/backend/parser .cache/pgboot/packages
    cp "$TOP/tests/e2e/stand-in-bzimage.sh" linux
    printf '%s\n\t%s\n' oldconfig: \
        'echo CONFIG_MMU=y >>$(O)/.config' bzImage: \
        'mkdir -p $(O)/arch/x86/boot && ./stand-in-bzimage.sh 9.1.0 >$(O)/arch/x86/boot/bzImage' \
        >linux/Makefile
    as_user pgboot kernel build linux --name mine
    grep -x CONFIG_SYSVIPC=y "$(as_user pgboot kernel list mine --format json | jq -r '.[0].config')"

    # The user's apt has no sources, so these serve only if their keys are the source tree's.
    for package in musl mimalloc lz4 zstd liburing; do
        cp -a "$("$TOP/scripts/package.sh" path "$package")" .cache/pgboot/packages
    done
    touch postgres/src/backend/{Makefile,parser/gram.c}
    echo 'int puts(const char *); int main(void) { return puts("error: as it was"); }' >postgres/a.c
    printf '#!/bin/sh\n$CC a.c -l:allocator.o && ./a.out\nexit 1\n' >postgres/configure
    chmod +x postgres/configure
    sed 's/as it was/patched, and built on musl/' postgres/a.c |
        diff -u --label a/a.c --label b/a.c postgres/a.c - >my.patch || true
    run -1 as_user pgboot postgres build postgres --patch my.patch
    contains "$output" "error: patched, and built on musl"
    equals "$(as_user "$BIN/../share/pgboot/scripts/package.sh" key postgres)" \
        "$("$TOP/scripts/package.sh" key postgres)"
}

@test "from the Debian package, the first run needs no other step" {
    BIN=$SITE/deb/usr/bin
    first_run_works
}

@test "from the Debian package, the builders work" {
    BIN=$SITE/deb/usr/bin
    builders_work
}

@test "from a prefix that was moved, the first run needs no other step, and can profile" {
    first_run_works --set profile=yes
    contains "$(as_user pgboot export results --format folded)" PostgresMain
}

@test "from a prefix that was moved, the builders work" {
    builders_work
}

@test "--help says where the experiments are, also through a link to the program" {
    ln -s "$BIN/pgboot" link
    run -0 as_user ./link --help
    contains "$output" "box files: $PREFIX/share/pgboot/experiments/"
    diff -r "$TOP/experiments" "$PREFIX/share/pgboot/experiments"
    equals "$(as_user ./link --version)" "pgboot $VERSION"
    contains "$(as_user pgboot-bench --version)" "(pgboot $VERSION)"
}

@test "a kernel that apt cannot get is an error that says what to do" {
    run -2 as_user pgboot run --set kernel=debian-6.12 -o results
    contains "$output" "apt cannot get Linux 6.12"
    contains "$output" "pgboot kernel import PATH --name debian-6.12"
}

@test "the Debian package names its libraries and QEMU, and its files are root's and readable" {
    equals "$(dpkg-deb -f "$SITE/pgboot.deb" Version)" "$VERSION"
    run -0 dpkg-deb -f "$SITE/pgboot.deb" Depends
    contains "$output" "libsqlite3-0 (>= "
    contains "$output" qemu-system-x86
    equals "$(dpkg-deb -c "$SITE/pgboot.deb" | cut -d ' ' -f 1-2 | LC_ALL=C sort -u | xargs)" \
        "-rw-r--r-- root/root -rwxr-xr-x root/root drwxr-xr-x root/root"
    dpkg-deb -I "$SITE/pgboot.deb" md5sums | (cd "$SITE/deb" && md5sum --check --quiet)
    cmp "$TOP/output/initramfs.cpio.gz" "$SITE/deb/usr/share/pgboot/initramfs.cpio.gz"
}

@test "each source has its licence, in the image and beside it" {
    zcat "$PREFIX/share/pgboot/initramfs.cpio.gz" | cpio --quiet -id --no-preserve-owner 'licences/*'
    for name in pgboot libgcc $(jq -r '.sources[].name' "$PREFIX/share/pgboot/manifest.json"); do
        grep -rqi copyright "licences/$name"
        grep -qw "$name" licences/README
        grep -qi "$name" "$SITE/deb/usr/share/doc/pgboot/copyright"
    done
    grep -q 'GNU GENERAL' "$PREFIX/share/pgboot/licences/depmod/COPYING"
    diff -r --exclude=d3 --exclude=depmod licences "$PREFIX/share/pgboot/licences"
    grep -q "Mike Bostock" "$PREFIX/share/pgboot/licences/d3/LICENSES"
}

# page NAME SECTION: as plain text
page() {
    mandoc -T ascii -O width=200 "$PREFIX/share/man/man$2/$1.$2" | sed 's/.\x08//g'
}

# has_options_of PAGE COMMAND...
has_options_of() {
    local option
    for option in $("${@:2}" --help | sed -n 's/^ *\(-., \)\?\(--[a-z-]*\) .*/\2/p'); do
        [[ $option == --help ]] || contains "$1" "$option"
    done
}

@test "the man pages are clean, and have every command, option and setting" {
    mandoc -T lint -W warning "$PREFIX"/share/man/man*/*
    commands=$(pgboot --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    contains "$commands" bisect
    for command in $commands; do
        contains "$(page pgboot 1)" "pgboot-$command(1)"
        has_options_of "$(page "pgboot-$command" 1)" pgboot "$command"
    done
    has_options_of "$(page pgboot-kernel 1)" pgboot kernel build
    has_options_of "$(page pgboot-bench 1)" pgboot-bench
    settings=$(page pgboot-settings 5)
    for name in $(pgboot settings | sed -n 's/^| `\([^`]*\)`.*/\1/p'); do
        contains "$settings" $'\n       '"$name"
    done
    contains "$settings" "deadline|mq-deadline takes the first"
}

@test "uninstall removes what was installed, and nothing else" {
    cp -a "$PREFIX" "a \"prefix\""
    touch "a \"prefix\""/{bin/other,share/pgboot/experiments/mine.ini}
    make -s -C "$TOP" uninstall PREFIX="$PWD/a \"prefix\""
    equals "$(find . ! -type d -printf '%f\n' | sort | xargs)" "mine.ini other"
    run -2 make -s -C "$TOP" uninstall PREFIX="$PWD"
    contains "$output" "is not installed in $PWD"
}

@test "the release tarball makes itself again, without git and whatever the umask and the time" {
    (umask 077 && tar -xf "$SITE/first.tar.gz" --touch --no-same-permissions)
    touch "pgboot-$VERSION/output/built"
    TZ=XYZ-14 make -s -C "pgboot-$VERSION" dist
    cmp "$SITE/first.tar.gz" "pgboot-$VERSION/output/pgboot-$VERSION.tar.gz"
}
