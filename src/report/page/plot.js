// The parts of a chart with two axes: scales, grid, markers and the legend.
"use strict";

/**
 * @typedef {{label: string, look: Look, layer: d3.Selection, end?: number[]}} Entry
 *     a series in the legend; end is the point at which its line ends
 *
 * @typedef {object} Plot
 * @property {number} left
 * @property {number} right
 * @property {number} top
 * @property {number} bottom
 * @property {d3.Scale<number>} y
 * @property {boolean} beside whether the legend stands at the ends of the lines, or else below
 */

const LEGEND_LINE = 14;
const LEGEND_ROOM = 170;

/** The choices of the bar at the top of the page. where[axis] is a value's index, or -1. */
const view = { fromZero: true, where: report.axes.map(() => -1) };

/**
 * @param {number} low
 * @param {number} high
 * @param {boolean} log
 */
function valueScale(low, high, log) {
    if (log) {
        const y = d3.scaleLog().domain([low / 1.25, high * 1.25]);
        const digits = high / low > 1000 ? /^1/ : high / low > 5 ? /^[125]/ : /^/;
        const ticks = y.ticks().filter((tick) => digits.test(tick.toExponential(0)));
        return {
            y,
            ticks: ticks.length > 1 ? ticks : d3.scaleLinear().domain(y.domain()).ticks(4),
        };
    }
    const margin = (high - low || high || 1) * 0.04;
    const floor = view.fromZero ? Math.min(0, low) : Math.max(low - margin, Math.min(0, low));
    const y = d3
        .scaleLinear()
        .domain([floor, high + margin])
        .nice(6);
    return { y, ticks: y.ticks(6) };
}

/**
 * Lays out a plot, and draws its vertical axis and grid.
 * @param {Canvas} canvas
 * @param {{unit: string, low: number, high: number, log?: boolean, names: string[]}} wanted
 * @returns {Plot}
 */
function startPlot(canvas, { unit, low, high, log = false, names }) {
    const { svg, theme, width } = canvas;
    const { y, ticks } = valueScale(low, high, log);
    const texts = ticks.map(d3.format(",.6~r"));
    const legend = Math.min(LEGEND_ROOM, d3.max(names.map((name) => widthOf(name))) ?? 0) + 34;
    const beside = names.length > 0 && names.length <= 40 && width - legend > 380;

    const left = PAD + (d3.max(texts.map((text) => widthOf(text, 11))) ?? 0) + 8;
    const right = width - PAD - (beside ? legend : 0);
    const top = canvas.top + 24;
    const bottom = top + Math.max(width > 600 ? 270 : 210, beside ? names.length * LEGEND_LINE : 0);
    y.range([bottom, top]).clamp(true);

    label(svg, unit, PAD, canvas.top + 6, theme.muted, { "font-size": 11 });
    ticks.forEach((tick, i) => {
        shape(svg, "path", {
            d: `M${left},${Math.round(y(tick)) + 0.5}H${right}`,
            stroke: theme.grid,
        });
        label(svg, texts[i], left - 8, y(tick), theme.muted, {
            "text-anchor": "end",
            "font-size": 11,
        });
    });
    shape(svg, "path", { d: `M${left},${Math.round(bottom) + 0.5}H${right}`, stroke: theme.rule });
    canvas.top = bottom;
    return { left, right, top, bottom, y, beside };
}

/**
 * Names along the bottom: level if they fit, else slanted, and fewer if even that is too tight.
 * @param {Canvas} canvas
 * @param {string} title
 * @param {{x: number, text: string}[]} ticks
 * @param {boolean} numeric whether a reader can do without some of them
 */
function drawBottomAxis(canvas, title, ticks, numeric) {
    const { svg, theme, top } = canvas;
    const widest = d3.max(ticks.map((tick) => widthOf(tick.text))) ?? 0;
    const gap = d3.min(ticks.slice(1).map((tick, i) => tick.x - ticks[i].x)) ?? canvas.width / 2;
    const slant = numeric || widest + 8 <= gap ? 0 : gap < 19 ? 90 : 45;
    const length = Math.min(widest, 150);
    let free = -Infinity;
    for (const { x, text } of ticks) {
        shape(svg, "path", { d: `M${Math.round(x) + 0.5},${top}v5`, stroke: theme.rule });
        const half = slant ? 5 : widthOf(text) / 2 + 2;
        if (x - half < free) continue;
        free = x + half;
        const room = slant === 45 ? Math.min(length, (x - 4) * Math.SQRT2) : length;
        label(svg, slant ? fitted(text, room) : text, 0, 0, theme.ink, {
            "text-anchor": slant ? "end" : "middle",
            "font-size": slant === 90 ? 11 : null,
            transform: `translate(${x.toFixed(1)},${top + (slant ? 11 : 16)}) rotate(${-slant})`,
        });
    }
    canvas.top += slant ? 24 + length * Math.sin((slant * Math.PI) / 180) : 33;
    const middle = (ticks[0].x + ticks[ticks.length - 1].x) / 2;
    label(svg, title, middle, canvas.top, theme.muted, {
        "text-anchor": "middle",
        "font-size": 11,
    });
    canvas.top += 8;
}

/**
 * @param {d3.Selection} parent
 * @param {Look} look
 * @param {number[]} at
 * @param {string} fill
 */
function drawMarker(parent, look, [x, y], fill, area = 46) {
    shape(parent, "path", {
        class: "marker",
        d: d3
            .symbol()
            .type(look.shape.type)
            .size(area * look.shape.size)()
            .replace(/(\.\d\d)\d+/g, "$1"),
        transform: `translate(${x.toFixed(1)},${y.toFixed(1)}) rotate(${look.shape.turn})`,
        fill,
        stroke: look.colour,
        "stroke-width": 1.5,
    });
}

/**
 * @param {d3.Selection} parent
 * @param {Look} look
 * @param {string} path
 * @param {number} width
 */
function drawLine(parent, look, path, width) {
    return shape(parent, "path", {
        d: path.replace(/(\.\d)\d+/g, "$1"),
        fill: "none",
        stroke: look.colour,
        "stroke-width": width,
        "stroke-dasharray": look.dash,
        "stroke-linejoin": "round",
    });
}

/**
 * Moves sorted positions apart as little as possible, keeping them between top and bottom.
 * @param {number[]} wanted
 * @param {number} top
 * @param {number} bottom
 */
function spread(wanted, top, bottom) {
    /** @type {{start: number, count: number}[]} */
    const blocks = [];
    for (const position of wanted) {
        let block = { start: position, count: 1 };
        for (let last; (last = blocks[blocks.length - 1]); blocks.pop()) {
            const joined = block.start - last.count * LEGEND_LINE;
            if (joined >= last.start) break;
            const count = last.count + block.count;
            block = { start: (last.start * last.count + joined * block.count) / count, count };
        }
        blocks.push(block);
    }
    return blocks
        .flatMap(({ start, count }) => d3.range(count).map((i) => start + i * LEGEND_LINE))
        .map((y, i) => Math.max(y, top + i * LEGEND_LINE))
        .map((y, i) => Math.min(y, bottom - (wanted.length - 1 - i) * LEGEND_LINE));
}

/**
 * Names each series. Pointing at a name fades the others.
 * @param {Canvas} canvas
 * @param {Plot} plot
 * @param {Entry[]} entries
 */
function drawLegend(canvas, plot, entries) {
    const { theme } = canvas;
    /** @type {(entry: Entry, x: number, y: number) => void} */
    const name = (entry, x, y) => {
        const text = fitted(entry.label, LEGEND_ROOM);
        const key = entry.layer.append("g");
        const area = { x: x - 6, y: y - 7, width: widthOf(text) + 18, height: LEGEND_LINE };
        shape(key, "rect", { ...area, fill: "none", "pointer-events": "all" });
        drawMarker(key, entry.look, [x, y], entry.look.colour, 34);
        label(key, text, x + 10, y, theme.ink);
        /** @param {number | null} opacity */
        const fade = (opacity) =>
            entries.forEach((other) => other !== entry && other.layer.attr("opacity", opacity));
        key.on("mouseenter", () => fade(0.12)).on("mouseleave", () => fade(null));
    };

    if (plot.beside) {
        /** @param {Entry} entry */
        const height = (entry) => entry.end?.[1] ?? plot.top;
        const sorted = [...entries].reverse().sort((a, b) => height(a) - height(b));
        spread(sorted.map(height), plot.top, plot.bottom).forEach((y, i) => {
            const { end, look, layer } = sorted[i];
            // A leader from the middle of the plot would look like data.
            if (end && end[0] > (plot.left + 2 * plot.right) / 3) {
                const leader = `M${Math.min(end[0] + 8, plot.right)},${end[1]}H${plot.right}L${plot.right + 15},${y}`;
                drawLine(layer, { ...look, dash: "1 2" }, leader, 0.8);
            }
            name(sorted[i], plot.right + 22, y);
        });
        return;
    }
    let x = Infinity;
    for (const entry of entries) {
        const width = Math.min(LEGEND_ROOM, widthOf(entry.label)) + 38;
        if (x + width > canvas.width) [x, canvas.top] = [PAD, canvas.top + 18];
        drawLine(entry.layer, entry.look, `M${x},${canvas.top - 4}h18`, 1.5);
        name(entry, x + 14, canvas.top - 4);
        x += width;
    }
}
