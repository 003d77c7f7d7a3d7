// The labels of a chart's steps: the changes between neighbours on the compared axis.
"use strict";

/**
 * @typedef {{side: number, change: number, from: number[], to: number[], look: Look}} Step
 * @typedef {{x: number, y: number, halfWidth: number, halfHeight: number}} Box x and y: its middle
 */

/** More labels than this would bury a chart. */
const MAX_STEP_LABELS = 40;

/**
 * By ratio, so that a half counts as much as a double.
 * @param {{change: number}} step
 */
function sizeOf({ change }) {
    return Math.abs(Math.log1p(change));
}

/**
 * For each side, the size of the largest step that begins or ends there.
 * @param {Group[]} groups
 */
function stepWeights(groups) {
    /** @type {Map<number, number>} */
    const weights = new Map();
    for (const { at, step } of groups) {
        if (!step) continue;
        for (const side of [at[BY], report.groups[step.from].at[BY]])
            weights.set(side, Math.max(weights.get(side) ?? 0, sizeOf(step)));
    }
    return weights;
}

/**
 * What a label must not cover of a point: its markers, and the dots of its runs.
 * @param {Point} point
 * @param {number} x
 * @param {d3.Scale<number>} y
 * @param {number} room the width of the dots' columns
 * @returns {Box[]}
 */
function marksOf({ levels, runs }, x, y, room) {
    const marks = levels.map(({ value }) => ({ x, y: y(value), halfWidth: 6, halfHeight: 6 }));
    const heights = runs.flat().map(y);
    const [top, bottom] = [d3.min(heights) ?? 0, d3.max(heights) ?? 0];
    const halfWidth = Math.min(room, 11 * (runs.length - 1)) / 2 + 2;
    const dots = { x, y: (top + bottom) / 2, halfWidth, halfHeight: (bottom - top) / 2 + 2 };
    return heights.length ? [...marks, dots] : marks;
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
    return (
        Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth &&
        Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight
    );
}

/** Moves from the middle of a step's line, the shortest first. */
const LABEL_MOVES = d3
    .range(25 * 25)
    .map((i) => [8 * ((i % 25) - 12), 8 * (Math.floor(i / 25) - 12)])
    .sort((a, b) => Math.hypot(...a) - Math.hypot(...b));

/**
 * The steps in the order in which they get a place, each with how far its label may move. Of
 * several lines that rise, or fall, at the same side, only the longest is labelled from afar.
 * @param {Step[]} steps
 */
function byNeed(steps) {
    /** @param {Step} step */
    const length = ({ from, to }) => Math.abs(to[1] - from[1]);
    const longest = [...steps].sort((a, b) => length(b) - length(a));
    const alike = d3.group(longest, ({ side, change }) => `${side} ${change > 0}`);
    const first = new Set([...alike.values()].map(([step]) => step));
    return steps
        .map((step) => ({ step, reach: first.has(step) ? 140 : 26 }))
        .sort((a, b) => b.reach - a.reach || sizeOf(b.step) - sizeOf(a.step))
        .slice(0, MAX_STEP_LABELS);
}

/**
 * Writes each change at the nearest free place, with a leader to its line.
 * @param {Canvas} canvas
 * @param {Plot} plot
 * @param {Step[]} steps
 * @param {Box[]} marks
 */
function drawSteps({ svg, theme }, plot, steps, marks) {
    const leaders = svg.append("g");
    const taken = [...marks];
    for (const { step, reach } of byNeed(steps)) {
        const text = percent(step.change);
        const size = { halfWidth: widthOf(text, 11) / 2 + 6, halfHeight: 9 };
        const [x, y] = step.from.map((start, k) => (start + step.to[k]) / 2);
        const near = taken.filter((box) => overlap(box, { x, y, halfWidth: 160, halfHeight: 110 }));
        const spot = LABEL_MOVES.map(([dx, dy]) => ({ x: x + dx, y: y + dy, ...size })).find(
            (box) =>
                Math.hypot(box.x - x, box.y - y) <= reach &&
                box.x - box.halfWidth >= plot.left &&
                box.x + box.halfWidth <= plot.right &&
                box.y >= plot.top - 4 &&
                box.y + box.halfHeight <= plot.bottom &&
                !near.some((other) => overlap(box, other)),
        );
        if (!spot) continue;
        taken.push(spot);
        drawLine(leaders, { ...step.look, dash: "1 2" }, `M${x},${y}L${spot.x},${spot.y}`, 1);
        const half = size.halfWidth - 1;
        const box = { x: spot.x - half, y: spot.y - 8, width: 2 * half, height: 16, rx: 8 };
        shape(svg, "rect", { ...box, class: "step", fill: theme.paper, stroke: step.look.colour });
        const font = { "text-anchor": "middle", "font-size": 11, "font-weight": "bold" };
        label(svg, text, spot.x, spot.y, theme.ink, font);
    }
}
