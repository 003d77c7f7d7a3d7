#!/usr/bin/env bats
# The report by keyboard, on a phone and on paper: one of 33 kernels, and one with failed runs.

load ../e2e/helpers
load browser
load report

# Kernels 4.0 to 4.32, with steps of +162% at 4.7, -42% at 4.8, -4% at 4.15 and so on. One client
# count is so slow that its steps are short lines. With a number, that many kernels lose a run.
table_of_33() {
    awk -v failing="${1:-0}" 'BEGIN {
        print "kernel,postgres,workload,scale,storage,clients,boot,status,error,tps"
        split("7 2.62 8 0.58 15 0.96 16 1.2 19 0.9 22 1.1 24 0.85 26 1.15 28 0.92 30 1.08 32 0.8", s)
        for (i = 1; i in s; i += 2) step[s[i]] = s[i + 1]
        for (level = 1; k < 33; k++) {
            if (k in step) level *= step[k]
            for (b = 0; b < 4; b++) for (c = 1; c <= 64; c *= 8)
                printf "4.%d,17.2,select-only,1,tmpfs,%d,%d-%d,%s\n", k, c, k, b,
                    k < failing && b == 3 && c == 8 ? "timeout,stuck on 4." k " today," \
                        : "ok,," 4000 * level * c ^ 0.6 * (1 + (b - 1.5) / 500)
        }
    }'
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_report
    table_of_33 >kernels.csv
    table_of_33 14 >failed.csv
    pgboot report kernels.csv --baseline previous -o kernels.html
    pgboot report failed.csv --baseline previous -o failed.html
    browser_start
}

teardown_file() {
    browser_stop
}

# open_page NAME [WIDTH]
open_page() {
    cp "$BATS_FILE_TMPDIR/$1.html" .
    browser_open "$1.html" "${2-}"
}

# focus EXPRESSION
focus() {
    page "($1).focus()" >/dev/null
}

# A button's text, a menu's label or a chart's name.
focused() {
    page '((it) => it.ariaLabel ?? (it.labels?.[0] ?? it).firstChild.textContent)(document.activeElement)'
}

tip() {
    text_of '.tooltip:not([hidden]) div' | paste -sd '|'
}

# overlaps SELECTOR SELECTOR    how many of the first cover one of the second in the same chart
overlaps() {
    page "all('$1').filter((one) => [...one.closest('svg').querySelectorAll('$2')].some((other) => {
        const [a, b] = [one, other].map((element) => element.getBoundingClientRect());
        return one !== other && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1.5 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5;
    })).length"
}

# No table or chart scrolls, and no text of either is shortened or reaches beyond it.
nothing_is_cut() {
    equals "$(page 'all(".table, .drawing").filter((it) => it.scrollWidth > it.clientWidth).length')" 0
    equals "$(page 'all("td, svg text").filter((it) => {
        const [inner, outer] = [it, it.closest(".table, svg")].map((one) => one.getBoundingClientRect());
        return inner.width && (inner.left < outer.left || inner.right > outer.right || /\d…/.test(it.textContent));
    }).map((it) => it.textContent)')" '[]'
}

@test "the head names PostgreSQL, the workload and the machine, and copies as plain text" {
    local copy='(getSelection().selectAllChildren(all("header dl")[0]), String(getSelection()))'
    open_page kernels
    run -0 page "$copy"
    for line in 'PostgreSQL: 17.2' 'workload: select-only' 'scale: 1' 'storage: tmpfs'; do
        grep -Fx "$line" <<<"$output"
    done
    open_page results
    run -0 page "$copy"
    grep -Fx 'PostgreSQL: 17.2' <<<"$output"
    grep -Fx 'machine: Made-up, 2 CPUs' <<<"$output"
}

@test "at 390 px no number is cut, and both ends of each step are named" {
    for name in results failed kernels; do
        open_page $name 390
        nothing_is_cut
        page_is_valid $name.html
    done
    contains "$(page 'all("#verdicts tbody")[0].innerText')" +162%
    run -0 text_of '#by-side .tick'
    for minor in 6 7 8 14 15 16 18 19 21 22 23 24 25 26 27 28 29 30 31 32; do
        grep -Fx "4.$minor" <<<"$output"
    done
    equals "$(overlaps '#by-side .tick' .tick)" 0
}

@test "the map has each change's number and depth, and each step a label that hides no marker" {
    for width in 390 1200; do
        open_page kernels $width
        equals "$(text_of '#verdicts .tile + text' | grep -cE '\+162|−42')" 6
        equals "$(overlaps '#by-side .step' '.marker, .step')" 0
        equals "$(text_of '#by-side .step + text' | LC_ALL=C sort -u | xargs)" \
            '+10% +15% +162% +20% +8.0% −10% −15% −20% −4.0% −42% −8.0%'
    done
    equals "$(page '["−4", "−42"].map((number) => all(".tile + text").find((text) => text.textContent === number))
        .map((text) => d3.lab(text.previousSibling.getAttribute("fill")).l).reduce((a, b) => a - b) > 15')" true
}

@test "a filter narrows the findings, leaves rows in the axis's order, and survives a reload" {
    awk -F , -v OFS=, '$1 == "4.3" && $6 == 64 { $10 /= 2 } 1' "$BATS_FILE_TMPDIR/kernels.csv" >one.csv
    pgboot report one.csv --baseline previous -o one.html
    browser_open one.html
    contains "$(text_of '#findings .finding')" 'between 4.2 and 4.3'
    choose clients 8
    choose axes fitted
    webdriver POST /refresh '{}'
    equals "$(page 'all("nav select").map((menu) => menu.value).join()')" 8,fitted
    contains "$(text_of '#findings .note')" 'filtered to 8 clients, which hides 2 findings'
    [[ $(text_of '#findings .finding') != *'between 4.2 and 4.3'* ]]
    equals "$(text_of '#verdicts td:first-child' | sed 's/.*\.//' | xargs)" "$(seq 32 | xargs)"
}

@test "a chart's tooltips are read by keyboard, and buttons and menus keep the focus" {
    open_page kernels
    focus 'all("nav select")[1]'
    press Down
    equals "$(focused)" axes
    press Tab
    equals "$(focused)" 'Show more'
    press Enter
    equals "$(page 'document.activeElement.className')" finding
    press Tab
    contains "$(focused)" 'change in percent'
    press Right Right Right Right Right Right Down
    contains "$(tip)" '4.6 → 4.7|8 clients|+162%: faster'
    focus 'all("#by-side .drawing")[0]'
    press Right Up
    contains "$(tip)" 'kernel 4.1, 8 clients|13,9'
    press Escape
    equals "$(tip)" ''
    open_page failed
    focus 'all("#failures button")[0]'
    press Enter
    contains "$(page 'document.activeElement.textContent')" 'stuck on 4.10 today'
    page_is_valid failed.html
}

@test "a flame graph is zoomed by keyboard, and a change of view keeps its zoom, search and focus" {
    open_report
    focus 'all("#profiles input")[0]'
    press s p i n Tab Up Up Up
    contains "$(tip)" 'spin<i>|60.00%'
    press Left
    contains "$(tip)" 'ExecScan|30.00%'
    press Right Enter
    contains "$(focused)" Profile
    contains "$(tip)" 'spin<i>|60.00%'
    is_kept() {
        contains "$(text_of '#profiles text')" 'zoomed to spin<i>'
        contains "$(text_of '#profiles text')" '“spin”'", in $1 of the samples"
    }
    focus 'all("#profiles button").find((button) => button.textContent === "Swap")'
    press Enter
    equals "$(focused)" Swap
    is_kept 20.0%
    focus 'all("#profiles select")[1]'
    press Up
    equals "$(focused)" against
    choose axes fitted
    choose clients 4
    is_kept 20.0%
    focus 'all("#profiles .drawing")[0]'
    press Escape
    [[ $(text_of '#profiles text') != *zoomed* ]]
    page_is_valid results.html
}

@test "long values show only the words that differ" {
    open_report
    contains "$(text_of '#differences tr')" \
        'featuresHRTICK_1000and 4 words that both haveHRTICK_700and 4 words that both have'
}

@test "print has every finding with its chart and rows, and every failed run" {
    open_page kernels
    local shown
    shown=$(page 'all("main")[0].innerText')
    run -0 print_page
    equals "$(grep -c 'STEP A step between' <<<"$output")" 11
    sed '/^ *Verdicts$/q' <<<"$output" >findings.txt
    equals "$(grep -cE '4\.[0-9]+ → 4\.[0-9]+ (1|8|64) ' findings.txt)" 33
    equals "$(grep -m 3 -oE 'between 4.6 and 4.7|^ *Throughput by kernel|4.6 → 4.7' <(sed 1d findings.txt) | xargs)" \
        'between 4.6 and 4.7 Throughput by kernel 4.6 → 4.7'
    equals "$(grep -cE '4\.[0-9]+ → 4\.[0-9]+ (1|8|64) ' <<<"$output")" $((33 + 96))
    equals "$(page 'all("main")[0].innerText')" "$shown"

    open_page failed
    run -0 print_page
    equals "$(grep -c 'LOST ' <<<"$output") $(grep -c 'stuck on' <<<"$output")" '14 14'
    open_report
    contains "$(print_page)" 'not syncing: <img src=x>'
    page_is_valid results.html
}
