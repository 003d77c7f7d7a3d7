// What the reader has chosen. It outlives each redrawing, and the filters also a reload.
"use strict";

const address = new URL(location.href);

const view = {
    fromZero: address.searchParams.get("view.axes") !== "fitted",
    /** For each axis, the index of the value to which the page is filtered, or -1. */
    where: report.axes.map(({ name, values }, axis) =>
        axis === BY ? -1 : values.findIndex((value) => value === address.searchParams.get(name)),
    ),
    /** @type {Map<string, string>} the last choice in each of a section's menus */
    choices: new Map(),
    flame: {
        /** @type {number[] | undefined} the sides that were chosen: shown, and against or -1 */
        sides: undefined,
        /** @type {string[]} the functions from the root to the frame that fills the width */
        zoom: [],
        search: "",
    },
};

/** Writes the filters into the page's address. */
function saveView() {
    const query = new URLSearchParams(location.search);
    /** @type {(name: string, value: string | undefined) => void} */
    const store = (name, value) =>
        value === undefined ? query.delete(name) : query.set(name, value);
    report.axes.forEach(({ name, values }, axis) => store(name, values[view.where[axis]]));
    store("view.axes", view.fromZero ? undefined : "fitted");
    address.search = query.toString();
    address.hash = location.hash;
    history.replaceState(null, "", address);
}

/**
 * Whether a group is among those chosen at the top of the page.
 * @param {Group} group
 * @param {number} [along] the chart's horizontal axis, which is not filtered
 */
function isChosen(group, along) {
    return view.where.every(
        (index, axis) => index < 0 || axis === along || group.at[axis] === index,
    );
}

/** @param {number} [along] */
function chosenGroups(along) {
    return report.groups.filter((group) => isChosen(group, along));
}

function chosenComparisons() {
    return report.comparisons.filter((one) => isChosen(report.groups[one.candidate]));
}
