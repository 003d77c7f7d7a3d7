// Flame graphs of one profile, plain or coloured by its difference from another.
"use strict";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {Frame[]} callees
 * @property {number} own samples that ended here
 * @property {number} samples with those of its callees
 * @property {number} before the same in the profile that it is compared with
 *
 * @typedef {object} Flame
 * @property {Group} group
 * @property {Group | undefined} against
 * @property {d3.Node<Frame>} root
 * @property {d3.Node<Frame>} focus the frame that fills the width
 * @property {string} search
 */

const FRAME_HEIGHT = 17;
const HOW_TO_ZOOM = " Click one, or use the arrow keys and Enter, to zoom in. Escape zooms out.";
const NO_STACKS = "One of the two has no call stacks, so the changes mean nothing.";
const HOW_TO_READ_FLAMES =
    "A function's width is its share of the samples. It is drawn on top of its caller.";

/**
 * @param {Group} group
 * @param {Group | undefined} against
 */
function flameTree(group, against) {
    /** @type {Map<number, Frame>} */
    const frames = new Map();
    /** @type {(index: number) => Frame} */
    const frameAt = (index) => {
        const [caller, name] = report.frames[index];
        let frame = frames.get(index);
        if (!frame) {
            frame = { name: report.functions[name], callees: [], own: 0, samples: 0, before: 0 };
            frames.set(index, frame);
            if (index) frameAt(caller).callees.push(frame);
        }
        return frame;
    };
    /** @type {(index: number) => number[]} */
    const stackOf = (index) => (index ? [index, ...stackOf(report.frames[index][0])] : [0]);

    for (const [index, samples] of group.profile ?? []) {
        frameAt(index).own += samples;
        for (const each of stackOf(index)) frameAt(each).samples += samples;
    }
    for (const [index, samples] of against?.profile ?? [])
        for (const each of stackOf(index)) if (frames.has(each)) frameAt(each).before += samples;
    const tree = d3.hierarchy(frameAt(0), (frame) =>
        frame.callees.sort((a, b) => (a.name < b.name ? -1 : 1)),
    );
    return d3.partition()(tree.sum((frame) => frame.own));
}

/**
 * A frame's share of all samples, and in a differential graph how far that has moved.
 * @param {Flame} flame
 * @param {Frame} frame
 */
function sharesOf({ root }, frame) {
    const now = frame.samples / root.data.samples;
    const before = frame.before / (root.data.before || 1);
    return { now, before, moved: now - before };
}

/**
 * @param {Flame} flame
 * @param {Frame} frame
 */
function frameTip(flame, frame) {
    const { now, before, moved } = sharesOf(flame, frame);
    const share = d3.format(".2%");
    const lines = [
        frame.name,
        `${share(now)}: ${counted(frame.samples, "sample")}, ${whole(frame.own)} in itself`,
    ];
    if (flame.against)
        lines.push(
            `${share(before)} on ${valueOf(flame.against, BY)}: ${signed(100 * moved, 2)} points`,
        );
    return lines;
}

/**
 * @param {Theme} theme
 * @param {d3.Node<Frame>} node
 */
function originColour({ flame, paper }, node) {
    const path = node.ancestors().reverse();
    const program = path[1]?.data.name;
    if (!program) return flame.neutral;
    const inKernel = program === "kernel" || node.data.name.endsWith("_[k]");
    const colour = inKernel
        ? flame.kernel
        : program.startsWith("postgres")
          ? flame.postgres
          : flame.other;
    // Neighbours differ a little, and a function keeps its shade from graph to graph.
    const hash = [...node.data.name].reduce(
        (sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 101,
        7,
    );
    return d3.interpolateRgb(colour, paper)(hash / 400);
}

/**
 * @param {Canvas} canvas
 * @param {string[][]} keys each a colour and its meaning
 */
function drawKeys(canvas, keys) {
    let x = Infinity;
    for (const [fill, text] of keys) {
        const width = widthOf(text, 11) + 30;
        if (x + width > canvas.width) [x, canvas.top] = [PAD, canvas.top + 18];
        shape(canvas.svg, "rect", { x, y: canvas.top - 10, width: 12, height: 12, rx: 2, fill });
        label(canvas.svg, text, x + 17, canvas.top - 4, canvas.theme.muted, { "font-size": 11 });
        x += width;
    }
}

/**
 * @param {Theme} theme
 * @param {Flame} flame
 * @param {number} maxMove the largest change of a share
 */
function flameKeys(theme, flame, maxMove) {
    const points = `up to ${(100 * maxMove).toFixed(1)} points`;
    const keys = flame.against
        ? [
              [theme.heat.more, `+ a larger share, by ${points}`],
              [theme.heat.less, "− a smaller share"],
          ]
        : [
              [theme.flame.kernel, "kernel"],
              [theme.flame.postgres, "PostgreSQL"],
              [theme.flame.other, "other programs"],
          ];
    if (!flame.search) return keys;
    /** @type {(node: d3.Node<Frame>) => number} */
    const matched = (node) =>
        isMatch(flame, node)
            ? node.data.samples
            : (node.children ?? []).reduce((sum, child) => sum + matched(child), 0);
    const share = d3.format(".1%")(matched(flame.root) / flame.root.data.samples);
    return [...keys, [theme.heat.match, `outlined: “${flame.search}”, in ${share} of the samples`]];
}

/**
 * @param {Flame} flame
 * @param {d3.Node<Frame>} node
 */
function isMatch({ search }, node) {
    return (
        search !== "" &&
        node.depth > 0 &&
        node.data.name.toLowerCase().includes(search.toLowerCase())
    );
}

/**
 * @param {Canvas} canvas
 * @param {Flame} flame
 * @param {(node: d3.Node<Frame>) => void} zoom
 */
function drawFlame(canvas, flame, zoom) {
    const { svg, theme } = canvas;
    const { focus } = flame;
    const x = d3
        .scaleLinear()
        .domain([focus.x0, focus.x1])
        .range([PAD, canvas.width - PAD])
        .clamp(true);
    const callers = focus.ancestors().slice(1);
    // Row by row from the root, which is the order in which the arrow keys take them.
    const nodes = [
        ...callers,
        ...focus.descendants().filter((node) => x(node.x1) - x(node.x0) >= 1),
    ].sort((a, b) => a.depth - b.depth || a.x0 - b.x0);
    const depth = d3.max(nodes.map((node) => node.depth)) ?? 0;
    // At least a point, so that noise between equal profiles stays pale.
    const maxMove = Math.max(
        0.01,
        d3.max(nodes.map((node) => Math.abs(sharesOf(flame, node.data).moved))) ?? 0,
    );

    for (const node of nodes) {
        const { moved } = sharesOf(flame, node.data);
        const heat = d3.interpolateRgb(
            theme.flame.neutral,
            moved > 0 ? theme.heat.more : theme.heat.less,
        );
        const fill = flame.against
            ? heat(Math.sqrt(Math.abs(moved) / maxMove))
            : originColour(theme, node);
        const y = canvas.top + (depth - node.depth) * FRAME_HEIGHT;
        const box = { x: x(node.x0), y, width: x(node.x1) - x(node.x0), height: FRAME_HEIGHT };
        const match = isMatch(flame, node);
        shape(svg, "rect", {
            ...box,
            class: "frame",
            width: box.width - 0.6,
            height: FRAME_HEIGHT - 1,
            rx: 2,
            fill: match ? theme.heat.match : fill,
            stroke: match ? theme.ink : null,
            opacity: callers.includes(node) ? 0.5 : null,
        });
        canvas.targets.push({
            ...box,
            tip: () => frameTip(flame, node.data),
            click: () => zoom(node),
            start: node === focus,
        });
        if (box.width < 28) continue;
        const change =
            flame.against && Math.abs(moved) >= 0.001 ? `${signed(100 * moved, 1)} ` : "";
        const name = fitted(node.data.name, box.width - 8 - widthOf(change, 11), 11, 1);
        const text = widthOf(change, 11) < box.width - 2 ? change + name : "";
        label(svg, text, box.x + 4, y + 8, theme.ink, { "font-size": 11 });
    }
    canvas.top += (depth + 1) * FRAME_HEIGHT;
    drawKeys(canvas, flameKeys(theme, flame, maxMove));
}

/**
 * @param {Flame} flame
 * @param {(node: d3.Node<Frame>) => void} zoom
 * @returns {Chart}
 */
function flameChart(flame, zoom) {
    const { group, against, root, focus } = flame;
    const zoomed = focus !== root && `zoomed to ${focus.data.name}`;
    return {
        title: `Profile of ${describe(group, [BY])}${against ? ` against ${valueOf(against, BY)}` : ""}`,
        subtitle: [describe(group, CELL_AXES), counted(root.data.samples, "sample"), zoomed]
            .filter(Boolean)
            .join("; "),
        note:
            HOW_TO_READ_FLAMES +
            (against
                ? " The number before it is the change of that share, in percentage points."
                : ""),
        back: zoomed ? () => zoom(root) : undefined,
        draw: (canvas) => drawFlame(canvas, flame, zoom),
    };
}

/**
 * Candidate and baseline of each comparison among these groups, the largest change first.
 * @param {Group[]} groups
 */
function profiledComparisons(groups) {
    const known = new Set(groups);
    return [...report.comparisons]
        .sort((a, b) => Math.abs(b.change) - Math.abs(a.change))
        .map((one) => sidesOf(one).reverse())
        .filter((pair) => pair.every((side) => known.has(side)));
}

/**
 * Whether a profile has only programs and their functions, as that of a kernel before 2.6.31.
 * @param {Group} group
 */
function isFlat({ profile = [] }) {
    return profile.every(([index]) => report.frames[report.frames[index][0]][0] === 0);
}

/**
 * The frame at the end of a path of functions, or the last on the way that this profile has.
 * @param {d3.Node<Frame>} node
 * @param {string[]} path
 * @returns {d3.Node<Frame>}
 */
function frameAlong(node, [name, ...rest]) {
    const next = node.children?.find((child) => child.data.name === name);
    return next ? frameAlong(next, rest) : node;
}

/**
 * @param {Group} group
 * @param {Group | undefined} against
 */
function areUnlike(group, against) {
    return against !== undefined && isFlat(group) !== isFlat(against);
}

/**
 * Which of the sides is shown at first, and against which (or -1): those that the reader chose
 * last, or else those of the largest change.
 * @param {Group[]} sides
 */
function firstSides(sides) {
    const places = sides.map((side) => side.at[BY]);
    const chosen = view.flame.sides?.map((place) => places.indexOf(place));
    if (chosen && chosen[0] >= 0) return chosen;
    const largest = profiledComparisons(sides)[0]?.map((side) => sides.indexOf(side));
    const [shown, against] = largest ?? [sides.length - 1, sides.length > 1 ? 0 : -1];
    return [shown, areUnlike(sides[shown], sides[against]) ? -1 : against];
}

/**
 * The profiles of one configuration, with the controls that choose among them. The controls and the
 * figure are made once, so that they keep the focus.
 * @param {Group[]} sides
 */
function flameViewer(sides) {
    let [shown, against] = firstSides(sides);
    let root = flameTree(sides[shown], sides[against]);
    const names = sides.map((side) => valueOf(side, BY));
    const menus = [
        menu(report.axes[BY].name, names, 0, (i) => choose(i, i === against ? shown : against)),
        menu("against", ["nothing", ...names], 0, (i) => choose(shown, i - 1)),
    ];
    const swap = button("Swap", () => choose(against, shown));
    const reset = button("Zoom out", () => (zoom(root), search.focus()));
    const warning = make("p.warnings", NO_STACKS);
    const search = document.createElement("input");
    Object.assign(search, { type: "search", value: view.flame.search });
    search.oninput = () => ((view.flame.search = search.value), redraw(picture, update()));

    /** Sets the controls, and returns the chart. */
    function update() {
        const focus = frameAlong(root, view.flame.zoom);
        [shown, against + 1].forEach((selectedIndex, i) =>
            Object.assign(menus[i].children[0], { selectedIndex }),
        );
        swap.hidden = against < 0;
        reset.hidden = !view.flame.zoom.length;
        warning.hidden = !areUnlike(sides[shown], sides[against]);
        const pair = { group: sides[shown], against: sides[against] };
        return flameChart({ ...pair, root, focus, search: view.flame.search }, zoom);
    }
    /** @param {d3.Node<Frame>} node */
    function zoom(node) {
        const path = node.ancestors().reverse().slice(1);
        view.flame.zoom = path.map((each) => each.data.name);
        redraw(picture, update());
    }
    /** @param {number[]} pair */
    function choose(...pair) {
        [shown, against] = pair;
        view.flame.sides = pair.map((index) => sides[index]?.at[BY] ?? -1);
        root = flameTree(sides[shown], sides[against]);
        redraw(picture, update());
    }

    const picture = figure(update());
    const find = make("label", "find", search);
    const controls = make("div.controls", sides.length > 1 && menus, swap, find, reset);
    return make("div", controls, warning, make("div.gallery", picture));
}
