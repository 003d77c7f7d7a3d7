// The table of comparisons.
"use strict";

/** The rows of a single configuration are shown at once, up to this many. */
const CELL_ROWS = 60;
/** @type {Verdict[]} */
const VERDICTS = ["slower", "faster", "lower", "higher", "same", "unsure"];

/** @param {Comparison} comparison */
function sidesOf(comparison) {
    return [report.groups[comparison.baseline], report.groups[comparison.candidate]];
}

/** @param {Comparison} comparison */
function stepName(comparison) {
    return sidesOf(comparison)
        .map((side) => valueOf(side, BY))
        .join(" → ");
}

/** @param {Comparison} comparison */
function hasClusters(comparison) {
    return sidesOf(comparison).some((side) => side.levels.length > 1);
}

/** @param {Comparison} comparison */
function remarkOn(comparison) {
    if (hasClusters(comparison)) return "two clusters";
    return comparison.more_boots ? `≈${counted(comparison.more_boots, "more boot")}` : "";
}

/** @param {Comparison} comparison */
function intervalText({ low, high, too_few_boots }) {
    if (too_few_boots) return "too few boots";
    return low === null || high === null ? "" : `${percent(low)} to ${percent(high)}`;
}

/** @param {Comparison} comparison */
function isChange({ verdict }) {
    return verdict !== "same" && verdict !== "unsure";
}

function howToReadVerdicts() {
    const threshold = d3.format("~%")(report.threshold);
    const changes = report.higher_is_better === null ? "Lower and higher" : "Slower and faster";
    return (
        `${changes} need a change beyond ${threshold} and p < 0.05, corrected for ` +
        `${counted(report.comparisons.length, "comparison")}. Same needs the whole 95% interval within ±${threshold}.`
    );
}

/**
 * A change and its interval, on a scale that all rows share.
 * @param {Comparison} comparison
 * @param {(change: number) => number} x
 */
function changeBar({ change, low, high, verdict }, x) {
    const svg = d3.create("svg").attr("class", `bar ${verdict}`).attr("aria-hidden", "true");
    svg.attr("width", 140).attr("height", 20).attr("viewBox", "0 0 140 20");
    const band = x(report.threshold) - x(-report.threshold);
    shape(svg, "rect", { class: "threshold", x: x(-report.threshold), width: band, height: 20 });
    shape(svg, "path", { class: "zero", d: `M${x(0)},0v20` });
    if (low !== null && high !== null)
        shape(svg, "path", { class: "span", d: `M${x(low)},10H${x(high)}` });
    shape(svg, "circle", { cx: x(change), cy: 10, r: 3.5 });
    return svg.node();
}

/**
 * @param {Comparison[]} comparisons
 * @param {number} first how many are shown at first
 */
function verdictTable(comparisons, first) {
    const largest = d3.max(comparisons.map(sizeOf)) ?? 0;
    const reach = Math.min(10, Math.max(1.3 * largest, 4 * report.threshold, 0.01));
    const scale = d3.scaleLinear().domain([-reach, reach]).range([5, 135]).clamp(true);
    /** @param {number} change */
    const x = (change) => scale(Math.log1p(change));
    const intervals = comparisons.some((one) => one.low !== null);
    /** @param {Group} side */
    const levels = (side) => side.levels.map((level) => amount(level.value)).join(" and ");
    const columns = [
        ...[BY, ...CELL_AXES].map((axis) => `<${report.axes[axis].name}`),
        "verdict",
        ">change",
        "",
        ...(intervals ? [">95% interval"] : []),
        `>${report.unit}`,
        `>${SAMPLE}s`,
    ];
    const element = table(
        columns,
        comparisons,
        (one) => [
            stepName(one),
            ...CELL_AXES.map((axis) => valueOf(sidesOf(one)[1], axis)),
            make(
                "span",
                make(`span.verdict.${one.verdict}`, `${VERDICT_SIGNS[one.verdict]} ${one.verdict}`),
                remarkOn(one) && make("small", ` (${remarkOn(one)})`),
            ),
            make("strong", percent(one.change)),
            changeBar(one, x),
            ...(intervals ? [intervalText(one)] : []),
            sidesOf(one).map(levels).join(" → "),
            one.paired ? counted(one.n[0], "pair") : one.n.join(", "),
        ],
        first,
    );
    element.className = "verdicts";
    return element;
}

/**
 * Each configuration's comparisons in the axis's order.
 * @param {Comparison[]} comparisons
 */
function byCell(comparisons) {
    /** @param {Comparison} one */
    const place = (one) => sidesOf(one)[1].at;
    const cells = d3.group(comparisons, (one) => place(one).slice(1).join());
    return [...cells.values()].map((cell) => cell.sort((a, b) => place(a)[BY] - place(b)[BY]));
}

/**
 * What does not fit at first is cut from the end, so changes go to the front, and among them the
 * configuration with the largest.
 * @param {Comparison[]} comparisons
 */
function changesFirst(comparisons) {
    /** @param {Comparison[]} cell */
    const largest = (cell) => d3.max(cell.map(sizeOf)) ?? 0;
    return [comparisons.filter(isChange), comparisons.filter((one) => !isChange(one))].flatMap(
        (some) =>
            byCell(some)
                .sort((a, b) => largest(b) - largest(a))
                .flat(),
    );
}

/**
 * The table, with a button for each verdict that narrows it.
 * @param {Comparison[]} comparisons
 * @param {number} first
 */
function verdictBrowser(comparisons, first) {
    const cells = byCell(comparisons);
    if (cells.length === 1 && comparisons.length <= CELL_ROWS) first = CELL_ROWS;
    const sorted =
        cells.length > 1 && comparisons.length > first ? changesFirst(comparisons) : cells.flat();
    const lists = VERDICTS.map((verdict) => ({
        name: `${VERDICT_SIGNS[verdict]} ${verdict}`,
        items: sorted.filter((one) => one.verdict === verdict),
    })).filter(({ items }) => items.length);
    if (lists.length < 2 || sorted.length <= 6) return verdictTable(sorted, first);

    const holder = make("div");
    const choices = [{ name: "all", items: sorted }, ...lists];
    /** @param {number} index */
    const show = (index) => {
        buttons.forEach((each, i) => each.setAttribute("aria-pressed", String(i === index)));
        holder.replaceChildren(verdictTable(choices[index].items, first));
    };
    const buttons = choices.map(({ name, items }, i) =>
        button(`${name} ${whole(items.length)}`, () => {
            view.choices.set("verdict", name);
            show(i);
            fitPage();
        }),
    );
    show(Math.max(0, choices.map(({ name }) => name).indexOf(view.choices.get("verdict") ?? "")));
    return make("div", make("div.controls", buttons), holder);
}
