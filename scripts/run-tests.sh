#!/bin/sh
# Runs cmocka programs and bats files, and ends with one line of totals.
# Usage: run-tests.sh TEST...
set -u

log=$(mktemp)
trap 'rm -f "$log"' EXIT
unset MAKEFLAGS MAKELEVEL MFLAGS

run_one() {
    case $1 in
    *.bats) bats --tap --timing --print-output-on-failure "$1" ;;
    *) CMOCKA_MESSAGE_OUTPUT=TAP "$1" ;;
    esac
}

passed=0 failed=0 skipped=0
for test in "$@"; do
    echo "# $test"
    { run_one "$test" 2>&1 </dev/null || echo "# exit status $?"; } | tee "$log"
    skips=$(grep -ci '^ok .*# skip' "$log")
    failures=$(grep -c '^not ok ' "$log")
    # A crash or a leak report fails a program without a "not ok" line.
    if [ "$failures" -eq 0 ] && grep -q '^# exit status' "$log"; then
        failures=1
    fi
    passed=$((passed + $(grep -c '^ok ' "$log") - skips))
    failed=$((failed + failures))
    skipped=$((skipped + skips))
done

if [ "$skipped" -gt 0 ]; then
    echo "$passed passed, $failed failed, $skipped skipped"
else
    echo "$passed passed, $failed failed"
fi
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
