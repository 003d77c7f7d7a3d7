#!/usr/bin/env bats
# One toolchain for a whole experiment or bisection. Nothing boots.

load helpers
load kernel
load toolchain
load guest
load box
load history
load stand-ins

# make_study: study/x.ini has the kernels a and b from the shared toolchain, and c from its own.
make_study() {
    use_box
    make_release_tree 9 1
    make_toolchain study/shared "" 8.1.0
    make_toolchain study/own "" 9.1.0
    printf 'CONFIG_%s=y\n' X86_64 | cat - "$TOP/kernel-configs/required.config" >study/config
    printf '[run]\ntoolchain = shared\nboots = 1\n' >study/x.ini
    printf '[kernel %s]\nsource = ../linux\nconfig = config\nmake = LOCALVERSION=-%s\n' a a b b c c \
        >>study/x.ini
    echo "toolchain = own" >>study/x.ini
}

# built_by: each toolchain that has compiled, with the kernel's LOCALVERSION
built_by() {
    sed -n 's|.*/\([a-z]*\)/gcc .*-DSUFFIX="\([^"]*\)".*|\1\2|p' calls | xargs
}

@test "one toolchain builds an experiment's kernels, and must not change before the last" {
    make_study
    run -2 pgboot plan study/x.ini --box box.ini --set kernel=a --toolchain shared
    contains "$output" "the toolchain $PWD/shared: there is no such folder"
    run -0 pgboot plan study/x.ini --box box.ini --set kernel=c
    contains "$output" "toolchain has no effect"
    pgboot run study/x.ini --box box.ini --set kernel=a,c -o results
    equals "$(built_by)" "shared-a own-c"

    echo upgraded >study/shared/ld
    run ! pgboot run study/x.ini --set kernel=a,c,b -o results
    contains "$output" "study/shared has changed"
    : >study/shared/ld
    pgboot run study/x.ini --set kernel=a,c,b -o results
    equals "$(built_by)" "shared-a own-c shared-b"
}

# make_commits: three commits in linux, and in bisect the command that searches them.
make_commits() {
    make_study
    export TREE=$PWD/linux
    in_tree init -q
    for n in 1 2 3; do
        sed -i "s/9\.1\.[0-9]/9.1.$n/" linux/main.c
        add_commit "Step $n"
    done
    bisect=(pgboot bisect study/x.ini --box box.ini --set kernel=a --toolchain study/own --by kernel
        --git linux --good HEAD~2 --bad HEAD -o results)
}

@test "a bisection builds each commit with the toolchain, and stops if that changes" {
    make_commits
    printf '#!/bin/sh\necho upgraded >../study/own/ld\ngrep -qF 9.1.3 job && echo 50 || echo 100\n' >lab/tps
    run ! "${bisect[@]}"
    contains "$output" "the bisection has stopped"
    contains "$output" "study/own has changed"
    sed -i /upgraded/d lab/tps
    : >study/own/ld
    run -0 "${bisect[@]}"
    contains "$output" "Step 3"
    equals "$(built_by)" "own-a own-a own-a"
}

@test "a bisection stops, and skips no commit, when a toolchain, config or tree vanishes" {
    make_commits
    local input
    for input in study/own study/config linux; do
        rm -rf results
        sed -i "s/-a[a-z]*$/-a${input##*/}/" study/x.ini
        printf '#!/bin/sh\n[ -e ../gone ] || mv ../%s ../gone\n' "$input" >lab/tps
        echo 'grep -qF 9.1.3 job && echo 50 || echo 100' >>lab/tps
        run ! "${bisect[@]}"
        contains "$output" "the bisection has stopped"
        sed -i /gone/d lab/tps
        mv gone "$input"
        run -0 "${bisect[@]}"
        contains "$output" "Step 3"
        [[ $output != *"did not build"* ]]
    done
}
