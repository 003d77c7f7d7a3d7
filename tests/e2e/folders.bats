#!/usr/bin/env bats
# The linter of the table of folders.
load helpers

@test "a use of a folder that the table forbids is named with its file and line" {
    cp -R "$TOP/src" "$TOP/init" "$TOP/docs" .
    "$TOP/scripts/check-folders.sh" .

    printf '#include "common/buf.h"\n#include "results/load.h"\n' >src/box/stray.c
    printf '#include "common/file.h"\n' >src/analysis/stray.h
    printf '#include "init/system.h"\n' >src/common/stray.c
    mkdir src/novel && echo >src/novel/stray.c
    run -123 "$TOP/scripts/check-folders.sh" .
    contains "$output" "src/box/stray.c:2: box may not use results/load.h"
    contains "$output" "src/analysis/stray.h:1: analysis does no I/O"
    contains "$output" "src/common/stray.c:1: common may not use init/system.h"
    contains "$output" "src/novel/stray.c:1: the folder novel has no row"
    equals "${#lines[@]}" 4
}
