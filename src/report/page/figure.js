// What every chart shares: its title and emulation label, text that fits, drawing for the window
// or for print, and saving.
"use strict";

/**
 * @typedef {object} Canvas
 * @property {d3.Selection} svg
 * @property {Theme} theme
 * @property {number} width
 * @property {number} top where the next part starts; each part moves it on
 * @property {Target[]} targets the places that have a tooltip
 *
 * @typedef {object} Target a point, or with width and height a rectangle
 * @property {number} x
 * @property {number} y
 * @property {number} [width]
 * @property {number} [height]
 * @property {() => string[]} tip
 * @property {() => void} [click]
 * @property {boolean} [minor] the arrow keys pass over it, unless Shift is held
 * @property {boolean} [start] the keyboard starts here
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {string} subtitle
 * @property {string} note how to read it, for a saved copy, which has no page around it
 * @property {Group[]} [groups] those that it shows
 * @property {() => void} [back] what Escape does
 * @property {(canvas: Canvas) => void} draw
 */

/** Fonts of equal widths, so that a saved chart fits in another program too. */
const FONT = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const PAD = 16;
const SAVED_WIDTH = 880;
const PRINTED_WIDTH = 760;
const CAVEAT = report.emulated ? "Emulated: not a measure of speed" : report.caveat;

const ruler = /** @type {CanvasRenderingContext2D} */ (
    document.createElement("canvas").getContext("2d")
);

/** @param {string} text */
function widthOf(text, size = 12) {
    ruler.font = `12px ${FONT}`;
    return (ruler.measureText(text).width * size) / 12;
}

/**
 * By default it cuts out the middle, since the names of kernels often differ only at their ends.
 * @param {string} text
 * @param {number} room
 * @param {number} front the share of what is kept that comes from the start
 */
function fitted(text, room, size = 12, front = 0.5) {
    const width = widthOf(text, size);
    if (width <= room) return text;
    const letters = [...text];
    for (let keep = Math.floor((letters.length * room) / width); keep > 2; keep--) {
        const head = Math.ceil(keep * front);
        const short = [
            ...letters.slice(0, head),
            "…",
            ...letters.slice(letters.length - keep + head),
        ].join("");
        if (widthOf(short, size) <= room) return short;
    }
    return "";
}

/**
 * @param {d3.Selection} parent
 * @param {string} tag
 * @param {Record<string, string | number | null>} attributes
 */
function shape(parent, tag, attributes) {
    const element = parent.append(tag);
    for (const [name, value] of Object.entries(attributes))
        element.attr(name, typeof value === "number" ? Math.round(value * 100) / 100 : value);
    return element;
}

/**
 * @param {d3.Selection} parent
 * @param {string} text
 * @param {number} x
 * @param {number} y the middle of the line
 * @param {string} fill
 * @param {Record<string, string | number | null>} more
 */
function label(parent, text, x, y, fill, more = {}) {
    return shape(parent, "text", { x, y, dy: "0.35em", fill, ...more }).text(text);
}

/**
 * @param {Canvas} canvas
 * @param {string} text
 * @param {{size: number, fill: string, bold?: boolean, room?: number}} style
 */
function paragraph(canvas, text, { size, fill, bold, room = canvas.width - 2 * PAD }) {
    const measured = bold ? size * 1.08 : size;
    /** @type {string[]} */
    const lines = [];
    for (const word of text.split(" ").filter(Boolean)) {
        const longer = `${lines[lines.length - 1]} ${word}`;
        if (lines.length && widthOf(longer, measured) <= room) lines[lines.length - 1] = longer;
        else lines.push(fitted(word, room, measured));
    }
    for (const line of lines) {
        const font = { "font-size": size, "font-weight": bold ? "bold" : null };
        label(canvas.svg, line, PAD, canvas.top + size * 0.7, fill, font);
        canvas.top += size * 1.4;
    }
}

/**
 * @param {Chart} chart
 * @param {number} width
 * @param {Theme} theme
 * @param {boolean} alone whether it is drawn to be saved
 * @returns {Canvas}
 */
function drawChart(chart, width, theme, alone) {
    const svg = d3.create("svg").attr("font-family", FONT).attr("font-size", 12);
    svg.attr("role", "img").attr("aria-label", `${chart.title}. ${chart.subtitle}`);
    const paper = shape(svg, "rect", { width, fill: theme.paper });
    /** @type {Canvas} */
    const canvas = { svg, theme, width, top: 12, targets: [] };

    const room = width - 2 * PAD - (alone ? 0 : 92); // the buttons' corner
    paragraph(canvas, chart.title, { size: 14, fill: theme.ink, bold: true, room });
    paragraph(canvas, chart.subtitle, { size: 12, fill: theme.muted });
    if (CAVEAT && widthOf(CAVEAT, 11) + 14 > width - 2 * PAD) {
        paragraph(canvas, CAVEAT, { size: 11, fill: theme.caution });
    } else if (CAVEAT) {
        const box = { x: PAD, y: canvas.top + 3, width: widthOf(CAVEAT, 11) + 14, height: 18 };
        shape(svg, "rect", { ...box, rx: 4, fill: theme.cautionPaper });
        label(svg, CAVEAT, PAD + 7, box.y + 9, theme.caution, { "font-size": 11 });
        canvas.top += 22;
    }
    canvas.top += 8;
    chart.draw(canvas);
    if (alone) {
        canvas.top += 6;
        const note = [chart.note, report.note, "Drawn by pgboot."].join(" ");
        paragraph(canvas, note, { size: 11, fill: theme.muted });
    }

    const height = Math.ceil(canvas.top + 10);
    paper.attr("height", height);
    svg.attr("width", width).attr("height", height).attr("viewBox", `0 0 ${width} ${height}`);
    return canvas;
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
function download(blob, name) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

/**
 * A saved chart is light and of one width, whatever the window: it is meant for an e-mail.
 * @param {Chart} chart
 * @param {string} format
 */
async function saveChart(chart, format) {
    const svg = drawChart(chart, SAVED_WIDTH, LIGHT, true).svg.node();
    // XML has no way to write these characters.
    const text = new XMLSerializer()
        .serializeToString(svg)
        .replace(/[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
    const words = `${chart.title} ${chart.subtitle}`.toLowerCase().match(/[a-z0-9]+(\.[0-9]+)*/g);
    const name = `${words?.join("-").slice(0, 100)}.${format}`;
    if (format === "svg") return download(new Blob([text], { type: "image/svg+xml" }), name);

    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
    await image.decode();
    const bitmap = document.createElement("canvas");
    const zoom = Math.min(2, 16000 / Math.max(image.width, image.height)); // browsers' limit
    bitmap.width = image.width * zoom;
    bitmap.height = image.height * zoom;
    bitmap.getContext("2d")?.drawImage(image, 0, 0, bitmap.width, bitmap.height);
    bitmap.toBlob((blob) => blob && download(blob, name));
}

/** @type {WeakMap<Element, {chart: Chart, width?: number, theme?: Theme, canvas?: Canvas}>} */
const drawings = new WeakMap();
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/**
 * An empty figure, which drawFigures() fills once it is in the page and has a width.
 * @param {Chart} chart
 */
function figure(chart) {
    const holder = make("div.drawing");
    drawings.set(holder, { chart });
    followKeyboard(holder);
    const buttons = ["svg", "png"].map((format) => {
        const element = button(format.toUpperCase(), () =>
            saveChart(drawings.get(holder)?.chart ?? chart, format),
        );
        element.title = `Save this chart as ${format.toUpperCase()}`;
        return element;
    });
    return make("figure", holder, make("div.save", buttons));
}

/**
 * Draws another chart in a figure, which keeps the focus.
 * @param {HTMLElement} element
 * @param {Chart} chart
 */
function redraw(element, chart) {
    drawings.set(element.children[0], { chart });
    drawFigures();
}

/** Draws each figure that is new, or whose width or theme has changed. */
function drawFigures(forPrint = false) {
    const theme = prefersDark.matches && !forPrint ? DARK : LIGHT;
    const holders = [...document.querySelectorAll(".drawing")];
    const widths = holders.map((holder) => (forPrint ? PRINTED_WIDTH : holder.clientWidth));
    holders.forEach((holder, i) => {
        const drawing = drawings.get(holder);
        if (!drawing || (drawing.width === widths[i] && drawing.theme === theme)) return;
        const canvas = drawChart(drawing.chart, Math.max(widths[i], 280), theme, false);
        Object.assign(drawing, { width: widths[i], theme, canvas });
        followPointer(canvas);
        holder.setAttribute("aria-label", `${drawing.chart.title}. ${HOW_TO_MOVE}`);
        holder.replaceChildren(canvas.svg.node());
    });
    hideTip();
}

/**
 * Charts in one column, or in two where they are narrow enough.
 * @param {Chart[]} charts
 * @param {number} first how many are shown at first
 * @param {boolean} narrow
 */
function gallery(charts, first, narrow) {
    const grid = make(narrow && charts.length > 1 ? "div.gallery.pairs" : "div.gallery");
    return make("div", grid, paged(grid, charts, first, "charts", figure));
}
