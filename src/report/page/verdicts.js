// The comparisons: a map of all of them at a glance, and their table.
"use strict";

const MAP_ROWS = 40;
const MAP_ROW_HEIGHT = 22;
/** @type {Verdict[]} */
const VERDICTS = ["slower", "faster", "same", "unsure"];

/** @param {Comparison} comparison */
function sidesOf(comparison) {
    return [report.groups[comparison.baseline], report.groups[comparison.candidate]];
}

/** @param {Comparison} comparison */
function stepName(comparison) {
    return sidesOf(comparison).map((side) => valueOf(side, BY)).join(" → ");
}

/** @param {Comparison} comparison */
function intervalText({ low, high }) {
    return low === null || high === null ? "" : `${percent(low)} to ${percent(high)}`;
}

/**
 * @param {Canvas} canvas
 * @param {Comparison} comparison
 * @param {{x: number, y: number, width: number, height: number}} box
 */
function drawTile({ svg, theme, targets }, comparison, box) {
    const { verdict, change } = comparison;
    const sure = verdict === "slower" || verdict === "faster";
    const colour = change > 0 === report.higher_is_better ? theme.faster : theme.slower;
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
    const number = signed(100 * change, 0);
    const choices = [`${VERDICT_SIGNS[verdict]} ${percent(change)}`, verdict === "same" ? "=" : number];
    const text = choices.find((choice) => widthOf(choice, 11) < box.width - 3) ?? VERDICT_SIGNS[verdict];
    label(svg, text, box.x + box.width / 2 - 1, box.y + box.height / 2 - 1, sure ? theme.paper : theme.ink, {
        "text-anchor": "middle",
        "font-size": 11,
        "font-weight": sure ? "bold" : null,
    });
    const tip = () => [
        stepName(comparison),
        describe(sidesOf(comparison)[1], CELL_AXES),
        `${percent(change)}: ${verdict}`,
        intervalText(comparison),
    ];
    targets.push({ ...box, tip });
}

/**
 * A row for each cell and a column for each candidate.
 * @param {Comparison[]} comparisons
 * @returns {Chart[]}
 */
function changeMaps(comparisons) {
    const byCandidate = new Map(comparisons.map((one) => [report.groups[one.candidate], one]));
    const candidates = [...byCandidate.keys()];
    const cells = split(candidates, CELL_AXES);
    const columns = split(candidates, [BY]).map(([group]) => group.at[BY]);
    if (columns.length < 2 || comparisons.length <= 12) return [];

    const baselines = new Set(comparisons.map((one) => valueOf(sidesOf(one)[0], BY)));
    const { name, values } = report.axes[BY];
    const against = baselines.size === 1 ? [...baselines][0] : `the ${name} before`;
    return d3.range(Math.ceil(cells.length / MAP_ROWS)).map((part) => {
        const rows = cells.slice(part * MAP_ROWS, (part + 1) * MAP_ROWS);
        const names = rows.map(([group]) => describe(group, CELL_AXES));
        const left = PAD + Math.min(300, d3.max(names.map((text) => widthOf(text, 11))) ?? 0) + 10;
        /** @param {Canvas} canvas */
        const draw = (canvas) => {
            const width = Math.min(120, (canvas.width - PAD - left) / columns.length);
            rows.forEach((row, i) => {
                const y = canvas.top;
                const font = { "text-anchor": "end", "font-size": 11 };
                label(canvas.svg, fitted(names[i], 300, 11), left - 10, y + 10, canvas.theme.ink, font);
                for (const group of row) {
                    const x = left + columns.indexOf(group.at[BY]) * width;
                    const comparison = /** @type {Comparison} */ (byCandidate.get(group));
                    drawTile(canvas, comparison, { x, y, width, height: MAP_ROW_HEIGHT });
                }
                canvas.top += MAP_ROW_HEIGHT;
            });
            const ticks = columns.map((index, i) => ({ x: left + (i + 0.5) * width - 1, text: values[index] }));
            drawBottomAxis(canvas, name, ticks, false);
            const key = "Solid: ▼ slower or ▲ faster. Grey: = the same. Dashed: ? unsure.";
            paragraph(canvas, key, { size: 11, fill: canvas.theme.muted });
        };
        return {
            title: `${report.quantity}: change in percent`,
            subtitle: `against ${against}`,
            note: howToReadVerdicts(),
            minWidth: left + columns.length * 26 + PAD,
            draw,
        };
    });
}

function howToReadVerdicts() {
    const threshold = d3.format("~%")(report.threshold);
    return (
        `Slower and faster need a change beyond ${threshold} and p < 0.05, corrected for ` +
        `${counted(report.comparisons.length, "comparison")}. Same needs the whole 95% interval within ±${threshold}.`
    );
}

/**
 * A change and its interval, on a scale that all rows share.
 * @param {Comparison} comparison
 * @param {d3.Scale<number>} x
 */
function changeBar({ change, low, high, verdict }, x) {
    const svg = d3.create("svg").attr("class", `bar ${verdict}`).attr("aria-hidden", "true");
    svg.attr("width", 140).attr("height", 20).attr("viewBox", "0 0 140 20");
    const band = x(report.threshold) - x(-report.threshold);
    shape(svg, "rect", { class: "threshold", x: x(-report.threshold), width: band, height: 20 });
    shape(svg, "path", { class: "zero", d: `M${x(0)},0v20` });
    if (low !== null && high !== null) shape(svg, "path", { class: "span", d: `M${x(low)},10H${x(high)}` });
    shape(svg, "circle", { cx: x(change), cy: 10, r: 3.5 });
    return svg.node();
}

/** @param {Comparison[]} comparisons */
function verdictTable(comparisons) {
    const largest = d3.max(comparisons.map((one) => Math.abs(one.change))) ?? 0;
    const reach = Math.min(1, Math.max(1.3 * largest, 4 * report.threshold, 0.01));
    const x = d3.scaleLinear().domain([-reach, reach]).range([5, 135]).clamp(true);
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
    const element = table(columns, comparisons, (one) => [
        stepName(one),
        ...CELL_AXES.map((axis) => valueOf(sidesOf(one)[1], axis)),
        make(
            "span",
            make(`span.verdict.${one.verdict}`, `${VERDICT_SIGNS[one.verdict]} ${one.verdict}`),
            one.more_boots > 0 && make("small", ` needs about ${counted(one.more_boots, "more boot")}`),
        ),
        make("strong", percent(one.change)),
        changeBar(one, x),
        ...(intervals ? [intervalText(one)] : []),
        sidesOf(one).map(levels).join(" → "),
        one.paired ? counted(one.n[0], "pair") : one.n.join(", "),
    ], 20);
    element.className = "verdicts";
    return element;
}

/**
 * The table, with a button for each verdict that narrows it.
 * @param {Comparison[]} comparisons
 */
function verdictBrowser(comparisons) {
    // What does not fit at first is cut from the end, so the news goes to the front.
    const rank = { slower: 0, faster: 1, unsure: 2, same: 3 };
    const sorted = [...comparisons];
    if (sorted.length > 20)
        sorted.sort((a, b) => rank[a.verdict] - rank[b.verdict] || Math.abs(b.change) - Math.abs(a.change));
    const lists = VERDICTS.map((verdict) => ({
        name: `${VERDICT_SIGNS[verdict]} ${verdict}`,
        items: sorted.filter((one) => one.verdict === verdict),
    })).filter(({ items }) => items.length);
    if (lists.length < 2 || sorted.length <= 6) return verdictTable(sorted);

    const holder = make("div");
    const buttons = [{ name: "all", items: sorted }, ...lists].map(({ name, items }, i) =>
        button(`${name} ${whole(items.length)}`, () => {
            buttons.forEach((other, k) => other.setAttribute("aria-pressed", String(k === i)));
            holder.replaceChildren(verdictTable(items));
        }),
    );
    buttons[0].click();
    return make("div", make("div.controls", buttons), holder);
}
