// The report's data, and the helpers for elements and numbers. Users' text reaches the page only
// as text nodes and attribute values, never as markup.
"use strict";

/** @type {ReportData} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** How many of a list are printed, unless more are shown. All findings are. */
const PRINTED_ITEMS = 500;
const PRINTED_CHARTS = 24;

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * @param {string} kind a tag, then any classes: "p.note"
 * @param {...(Child | Child[])} children
 * @returns {HTMLElement}
 */
function make(kind, ...children) {
    const [tag, ...classes] = kind.split(".");
    const element = document.createElement(tag);
    if (classes.length) element.className = classes.join(" ");
    for (const child of children.flat()) if (child) element.append(child);
    return element;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function button(label, action) {
    const element = make("button", label);
    element.addEventListener("click", action);
    return element;
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {number} chosen
 * @param {(index: number) => void} action
 */
function menu(label, choices, chosen, action) {
    const select = document.createElement("select");
    for (const choice of choices) select.append(make("option", choice));
    select.selectedIndex = chosen;
    select.addEventListener("change", () => action(select.selectedIndex));
    return make("label", label, select);
}

/**
 * For each line of paged(): adds the items that only print shows.
 * @type {WeakMap<Element, () => void>}
 */
const printRest = new WeakMap();

/**
 * Shows the first items, and a button that doubles their number. This is what keeps a page of
 * thousands of configurations fast.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {number} first
 * @param {string} noun
 * @param {(item: Item) => HTMLElement} render
 * @returns {HTMLElement} the line with the button, for the caller to place
 */
function paged(parent, items, first, noun, render) {
    /** @param {number} count */
    const tally = (count) => `${whole(count)} of ${whole(items.length)} ${noun} `;
    const count = make("span");
    const line = make("p.more.screen-only", count, button("Show more", showMore));
    let shown = 0;
    function grow() {
        const added = items.slice(shown, Math.max(first, 2 * shown)).map(render);
        for (const element of added) parent.append(element);
        shown += added.length;
        line.hidden = shown === items.length;
        count.textContent = tally(shown);
        return added;
    }
    function showMore() {
        const [next] = grow();
        fitPage();
        if (!line.hidden) return;
        // The button has gone, and would take the focus with it.
        next.tabIndex = -1;
        next.focus({ preventScroll: true });
    }
    printRest.set(line, () => {
        const end = Math.max(shown, noun === "charts" ? PRINTED_CHARTS : PRINTED_ITEMS);
        for (const element of items.slice(shown, end).map(render)) {
            element.classList.add("print-only");
            parent.append(element);
        }
        if (end < items.length) line.after(make("p.more.print-only", tally(end)));
    });
    grow();
    return line;
}

/**
 * @template Item
 * @param {string[]} columns their titles; one that starts with ">" is right-aligned
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} cells
 * @param {number} first how many rows are shown at first
 */
function table(columns, items, cells, first = 30) {
    const kinds = columns.map((name) => (name.startsWith(">") ? ".number" : ""));
    const titles = columns.map((name) => name.replace(/^[<>]/, ""));
    const head = titles.map((title, i) => make(`th${kinds[i]}`, title));
    /** @type {(content: Child, column: number) => HTMLElement} */
    const cell = (content, column) => {
        const element = make(`td${kinds[column]}`, content);
        element.dataset.title = titles[column];
        return element;
    };
    const body = make("tbody");
    const more = paged(body, items, first, "rows", (item) => make("tr", cells(item).map(cell)));
    return make(
        "div",
        make("div.table", make("table", make("thead", make("tr", head)), body)),
        more,
    );
}

/** Fits what is new to the window. A table that is too wide gets a block for each row. */
function fitPage() {
    if (document.querySelector(".print-only")) return;
    const tables = [...document.querySelectorAll(".table")];
    for (const each of tables) each.classList.remove("stacked");
    const wide = tables.filter((each) => each.scrollWidth > each.clientWidth);
    for (const each of wide) each.classList.add("stacked");
    drawFigures();
}

/**
 * Four significant digits, or all before the point.
 * @param {number} value
 */
function amount(value) {
    return Math.abs(value) >= 1000 ? whole(value) : d3.format(".4~r")(value);
}

/** @param {number} value */
function whole(value) {
    return d3.format(",.0f")(value);
}

/**
 * @param {number} number
 * @param {string} noun
 */
function counted(number, noun) {
    return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @param {number} value
 * @param {number} digits
 */
function signed(value, digits) {
    const text = d3.format(`,.${digits}f`)(Math.abs(value));
    return (Number(text) === 0 ? "" : value < 0 ? "−" : "+") + text;
}

/** @param {number} change */
function percent(change) {
    const digits = report.counted ? 2 : Math.abs(change) < 0.0995 ? 1 : 0;
    return signed(100 * change, digits) + "%";
}

/** The unit of replication. */
const SAMPLE = report.boots ? "boot" : "run";
const SINGLE_VALUES = report.groups.every((group) => group.runs.flat().length === 1);

/** The axis that is compared comes first. */
const BY = 0;
const CLIENTS = report.axes.findIndex((axis) => axis.name === "clients");
const CELL_AXES = d3.range(report.axes.length).slice(1);

/** @param {number} axis */
function varies(axis) {
    return axis >= 0 && report.axes[axis].values.length > 1;
}

/**
 * @param {{at: number[]}} group
 * @param {number} axis
 */
function valueOf(group, axis) {
    return report.axes[axis].values[group.at[axis]];
}

/**
 * "workload select-only, 32 clients"
 * @param {{at: number[]}} group
 * @param {number[]} axes
 */
function describe(group, axes) {
    return axes
        .map((axis) => {
            const value = valueOf(group, axis);
            if (axis !== CLIENTS) return `${report.axes[axis].name} ${value}`;
            return `${value} ${value === "1" ? "client" : "clients"}`;
        })
        .join(", ");
}

/**
 * Splits groups into lists that agree on these axes, in the axes' order.
 * @param {Group[]} groups
 * @param {number[]} axes
 */
function split(groups, axes) {
    const lists = d3.group(groups, (group) => axes.map((axis) => group.at[axis]).join());
    return [...lists.values()].sort(([a], [b]) =>
        axes.reduce((order, axis) => order || a.at[axis] - b.at[axis], 0),
    );
}
