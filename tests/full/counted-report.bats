#!/usr/bin/env bats
# The report on counted runs, as a browser shows it. QEMU and the kernels are stand-ins.

load ../e2e/helpers
load ../e2e/stand-ins
load browser

setup_file() {
    browser_start
}

teardown_file() {
    browser_stop
}

@test "the page has the parts and the functions, says what a count cannot see, and has no tps" {
    use_counting_qemu
    use_kernels 6.1.0-1000 6.2.0-1505
    pgboot run --count --set kernel=6.1.0-1000,6.2.0-1505 -o results
    pgboot report results -o results.html
    browser_open results.html
    equals "$(browser_messages)" ""
    contains "$(text_of '#verdicts tbody tr')" "slower+0.50%"
    contains "$(text_of '#why tbody tr')" $'kernel1,0001,505+505\nuser100,000100,0000\n'
    contains "$(text_of '#why tbody tr')" $'total101,000101,505+505\nvaryingkernel1,0001,505+505\nmainserver'
    contains "$(text_of .banner)" "Counted: blind to cache and TLB misses"
    equals "$(page 'all("figure").map((figure) => /Counted: blind/.test(figure.textContent))')" "[true]"
    equals "$(page '/\btps|hroughput|NaN|undefined/.exec(all("main")[0].outerHTML)')" null
}
