#!/bin/sh
# Holds each #include to the table in docs/architecture.md of which folder may use which.
# Usage: check-folders.sh [TREE]
set -eu
cd "${1:-$(dirname "$0")/..}"

# shellcheck disable=SC2016
find init src -name '*.[ch]' | sort | xargs awk '
    function complain(what) {
        printf "%s:%d: %s; see the table in docs/architecture.md\n", FILENAME, FNR, what
        failed = 1
    }
    function folder_of(path) {
        sub(/^src\//, "", path)
        sub(/\/.*/, "", path)
        return path
    }
    FILENAME == "docs/architecture.md" {
        if (split($0, cells, / *\| */) == 5 && cells[2] ~ /^`(init|src\/[a-z]+)\/`$/) {
            folder = folder_of(substr(cells[2], 2))
            uses[folder] = ", common, " folder ", " cells[4] ","
            pure[folder] = cells[3] ~ /no I\/O/
        }
        next
    }
    FNR == 1 {
        folder = folder_of(FILENAME)
        if (!(folder in uses))
            complain("the folder " folder " has no row")
    }
    /^ *# *include/ && match($0, /["<][^">]*/) && (folder in uses) {
        header = substr($0, RSTART + 1, RLENGTH - 1)
        if (substr($0, RSTART, 1) == "\"" && !index(uses[folder], ", " folder_of(header) ","))
            complain(folder " may not use " header)
        if (pure[folder] && header ~ /^(common\/(file|child|notice)|unistd|fcntl|dirent)\.h$/)
            complain(folder " does no I/O, so it may not use " header)
    }
    END { exit failed }
' docs/architecture.md >&2
