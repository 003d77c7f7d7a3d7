// Charts of values along an axis: the metric with its intervals and runs, and latency percentiles.
"use strict";

/**
 * @typedef {{group: Group, levels: Level[], runs: number[][]}} Point
 * @typedef {{label: string, index: number, of: number, points: Point[]}} Series
 * @typedef {{axis: number, unit: string, log?: boolean, steps?: boolean, series: Series[]}} Points
 */

/**
 * Positions an axis's values: client counts to scale, and anything else evenly.
 * @param {Plot} plot
 * @param {number} axis
 * @param {number[]} used the indexes of the values that occur, in order
 */
function placeValues(plot, axis, used) {
    const { name, values } = report.axes[axis];
    const sizes = used.map((index) => Number(values[index]));
    const numeric =
        axis === CLIENTS && used.length > 2 && sizes.every((size, i) => size > (sizes[i - 1] ?? 0));
    const keys = numeric ? sizes : d3.range(used.length);
    const log = numeric && sizes[sizes.length - 1] / sizes[0] > 12;
    const margin = numeric ? 20 : (plot.right - plot.left) / Math.max(7, 2 * used.length);
    const scale = (log ? d3.scaleLog() : d3.scaleLinear())
        .domain([keys[0], keys[keys.length - 1]])
        .range([plot.left + margin, plot.right - margin]);
    const xs = keys.map((key) => scale(key));
    return {
        x: new Map(used.map((index, i) => [index, xs[i]])),
        gap: d3.min(xs.slice(1).map((x, i) => x - xs[i])) ?? 200,
        ticks: used.map((index, i) => ({ x: xs[i], text: values[index] })),
        title: log ? `${name} (log scale)` : name,
        numeric,
    };
}

/**
 * @param {Point} point
 * @param {string} unit
 */
function pointTip({ group, levels }, unit) {
    const lines = levels.map(({ value, low, high, n }) => {
        const interval =
            low === null || high === null ? "" : `, 95%: ${amount(low)} to ${amount(high)}`;
        return `${amount(value)} ${unit} (n = ${n}${interval})`;
    });
    return [
        describe(group, [BY, ...CELL_AXES]),
        ...(levels.length > 1 ? ["Two clusters:"] : []),
        ...lines,
    ];
}

/**
 * Every run as a dot, with a column for each boot. They are one path, and dots that would cover
 * each other are drawn once, so a hundred thousand cost little.
 * @param {Canvas} canvas
 * @param {Entry} entry
 * @param {Point} point
 * @param {{x: number, y: d3.Scale<number>, room: number}} place
 */
function drawRuns(canvas, entry, { group, runs }, { x, y, room }) {
    const width = Math.min(room, 11 * (runs.length - 1));
    const dots = new Set();
    runs.forEach((values, boot) => {
        const column = x + (runs.length > 1 ? width * (boot / (runs.length - 1) - 0.5) : 0);
        for (const value of values) {
            const dot = `M${Math.round(column * 2) / 2},${Math.round(y(value) * 2) / 2}`;
            if (dots.has(dot)) continue;
            dots.add(dot);
            const tip = () => [
                describe(group, [BY, ...CELL_AXES]),
                `One run: ${amount(value)} ${report.unit}`,
            ];
            // Dots next to the marker use the marker's tooltip.
            if (Math.abs(column - x) > 6)
                canvas.targets.push({ x: column, y: y(value), tip, minor: true });
        }
    });
    const r = dots.size > 60 || room < 8 ? 1.3 : room < 20 ? 1.7 : 2.2;
    const circle = `m-${r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 -${2 * r},0`;
    const d = [...dots].map((dot) => dot + circle).join("");
    shape(entry.layer, "path", { class: "runs", d, fill: entry.look.colour, opacity: 0.75 });
}

/**
 * @param {Entry} entry
 * @param {Level} level
 * @param {number} x
 * @param {d3.Scale<number>} y
 */
function drawInterval({ layer, look }, { low, high }, x, y) {
    if (low === null || high === null) return;
    // An end beyond the axis gets an arrowhead instead of a bar.
    const [floor, ceiling] = y.domain();
    const bottom = low < floor ? `M${x - 3},${y(low) - 5}l3,5l3,-5` : `M${x - 4},${y(low)}h8`;
    const top = high > ceiling ? `M${x - 3},${y(high) + 5}l3,-5l3,5` : `M${x - 4},${y(high)}h8`;
    const path = `M${x},${y(low)}V${y(high)}${bottom}${top}`;
    drawLine(layer, { ...look, dash: null }, path, 1.3).attr("class", "interval");
}

/**
 * The range that the axis must cover. The interval of two boots can be many times the value, so
 * intervals widen the range by at most 20%.
 * @param {Point[]} points
 */
function extentOf(points) {
    const levels = points.flatMap((point) => point.levels);
    const values = [
        ...levels.map((level) => level.value),
        ...points.flatMap((point) => point.runs.flat()),
    ];
    const [low, high] = [d3.min(values) ?? 0, d3.max(values) ?? 1];
    return {
        low: Math.max(
            low * 0.8,
            d3.min(levels.map((level) => Math.min(level.low ?? low, low))) ?? low,
        ),
        high: Math.min(
            high * 1.2,
            d3.max(levels.map((level) => Math.max(level.high ?? high, high))) ?? high,
        ),
    };
}

/**
 * Whether the markers or intervals of different series would cover each other in many places.
 * @param {Point[]} points
 * @param {number} axis
 * @param {d3.Scale<number>} y
 */
function isCrowded(points, axis, y) {
    const columns = [...d3.group(points, (point) => point.group.at[axis]).values()];
    const crowded = columns.filter((column) => {
        const spans = column
            .flatMap((point) => point.levels)
            .map(({ value, low, high }) => [y(high ?? value), y(low ?? value)])
            .sort(([a], [b]) => a - b);
        return spans.some(([top], i) => i > 0 && top - spans[i - 1][1] < 6);
    });
    return crowded.length > columns.length / 4;
}

/**
 * Draws one series, and returns the changes to write beside its line.
 * @param {Canvas} canvas
 * @param {Entry} entry
 * @param {Point[]} points
 * @param {{xs: number[], y: d3.Scale<number>, room: number, fine: boolean, unit: string}} place
 * @returns {Step[]}
 */
function drawSeries(canvas, entry, points, { xs, y, room, fine, unit }) {
    const { layer, look } = entry;
    const spots = points.map((point, i) => point.levels.map((level) => [xs[i], y(level.value)]));
    // The line forks to reach two clusters: it never passes through their mean.
    const path = spots
        .slice(1)
        .flatMap((to, i) =>
            d3
                .range(Math.max(to.length, spots[i].length))
                .map((k) => d3.line()([spots[i][k] ?? spots[i][0], to[k] ?? to[0]])),
        );
    drawLine(layer, look, path.join(""), fine ? 1.1 : 1.6);
    points.forEach((point, i) => {
        point.levels.forEach((level, k) => {
            drawInterval(entry, level, xs[i], y);
            drawMarker(
                layer,
                look,
                spots[i][k],
                point.runs.length ? canvas.theme.paper : look.colour,
                fine ? 24 : 50,
            );
            canvas.targets.push({ x: xs[i], y: spots[i][k][1], tip: () => pointTip(point, unit) });
        });
        if (point.runs.length) drawRuns(canvas, entry, point, { x: xs[i], y, room });
    });
    entry.end = spots[spots.length - 1].slice(-1)[0];
    return points
        .slice(1)
        .flatMap(({ group: { step, at } }, i) =>
            step &&
            report.groups[step.from] === points[i].group &&
            spots[i].length + spots[i + 1].length === 2
                ? {
                      side: at[BY],
                      change: step.change,
                      from: spots[i][0],
                      to: spots[i + 1][0],
                      look,
                  }
                : [],
        );
}

/**
 * @param {Canvas} canvas
 * @param {Points} chart
 */
function drawPoints(canvas, { axis, unit, log, steps: labelled, series }) {
    const all = series.flatMap((one) => one.points);
    const names = series.map((one) => one.label).filter(Boolean);
    const plot = startPlot(canvas, {
        unit: log ? `${unit} (log scale)` : unit,
        log,
        names,
        ...extentOf(all),
    });
    const used = [...new Set(all.map((point) => point.group.at[axis]))].sort((a, b) => a - b);
    const { x, gap, title, ticks, numeric } = placeValues(plot, axis, used);
    const weights = axis === BY ? stepWeights(all.map((point) => point.group)) : new Map();
    const weighted = ticks.map((tick, i) => ({ ...tick, weight: weights.get(used[i]) }));
    drawBottomAxis(canvas, title, weighted, numeric && !weights.size);

    const space = Math.min(
        numeric ? 11 : 18,
        Math.min(gap * 0.55, numeric ? 36 : 72) / series.length,
    );
    const dodge =
        space >= 5 && all.some((point) => point.runs.length) && isCrowded(all, axis, plot.y);
    const room = dodge
        ? space * 0.9
        : Math.min(gap * 0.5, series.length > 8 ? 10 : numeric ? 28 : 60);
    const fine = gap < 22 || series.length > 8;
    /** @type {Entry[]} */
    const entries = [];
    /** @type {Box[]} */
    const marks = [];
    const steps = series.flatMap(({ label: name, index, of, points }, order) => {
        entries.push({
            label: name,
            look: lookOf(canvas.theme, index, of),
            layer: canvas.svg.append("g"),
        });
        const offset = dodge ? space * (order - (series.length - 1) / 2) : 0;
        const xs = points.map((point) => (x.get(point.group.at[axis]) ?? 0) + offset);
        marks.push(...points.flatMap((point, i) => marksOf(point, xs[i], plot.y, room)));
        return drawSeries(canvas, entries[order], points, { xs, y: plot.y, room, fine, unit });
    });
    if (labelled) drawSteps(canvas, plot, steps, marks);
    if (names.length) drawLegend(canvas, plot, entries);
}

/**
 * Moves the panels that have only one value on the axis, and so compare nothing, to the end.
 * @param {Group[][]} panels
 * @param {number} axis
 */
function loneLast(panels, axis) {
    /** @param {Group[]} panel */
    const lone = (panel) => panel.every((group) => group.at[axis] === panel[0].at[axis]);
    return [...panels.filter((panel) => !lone(panel)), ...panels.filter(lone)];
}

function howToReadPoints() {
    if (SINGLE_VALUES) return "Each marker is a single value, so there are no intervals.";
    const clusters = report.groups.some((group) => group.levels.length > 1);
    return (
        `Markers are geometric means over ${SAMPLE}s, with 95% intervals. ` +
        "Each dot is a run." +
        (clusters ? " Where results fall into two clusters, each has its own marker." : "")
    );
}

/**
 * The metric along one axis, with a line for each value of another and a chart for all the rest.
 * @param {Group[]} groups
 * @param {number} axis
 * @param {number | undefined} lines
 * @returns {Chart[]}
 */
function metricCharts(groups, axis, lines) {
    const rest = [BY, ...CELL_AXES].filter((other) => other !== axis && other !== lines);
    const note = howToReadPoints();
    return loneLast(split(groups, rest), axis).map((panel) => {
        const series = split(panel, lines === undefined ? [] : [lines]).map((line) => ({
            label:
                lines === undefined
                    ? ""
                    : lines === BY
                      ? valueOf(line[0], BY)
                      : describe(line[0], [lines]),
            index: lines === undefined ? 0 : line[0].at[lines],
            of: lines === undefined ? 1 : report.axes[lines].values.length,
            points: split(line, [axis]).map(([group]) => ({
                group,
                levels: group.levels,
                runs: group.runs.flat().length > 1 ? group.runs : [],
            })),
        }));
        return {
            title: `${report.quantity} by ${report.axes[axis].name}`,
            subtitle: describe(panel[0], rest),
            note,
            groups: panel,
            draw: (canvas) =>
                drawPoints(canvas, { axis, unit: report.unit, steps: axis === BY, series }),
        };
    });
}

function howToReadLatency() {
    return `Each percentile is taken within a run; markers are their geometric means over ${SAMPLE}s, with 95% intervals.`;
}

/**
 * @param {Group[]} groups
 * @returns {Chart[]}
 */
function latencyCharts(groups) {
    const timed = groups.filter((group) => group.latency);
    return loneLast(split(timed, CELL_AXES), BY).map((cell) => {
        const series = report.percentiles.map((name, index) => ({
            label: name,
            index,
            of: report.percentiles.length,
            points: split(cell, [BY])
                .map(([group]) => ({
                    group,
                    levels: group.latency?.find((one) => one.percentile === index)?.levels ?? [],
                    runs: [],
                }))
                .filter((point) => point.levels.length),
        }));
        const chart = {
            axis: BY,
            unit: "ms",
            log: true,
            series: series.filter((one) => one.points.length),
        };
        return {
            title: `Latency by ${report.axes[BY].name}`,
            subtitle: describe(cell[0], CELL_AXES),
            note: howToReadLatency(),
            draw: (canvas) => drawPoints(canvas, chart),
        };
    });
}
