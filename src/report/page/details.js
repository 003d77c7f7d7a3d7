// The sections that are text: what else differs, what failed, and how to repeat it all.
"use strict";

/**
 * @param {Child[]} summary
 * @param {boolean} open
 * @param {...(Child | Child[])} children
 */
function folded(summary, open, ...children) {
    const details = make("details", make("summary", summary), ...children);
    details.toggleAttribute("open", open);
    details.addEventListener("toggle", fitPage);
    return details;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {number} first
 * @param {string} noun
 * @param {(item: Item) => HTMLElement} render
 */
function stack(items, first, noun, render) {
    const list = make("div");
    return make("div", list, paged(list, items, first, noun, render));
}

/**
 * A sentence that was written for a terminal, with real arrows, and its changes in bold.
 * @param {string} text
 */
function sentence(text) {
    const pieces = text.replaceAll(" -> ", " → ").split(/(^|[\s(])([-+]\d[\d.,]*%)/);
    return make(
        "p",
        pieces.map((piece, i) => (i % 3 === 2 ? make("strong", piece.replace("-", "−")) : piece)),
    );
}

/**
 * @param {string} kind
 * @param {string} text
 */
function statement(kind, text) {
    return make("div.finding", make("span.kind", kind), sentence(text));
}

/** @param {string[]} warnings */
function warningList(warnings) {
    /** @param {string} text */
    const render = (text) => make("p", make("strong", "Warning: "), text);
    return warnings.length > 0 && make("div.warnings", stack(warnings, 5, "warnings", render));
}

/**
 * Of two long values with words in common, such as two lists of features, only the other words.
 * @param {string | null} value
 * @param {string | null} other
 */
function differingValue(value, other) {
    if (value === null) return make("small", "absent");
    const [mine, theirs] = [value, other ?? ""].map((text) => text.split(/\s+/).filter(Boolean));
    /** @type {(words: string[], others: string[]) => string[]} */
    const without = (words, others) => {
        const known = new Set(others);
        return words.filter((word) => !known.has(word));
    };
    const own = without(mine, theirs);
    const common = mine.length - own.length;
    const isShort = Math.max(value.length, other?.length ?? 0) <= 40;
    // The same words may differ in their order.
    if (isShort || !common || !(own.length + without(theirs, mine).length))
        return make("code", value);
    const rest = `${own.length ? "and" : "only"} ${counted(common, "word")} that both have`;
    return make("div", own.length > 0 && make("code", own.join(" ")), make("small", rest));
}

function differencesPart() {
    const besides = `besides the ${report.axes[BY].name} itself`;
    if (!report.differences.length)
        return report.facts_compared
            ? [make("p", `Nothing that was recorded differs ${besides}.`)]
            : [];
    const pairs = stack(report.differences, 10, "pairs", ({ sides, count, rows }) => {
        const names = sides.map((side) => report.axes[BY].values[side]);
        const important = rows.filter(([, , , matters]) => matters).length;
        const tally =
            counted(count, "difference") + (important ? `, ${important} known to matter` : "");
        return folded(
            [make("strong", names.join(" → ")), make("small", ` ${tally}`)],
            report.differences.length <= 2,
            table(
                ["topic", "name", ...names.map((name) => `<${name}`)],
                rows,
                ([name, a, b, matters, topic]) => [
                    topic,
                    matters ? make("strong", `● ${name}`) : name,
                    differingValue(a, b),
                    differingValue(b, a),
                ],
                Math.max(8, Math.min(important, 25)),
            ),
            count > rows.length &&
                make("p.note", `The first ${whole(rows.length)} are in this file.`),
        );
    });
    const lead = `What differs ${besides}. Those marked ● are known to affect performance.`;
    return [make("p.note", lead), pairs];
}

/** @param {FailedBoot} boot */
function failedBoot(boot) {
    const name = [boot.kernel || "unknown kernel", boot.cmdline].filter(Boolean).join(" ");
    const logs = [
        ["The console's last lines", boot.console],
        ["The server's log", boot.server_log],
        ["The pooler's log", boot.pooler_log],
    ].filter(([, text]) => text);
    return folded(
        [
            make("strong", name),
            ` ${boot.status === "ok" ? "had a failed run" : boot.status}`,
            make("small", ` ${boot.round && `round ${boot.round}, `}boot ${boot.boot}`),
        ],
        report.failed_boots.indexOf(boot) < 3,
        boot.error && make("p.error", boot.error),
        logs.flatMap(([title, text]) => [make("p.note", title), make("pre", text)]),
    );
}

function failuresPart() {
    const { failed_boots: boots, failed_boot_count: count, left_out: runs } = report;
    return [
        runs.length > 0 && [
            make("p.note", "These runs were left out of the results."),
            table(
                ["settings", ">runs", "status", "cause"],
                runs,
                (one) => [one.settings, whole(one.runs), one.status, one.error],
                10,
            ),
        ],
        boots.length > 0 && stack(boots, 10, "boots", failedBoot),
        count > boots.length && make("p.note", `${whole(count - boots.length)} more boots failed.`),
    ].flat();
}

/** @param {string[]} words */
function commandLine(words) {
    return words
        .map((word) =>
            /^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`,
        )
        .join(" ");
}

/**
 * @param {string} name
 * @param {string} text
 * @param {boolean} open
 */
function savedFile(name, text, open) {
    const save = button(`Save ${name}`, () => download(new Blob([text]), name));
    return folded([make("strong", name)], open, make("pre", text), make("p.more", save));
}

function repeatPart() {
    const several = report.sources.length > 1;
    const commands = [];
    const files = [];
    const results = [];
    for (const [i, { path, experiment, box }] of report.sources.entries()) {
        const number = several ? `-${i + 1}` : "";
        results.push(experiment ? `again${number}` : path.replace(/^-(?=.)/, "./-"));
        if (!experiment) continue;
        const [ini, boxIni] = [
            `experiment${number}.ini`,
            box ? `box${number}.ini` : "YOUR-BOX.ini",
        ];
        commands.push(["pgboot", "run", ini, "--box", boxIni, "-o", `again${number}`]);
        files.push(savedFile(ini, experiment, !several), box && savedFile(boxIni, box, false));
    }
    commands.push([
        ...["pgboot", "report", ...results, "--by", report.axes[BY].name],
        ...(report.comparisons.length ? ["--baseline", report.baseline] : []),
        ...(report.metric === "tps" ? [] : ["--metric", report.metric]),
        ...["--threshold", d3.format("~%")(report.threshold), "-o", "report.html"],
    ]);
    const lead =
        "Save the files below next to the scripts, patches and configs that they name. Equal hashes mean that the same bytes ran.";
    return [
        files.length > 0 && make("p.note", lead),
        make("pre.command", commands.map(commandLine).join("\n")),
        ...files,
        report.hashes.length > 0 &&
            table(
                ["kind", "name", "SHA-256"],
                report.hashes,
                ([kind, name, detail, sha256]) => [
                    kind,
                    make("span", name, detail && detail !== name && make("small", ` ${detail}`)),
                    make("code", sha256),
                ],
                12,
            ),
    ];
}
