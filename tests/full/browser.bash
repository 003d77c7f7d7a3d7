# Drives a headless Chromium through ChromeDriver, which listens on a loopback port of its choice.
# shellcheck shell=bash

# webdriver METHOD PATH [JSON]    prints the answer's value
webdriver() {
    local answer
    answer=$(curl --silent --show-error --noproxy '*' --max-time 300 --fail-with-body \
        --request "$1" --json @- "$WEBDRIVER$2" <<<"${3-}") || {
        echo "$1 $2: $answer" >&2
        return 1
    }
    jq --raw-output --compact-output .value <<<"$answer"
}

# For setup_file.
browser_start() {
    local log=$BATS_FILE_TMPDIR/chromedriver.log port capabilities session
    local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --disable-dev-shm-usage
        "--host-resolver-rules=MAP * ~NOTFOUND" "--user-data-dir=$BATS_FILE_TMPDIR/profile")
    ((EUID != 0)) || flags+=(--no-sandbox)
    setsid chromedriver --port=0 >"$log" 2>&1 3>&- &
    export BROWSER_DRIVER=$!
    wait_for grep 'successfully on port' "$log"
    port=$(sed -n 's/.*successfully on port \([0-9]*\).*/\1/p' "$log")
    export WEBDRIVER=http://127.0.0.1:$port/session
    capabilities=$(jq --null-input --arg binary "$(command -v chromium)" '{capabilities: {alwaysMatch: {
        "goog:loggingPrefs": {browser: "ALL", performance: "ALL"},
        "goog:chromeOptions": {binary: $binary, args: $ARGS.positional}}}}' --args -- "${flags[@]}")
    session=$(webdriver POST "" "$capabilities")
    WEBDRIVER+=/$(jq --raw-output .sessionId <<<"$session")
}

# For teardown_file.
browser_stop() {
    webdriver DELETE "" >/dev/null || true
    # The whole group: a browser that is busy outlives its driver.
    kill -KILL -- "-$BROWSER_DRIVER"
}

# devtools COMMAND PARAMETERS
devtools() {
    webdriver POST /goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}"
}

# browser_open FILE [WIDTH] [light|dark]    Downloads go to the folder "saved".
browser_open() {
    webdriver POST /url '{"url": "about:blank"}' >/dev/null
    browser_requests >/dev/null
    devtools Emulation.setDeviceMetricsOverride \
        "{\"width\": ${2:-1200}, \"height\": 900, \"deviceScaleFactor\": 1, \"mobile\": false}" >/dev/null
    devtools Emulation.setEmulatedMedia \
        "{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"${3:-light}\"}]}" >/dev/null
    devtools Browser.setDownloadBehavior \
        "$(jq --null-input --arg path "$PWD/saved" '{behavior: "allow", downloadPath: $path}')" >/dev/null
    webdriver POST /url "$(jq --null-input --arg path "$PWD/$1" \
        '{url: ("file://" + ($path | split("/") | map(@uri) | join("/")))}')" >/dev/null
}

# page EXPRESSION    prints its value; all(SELECTOR) in it is an array of elements
page() {
    webdriver POST /execute/sync "$(jq --raw-input --slurp '{args: [], script:
        "const all = (selector) => [...document.querySelectorAll(selector)]; return \(.);"}' <<<"$1")"
}

# count_of SELECTOR
count_of() {
    page "all('$1').length"
}

# text_of SELECTOR    prints a line for each element
text_of() {
    page "all('$1').map((element) => element.textContent).join('\n')"
}

# click EXPRESSION    moves the mouse to the middle of that element, and clicks
click() {
    local element
    element=$(page "((element) => (element.scrollIntoView({block: 'center'}), element))($1)")
    webdriver POST /actions "{\"actions\": [{\"type\": \"pointer\", \"id\": \"mouse\", \"actions\": [
        {\"type\": \"pointerMove\", \"origin\": $element, \"x\": 0, \"y\": 0},
        {\"type\": \"pointerDown\", \"button\": 0}, {\"type\": \"pointerUp\", \"button\": 0}]}]}" >/dev/null
}

# press KEY...    each a letter or one of the names below
press() {
    local -A codes=([Tab]=4 [Enter]=7 [Escape]=c [End]=10 [Left]=12 [Up]=13 [Right]=14 [Down]=15)
    local key actions=()
    for key; do
        [[ -z ${codes[$key]-} ]] || key=$(printf '\\ue%03x' "0x${codes[$key]}")
        actions+=("{\"type\": \"keyDown\", \"value\": \"$key\"}" "{\"type\": \"keyUp\", \"value\": \"$key\"}")
    done
    webdriver POST /actions \
        "{\"actions\": [{\"type\": \"key\", \"id\": \"keys\", \"actions\": [$(IFS=,; echo "${actions[*]}")]}]}" >/dev/null
}

# Prints the page to printed.pdf, and then the text of that, with single spaces.
print_page() {
    devtools Page.printToPDF '{}' | jq --raw-output .data | base64 -d >printed.pdf
    pdftotext -layout printed.pdf - | tr -s ' '
}

# choose LABEL CHOICE    in a menu
choose() {
    page "all('label').filter((label) => label.firstChild.data === '$1').map(({lastChild: menu}) => {
        menu.value = '$2';
        menu.dispatchEvent(new Event('change'));
    })" >/dev/null
}

# Each prints what has come since it was last asked.
browser_messages() {
    webdriver POST /se/log '{"type": "browser"}' | jq --raw-output '.[].message'
}

browser_requests() {
    webdriver POST /se/log '{"type": "performance"}' | jq --raw-output '.[].message | fromjson |
        .message | select(.method == "Network.requestWillBeSent") | .params.request.url'
}
