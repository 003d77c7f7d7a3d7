#!/usr/bin/env bats
# pgboot report, as a browser shows it. All results here are synthetic, except those of ../shared.

load ../e2e/helpers
load browser
load report
load shared

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_report
    browser_start
}

teardown_file() {
    browser_stop
}

sections() {
    page 'all("section:not([hidden])").map((section) => section.id).join(" ")'
}

# dots SECTION
dots() {
    page "all('#$1 .runs').map((path) => path.getAttribute('d')).join('').split('M').length - 1"
}

@test "a full report has every section, drawn and labelled as emulated, and users' text stays text" {
    open_report
    equals "$(sections)" \
        "findings verdicts by-side by-clients latency timelines why profiles differences failures repeat"
    equals "$(dots by-side) $(dots by-clients)" "12 12"
    equals "$(count_of '#by-side .interval') $(count_of '#timelines .timeline')" "4 12"
    contains "$(text_of '#latency text')" 99th
    equals "$(page 'all("figure").map((figure) => /Emulated/.test(figure.textContent))')" \
        '[true,true,true,true,true,true,true]'
    contains "$(text_of '#verdicts h2')" emulated
    contains "$(text_of '#verdicts tbody tr')" "4.2.8 → ${HOSTILE}4▼ slower−30%"
    contains "$(text_of '#by-side text')" "$HOSTILE"
    contains "$(text_of '#differences tr')" governorperformancepowersave
    contains "$(text_of '#failures pre')" 'not syncing: <img src=x>'
    contains "$(text_of '#repeat')" "kernel = 4.2.8, $HOSTILE"
    contains "$(text_of '#repeat')" "$(sha256sum <<<4.2.8 | cut -c -64)"
    contains "$(text_of '#repeat')" "pgboot run experiment.ini --box YOUR-BOX.ini -o again"
    contains "$(text_of footer)" "Redistribution and use"
    equals "$(count_of 'b, i, u, img')" 0
    contains "$(text_of noscript)" "slower"
    run ! grep -q bmc.example.org results.html
    page_is_valid results.html
}

@test "a chart is saved as a light SVG that stands alone, and as a PNG" {
    open_report 1200 dark
    equals "$(page 'all("#by-side rect")[0].getAttribute("fill")')" '#171c24'
    click 'all("#by-side .save button")[0]'
    click 'all("#by-side .save button")[1]'
    local name=saved/throughput-by-kernel
    wait_for test -f $name.svg -a -f $name.png
    equals "$(xmllint --xpath 'namespace-uri(/*)' $name.svg)" http://www.w3.org/2000/svg
    equals "$(xmllint --xpath 'string(/*/*[1]/@fill)' $name.svg)" '#ffffff'
    run -0 xmllint --xpath 'string(/*)' $name.svg
    contains "$output" "$HOSTILE"
    contains "$output" Emulated
    contains "$output" '<u>unreal</u>'
    run ! grep -E 'href|url\(|var\(|<style' $name.svg
    # Twice the SVG's size, and mostly white paper with some ink on it.
    equals "$(page "(async () => {
        const image = new Image();
        image.src = 'data:image/png;base64,$(base64 -w 0 $name.png)';
        await image.decode();
        const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
        pen.drawImage(image, 0, 0);
        const bytes = pen.getImageData(0, 0, image.width, image.height).data;
        const white = bytes.filter((byte) => byte === 255).length / bytes.length;
        return [image.width, white > 0.8 && white < 0.995];
    })()")" '[1760,true]'
    page_is_valid results.html
}

@test "a flame graph is differential or plain, zooms, and is saved as it is shown" {
    open_report
    # 120 of 200 samples against 20 of 100.
    contains "$(text_of '#profiles text')" '+40.0 spin<i>'
    contains "$(text_of '#profiles text')" '600 samples'
    choose against nothing
    local widths='all("#profiles .frame").map((frame) => frame.getBBox().width)
        .map((width, _, list) => Math.round(100 * width / list[0])).join(" ")'
    equals "$(page "$widths")" "100 100 100 30 60"
    click 'all("#profiles .frame")[4]'
    equals "$(page "$widths")" "100 100 100 100"
    click 'all("#profiles .save button")[0]'
    wait_for compgen -G 'saved/profile-*.svg'
    contains "$(xmllint --xpath 'string(/*)' saved/*.svg)" 'zoomed to spin<i>'
    page_is_valid results.html
}

@test "explain's tables and the sampler's timelines are there" {
    open_report
    choose clients 4
    contains "$(text_of '#why h3')" "4.2.8 → $HOSTILE, 4 clients"
    # 4 s of user time in 4,008 tps against 2,820 tps.
    contains "$(text_of '#why details tr')" "user time per transaction250 us355 us+42%"
    contains "$(text_of '#why tr')" "spin<i>20.0% → 60.0%"
    choose show idle
    contains "$(text_of '#timelines text')" "Over time: idle"
    # Six runs, each with a gap.
    equals "$(page 'all(".timeline").map((line) => line.getAttribute("d").split("M").length - 1)')" \
        '[2,2,2,2,2,2]'
    page_is_valid results.html
}

@test "a table gives a clean page, with two clusters as two" {
    printf 'kernel,tps\n' >table.csv
    printf '2.6.22,%s\n' 25000 25100 24900 25200 24800 25050 >>table.csv
    printf '2.6.24,%s\n' 25000 8500 25100 8400 24900 8600 >>table.csv
    pgboot report table.csv -o table.html
    browser_open table.html
    equals "$(sections)" "findings verdicts by-side repeat"
    equals "$(count_of '#by-side .marker') $(dots by-side)" "3 12"
    contains "$(text_of '#verdicts tbody')" "8,500 and 25,000"
    equals "$(count_of '.banner, .emulated')" 0
    page_is_valid table.html
}

@test "a real boot's log, and a single run, are drawn" {
    pgboot collect "$TOP/tests/unit/data/two-runs.log" -o real
    pgboot report real -o real.html
    browser_open real.html
    contains "$(text_of header)" "QEMU Virtual CPU"
    equals "$(count_of '#by-side .marker, #by-clients .marker')" 2
    page_is_valid real.html
    printf 'kernel,tps\nonly,5\n' >one.csv
    pgboot report one.csv -o one.html
    browser_open one.html
    equals "$(sections) $(count_of .marker)" "findings by-side repeat 1"
    page_is_valid one.html
}

@test "results without any value give a report of their failures" {
    printf 'kernel,clients,status,error,tps\na,1,timeout,too slow,\nb,4,guest-died,,\n' >failed.csv
    run -1 pgboot compare failed.csv
    run -0 pgboot report failed.csv -o failed.html
    contains "$output" "No run has a value for tps"
    browser_open failed.html
    equals "$(sections)" "findings failures repeat"
    contains "$(text_of '#failures tr')" "kernel a, clients 11timeouttoo slow"
    page_is_valid failed.html

    run -1 pgboot collect "$BATS_FILE_TMPDIR/7.log" -o panicked
    pgboot report panicked --by kernel -o panicked.html
    browser_open panicked.html
    contains "$(text_of '#failures pre')" 'not syncing: <img src=x>'
    page_is_valid panicked.html
}

@test "30 kernels, 100 configurations and 30,000 runs fit a narrow window, can be narrowed, and print" {
    awk 'BEGIN {
        print "kernel,scale,clients,boot,tps"
        for (k = 0; k < 30; k++) for (b = 0; b < 10; b++) for (cell = 0; cell < 100; cell++)
            printf "5.%d,%d,%d,%d-%d,%d\n", k, 1 + cell / 10, 2 ^ (cell % 10), k, b,
                (k < 17 ? 9000 : 6000) * (1 + cell % 10) + 50 * rand()
    }' >large.csv
    pgboot report large.csv --baseline previous -o large.html
    browser_open large.html 360
    contains "$(text_of '#verdicts tbody tr' | head -1)" "5.16 → 5.17"
    equals "$(count_of '#by-side figure')" 3
    click 'all("#by-side .more button")[0]'
    equals "$(count_of '#by-side figure > div > svg')" 6
    choose scale 7
    equals "$(count_of '#by-side figure')" 1
    contains "$(text_of '#by-side text')" "scale 7"
    contains "$(print_page)" "filtered to scale 7"
    equals "$(head -c 4 printed.pdf)" %PDF
    page_is_valid large.html
}

@test "each published table is drawn" {
    need_shared
    local table
    for table in "$SHARED"/published/*.csv; do
        pgboot report "$table" -o published.html
        browser_open published.html
        (($(count_of .marker) >= 2))
        page_is_valid published.html
    done
}
