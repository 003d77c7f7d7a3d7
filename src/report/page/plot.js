// The parts of a chart with two axes: scales, grid, markers and the legend.
"use strict";

/**
 * @typedef {{label: string, look: Look, layer: d3.Selection, end?: number[]}} Entry
 *     a series in the legend; end is the point at which its line ends
 *
 * @typedef {{x: number, text: string, weight?: number}} Tick
 *     a value on the bottom axis; weight is the size of a step that begins or ends there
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
/** Of a slanted name on the bottom axis. */
const NAME_ROOM = 11;
const NAME_LENGTH = 220;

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
 * Where each name stands. Those with a weight come first, the heaviest first, and move aside for
 * each other; the others are left out if their place is taken.
 * @param {Tick[]} ticks
 * @param {(tick: Tick) => number} half the room that a name takes on either side
 * @param {number} width
 */
function placeNames(ticks, half, width) {
    const heaviest = ticks
        .filter((tick) => tick.weight)
        .sort((a, b) => (b.weight ?? 0) - (a.weight ?? 0))
        .slice(0, Math.floor((width - PAD) / NAME_ROOM))
        .sort((a, b) => a.x - b.x);
    const xs = heaviest.map((tick) => tick.x);
    const places = new Map(
        spread(xs, PAD / 2, width - PAD / 2, NAME_ROOM).map((x, i) => [heaviest[i], x]),
    );
    for (const tick of ticks.filter((one) => !places.has(one)))
        if ([...places].every(([other, x]) => Math.abs(tick.x - x) >= half(tick) + half(other)))
            places.set(tick, tick.x);
    return places;
}

/**
 * Names along the bottom: level if they fit, else slanted, and fewer if even that is too tight.
 * @param {Canvas} canvas
 * @param {string} title
 * @param {Tick[]} ticks
 * @param {boolean} numeric whether a reader can do without some of them
 */
function drawBottomAxis(canvas, title, ticks, numeric) {
    const { svg, theme, top } = canvas;
    const widest = d3.max(ticks.map((tick) => widthOf(tick.text))) ?? 0;
    const gap = d3.min(ticks.slice(1).map((tick, i) => tick.x - ticks[i].x)) ?? canvas.width / 2;
    const length = Math.min(widest, NAME_LENGTH);
    const upright =
        gap < 19 || ticks.some(({ x, text }) => Math.min(length, widthOf(text)) > x * Math.SQRT2);
    const slant = numeric || widest + 8 <= gap ? 0 : upright ? 90 : 45;
    /** @param {Tick} tick */
    const half = (tick) => (slant ? NAME_ROOM / 2 : widthOf(tick.text) / 2 + 2);
    const places = placeNames(ticks, half, canvas.width);
    for (const tick of ticks) {
        const [from, x] = [Math.round(tick.x) + 0.5, places.get(tick)];
        const end = x === undefined ? "" : `l${(x - tick.x).toFixed(1)},5`;
        shape(svg, "path", { d: `M${from},${top}v3${end}`, stroke: theme.rule, fill: "none" });
        if (x === undefined) continue;
        label(svg, fitted(tick.text, slant ? length : Infinity), 0, 0, theme.ink, {
            class: "tick",
            "text-anchor": slant ? "end" : "middle",
            "font-size": slant === 90 ? 11 : null,
            "font-weight": tick.weight && slant ? "bold" : null,
            transform: `translate(${x.toFixed(1)},${top + (slant ? 11 : 17)}) rotate(${-slant})`,
        });
    }
    canvas.top += slant ? 24 + length * Math.sin((slant * Math.PI) / 180) : 34;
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
 * @param {number} gap
 */
function spread(wanted, top, bottom, gap) {
    /** @type {{start: number, count: number}[]} */
    const blocks = [];
    for (const position of wanted) {
        let block = { start: position, count: 1 };
        for (let last; (last = blocks[blocks.length - 1]); blocks.pop()) {
            const joined = block.start - last.count * gap;
            if (joined >= last.start) break;
            const count = last.count + block.count;
            block = { start: (last.start * last.count + joined * block.count) / count, count };
        }
        blocks.push(block);
    }
    return blocks
        .flatMap(({ start, count }) => d3.range(count).map((i) => start + i * gap))
        .map((y, i) => Math.max(y, top + i * gap))
        .map((y, i) => Math.min(y, bottom - (wanted.length - 1 - i) * gap));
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
        spread(sorted.map(height), plot.top, plot.bottom, LEGEND_LINE).forEach((y, i) => {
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
