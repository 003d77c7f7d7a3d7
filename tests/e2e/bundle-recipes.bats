#!/usr/bin/env bats
# Recipes and their patches in bundles and results folders, with a stand-in for a kernel's source.

load helpers
load kernel
load toolchain
load guest
load box
load stand-ins

@test "a light bundle and a folder's own experiment.ini build the same kernel from the kept patch" {
    use_box
    make_release_tree 9 1
    mkdir study
    cp linux/main.c patched.c
    sed -i 's/9\.1\.0/9.1.7/' patched.c
    diff -u --label a/main.c --label b/main.c linux/main.c patched.c >study/fix.patch || true
    printf 'CONFIG_%s=y\n' X86_64 | cat - "$TOP/kernel-configs/required.config" >study/config
    printf '[run]\nkernel = k\nboots = 1\n[kernel k]\nsource = %s\nconfig = config\npatch = fix.patch\n' \
        "$PWD/linux" >study/x.ini
    pgboot run study/x.ini --box box.ini -o results
    pgboot bundle results --light -o light.tar.gz
    local built
    built=$(query results '.[0].kernel_sha256')

    rm -r study cache
    pgboot run results/experiment.ini --box box.ini -o again
    equals "$(query again '.[0].kernel_sha256')" "$built"

    rm -r cache
    mv linux theirs
    run -2 pgboot run light.tar.gz --box box.ini --with linux=theirs -o mine
    contains "$output" "patch = objects/"
    run -1 test -e cache/v1/kernel
    run -0 pgboot run light.tar.gz --box box.ini --with linux=theirs --yes -o mine
    [[ $output != *"in the original campaign"* ]]
    equals "$(query mine '.[0].kernel_sha256')" "$built"
    pgboot run -o mine --set boots=2
}
