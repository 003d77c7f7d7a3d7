// The comparisons: a map of all of them at a glance, and their table.
"use strict";

const MAP_ROWS = 40;
const MAP_ROW_HEIGHT = 22;
const MAP_NAME_ROOM = 340;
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

/**
 * @param {Canvas} canvas
 * @param {Comparison} comparison
 * @param {{x: number, y: number, width: number, height: number}} box
 */
function drawTile({ svg, theme, targets }, comparison, box) {
    const { verdict, change } = comparison;
    const sure = verdict !== "same" && verdict !== "unsure";
    const directed = change > 0 === report.higher_is_better ? theme.faster : theme.slower;
    const colour = report.higher_is_better === null ? theme.ink : directed;
    const tint = d3.interpolateRgb(theme.paper, colour)(Math.min(0.3, Math.abs(change)));
    shape(svg, "rect", {
        ...box,
        width: box.width - 2,
        height: box.height - 2,
        rx: 3,
        fill: sure ? colour : verdict === "same" ? theme.grid : tint,
        stroke: verdict === "unsure" ? theme.rule : null,
        "stroke-dasharray": verdict === "unsure" ? "2 2" : null,
    });
    const mark = hasClusters(comparison) ? "*" : "";
    const number = signed(100 * change, report.counted ? 1 : 0) + mark;
    const choices = [
        `${VERDICT_SIGNS[verdict]} ${percent(change)}${mark}`,
        verdict === "same" ? "=" : number,
    ];
    const text =
        choices.find((choice) => widthOf(choice, 11) < box.width - 3) ?? VERDICT_SIGNS[verdict];
    label(
        svg,
        text,
        box.x + box.width / 2 - 1,
        box.y + box.height / 2 - 1,
        sure ? theme.paper : theme.ink,
        {
            "text-anchor": "middle",
            "font-size": 11,
            "font-weight": sure ? "bold" : null,
        },
    );
    const tip = () => [
        stepName(comparison),
        describe(sidesOf(comparison)[1], CELL_AXES),
        `${percent(change)}: ${verdict}`,
        intervalText(comparison),
        remarkOn(comparison),
    ];
    targets.push({ ...box, tip });
}

/**
 * @param {Canvas} canvas
 * @param {{rows: Comparison[][], names: string[], across: number, columns: number[], left: number}} map
 */
function drawMap(canvas, { rows, names, across, columns, left }) {
    const { svg, theme } = canvas;
    const width = Math.min(130, (canvas.width - PAD - left) / columns.length);
    rows.forEach((row, i) => {
        const y = canvas.top;
        const font = { "text-anchor": "end", "font-size": 11 };
        label(svg, fitted(names[i], MAP_NAME_ROOM, 11), left - 10, y + 10, theme.ink, font);
        for (const comparison of row) {
            const x = left + columns.indexOf(sidesOf(comparison)[1].at[across]) * width;
            drawTile(canvas, comparison, { x, y, width, height: MAP_ROW_HEIGHT });
        }
        canvas.top += MAP_ROW_HEIGHT;
    });
    const { name, values } = report.axes[across];
    const ticks = columns.map((index, i) => ({
        x: left + (i + 0.5) * width - 1,
        text: values[index],
    }));
    drawBottomAxis(canvas, name, ticks, false);
    const clusters = rows.flat().some(hasClusters) ? " * A side has two clusters." : "";
    const solid = report.higher_is_better === null ? "↓ lower or ↑ higher" : "▼ slower or ▲ faster";
    const key = `Solid: ${solid}. Grey: = the same. Dashed: ? unsure.${clusters}`;
    paragraph(canvas, key, { size: 11, fill: theme.muted });
}

/**
 * A tile for each comparison. The columns are the candidates, or the clients if those are more.
 * @param {Comparison[]} comparisons
 * @returns {Chart[]}
 */
function changeMaps(comparisons) {
    const byCandidate = new Map(comparisons.map((one) => [sidesOf(one)[1], one]));
    const candidates = [...byCandidate.keys()];
    /** @param {number} axis */
    const used = (axis) => split(candidates, [axis]).map(([group]) => group.at[axis]);
    const across = varies(CLIENTS) && used(CLIENTS).length > used(BY).length ? CLIENTS : BY;
    const columns = used(across);
    if (columns.length < 2 || comparisons.length <= 12) return [];

    const down = [BY, ...CELL_AXES].filter((axis) => axis !== across);
    const lines = split(candidates, down);
    const baseline = valueOf(sidesOf(comparisons[0])[0], BY);
    const against =
        report.baseline === "previous" ? `the ${report.axes[BY].name} before` : baseline;
    return d3.range(Math.ceil(lines.length / MAP_ROWS)).map((part) => {
        const some = lines.slice(part * MAP_ROWS, (part + 1) * MAP_ROWS);
        const rows = some.map((line) => line.flatMap((group) => byCandidate.get(group) ?? []));
        const names = some.map(([group]) => describe(group, down));
        const left =
            PAD + Math.min(MAP_NAME_ROOM, d3.max(names.map((text) => widthOf(text, 11))) ?? 0) + 10;
        return {
            title: `${report.quantity}: change in percent`,
            subtitle: `against ${against}`,
            note: howToReadVerdicts(),
            minWidth: left + columns.length * 26 + PAD,
            draw: (canvas) => drawMap(canvas, { rows, names, across, columns, left }),
        };
    });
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
    // By ratio, so that a half and a double lie equally far out.
    const largest = d3.max(comparisons.map((one) => Math.abs(Math.log1p(one.change)))) ?? 0;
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
 * The table, with a button for each verdict that narrows it.
 * @param {Comparison[]} comparisons
 * @param {number} first
 */
function verdictBrowser(comparisons, first) {
    // What does not fit at first is cut from the end, so changes go to the front.
    const rank = { slower: 0, faster: 1, lower: 1, higher: 1, unsure: 2, same: 3 };
    const sorted = [...comparisons];
    if (sorted.length > first)
        sorted.sort(
            (a, b) => rank[a.verdict] - rank[b.verdict] || Math.abs(b.change) - Math.abs(a.change),
        );
    const lists = VERDICTS.map((verdict) => ({
        name: `${VERDICT_SIGNS[verdict]} ${verdict}`,
        items: sorted.filter((one) => one.verdict === verdict),
    })).filter(({ items }) => items.length);
    if (lists.length < 2 || sorted.length <= 6) return verdictTable(sorted, first);

    const holder = make("div");
    const buttons = [{ name: "all", items: sorted }, ...lists].map(({ name, items }, i) =>
        button(`${name} ${whole(items.length)}`, () => {
            buttons.forEach((other, k) => other.setAttribute("aria-pressed", String(k === i)));
            holder.replaceChildren(verdictTable(items, first));
        }),
    );
    buttons[0].click();
    return make("div", make("div.controls", buttons), holder);
}
