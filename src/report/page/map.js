// The change map: all comparisons at a glance, each as a tile.
"use strict";

/**
 * @typedef {object} ChangeMap
 * @property {Comparison[][]} rows
 * @property {string[]} names of the rows
 * @property {number} across the axis of the columns
 * @property {number[]} columns indexes into its values
 * @property {number} largest the size of the change that gets the deepest colour
 */

const MAP_ROWS = 40;
const MAP_ROW_HEIGHT = 22;

/**
 * A tile's text in full, and in the short form for which every tile has room.
 * @param {Comparison} comparison
 */
function tileTexts(comparison) {
    const { verdict, change } = comparison;
    const mark = hasClusters(comparison) ? "*" : "";
    const number = signed(100 * change, report.counted ? 1 : 0) + mark;
    return [
        `${VERDICT_SIGNS[verdict]} ${percent(change)}${mark}`,
        verdict === "same" ? "=" : number,
    ];
}

/**
 * @param {Theme} theme
 * @param {Comparison} comparison
 * @param {number} largest
 */
function tileColour(theme, comparison, largest) {
    if (!isChange(comparison)) return comparison.verdict === "same" ? theme.grid : theme.paper;
    const isBetter = comparison.change > 0 === report.higher_is_better;
    const directed = isBetter ? theme.faster : theme.slower;
    const deepest = report.higher_is_better === null ? theme.ink : directed;
    const share = 0.15 + 0.85 * Math.sqrt(sizeOf(comparison) / largest);
    return d3.interpolateRgb(theme.paper, deepest)(share);
}

/**
 * @param {Canvas} canvas
 * @param {Comparison} comparison
 * @param {{x: number, y: number, width: number, height: number}} box
 * @param {number} largest
 */
function drawTile({ svg, theme, targets }, comparison, box, largest) {
    const { verdict, change } = comparison;
    const fill = tileColour(theme, comparison, largest);
    shape(svg, "rect", {
        ...box,
        class: "tile",
        width: box.width - 2,
        height: box.height - 2,
        rx: 3,
        fill,
        stroke: verdict === "unsure" ? theme.rule : null,
        "stroke-dasharray": verdict === "unsure" ? "2 2" : null,
    });
    const [full, short] = tileTexts(comparison);
    const text = widthOf(full, 11) < box.width - 8 ? full : short;
    const ink = d3.lab(fill).l > 55 ? LIGHT.ink : LIGHT.paper;
    label(svg, text, box.x + box.width / 2 - 1, box.y + box.height / 2 - 1, ink, {
        "text-anchor": "middle",
        "font-size": 11,
        "font-weight": isChange(comparison) ? "bold" : null,
    });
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
 * Draws some of the columns, and their axis. With left at PAD, names stand above their rows.
 * @param {Canvas} canvas
 * @param {ChangeMap} map
 * @param {{columns: number[], left: number, width: number}} band
 */
function drawBand(canvas, { rows, names, across, largest }, { columns, left, width }) {
    const { svg, theme } = canvas;
    /** @param {Comparison} comparison */
    const columnOf = (comparison) => columns.indexOf(sidesOf(comparison)[1].at[across]);
    rows.forEach((row, i) => {
        const font = { "text-anchor": "end", "font-size": 11 };
        if (left === PAD) paragraph(canvas, names[i], { size: 11, fill: theme.ink });
        else label(svg, names[i], left - 10, canvas.top + 10, theme.ink, font);
        for (const comparison of row.filter((one) => columnOf(one) >= 0)) {
            const x = left + columnOf(comparison) * width;
            const box = { x, y: canvas.top, width, height: MAP_ROW_HEIGHT };
            drawTile(canvas, comparison, box, largest);
        }
        canvas.top += MAP_ROW_HEIGHT;
    });
    const { name, values } = report.axes[across];
    const ticks = columns.map((index, i) => ({
        x: left + (i + 0.5) * width - 1,
        text: values[index],
    }));
    // The step into the first column begins at a side that has no column here.
    const first = rows.flat().find((one) => columnOf(one) === 0);
    if (first && across === BY && report.baseline === "previous") ticks[0].text = stepName(first);
    drawBottomAxis(canvas, name, ticks, false);
    canvas.top += 6;
}

/**
 * Columns that do not fit continue below, so that no number is cut or left out.
 * @param {Canvas} canvas
 * @param {ChangeMap} map
 */
function drawMap(canvas, map) {
    const { rows, names, columns } = map;
    const nameRoom = d3.max(names.map((text) => widthOf(text, 11))) ?? 0;
    const left = nameRoom > canvas.width / 3 ? PAD : PAD + nameRoom + 10;
    const room = canvas.width - PAD - left;
    const widest = d3.max(rows.flat().map((one) => widthOf(tileTexts(one)[1], 11))) ?? 0;
    const fitting = Math.max(1, Math.floor(room / Math.max(24, widest + 6)));
    const bands = Math.ceil(columns.length / fitting);
    const each = Math.ceil(columns.length / bands);
    const width = Math.min(130, room / each);
    for (let start = 0; start < columns.length; start += each)
        drawBand(canvas, map, { columns: columns.slice(start, start + each), left, width });
    const clusters = rows.flat().some(hasClusters) ? " * A side has two clusters." : "";
    const solid = report.higher_is_better === null ? "↓ lower or ↑ higher" : "▼ slower or ▲ faster";
    const key = `Coloured: ${solid}; the deeper, the more. Grey: = the same. Dashed: ? unsure.`;
    paragraph(canvas, key + clusters, { size: 11, fill: canvas.theme.muted });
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
    const largest = d3.max(comparisons.filter(isChange).map(sizeOf)) ?? 0;
    return d3.range(Math.ceil(lines.length / MAP_ROWS)).map((part) => {
        const some = lines.slice(part * MAP_ROWS, (part + 1) * MAP_ROWS);
        const rows = some.map((line) => line.flatMap((group) => byCandidate.get(group) ?? []));
        const names = some.map(([group]) => describe(group, down));
        return {
            title: `${report.quantity}: change in percent`,
            subtitle: `against ${against}`,
            note: howToReadVerdicts(),
            draw: (canvas) => drawMap(canvas, { rows, names, across, columns, largest }),
        };
    });
}
