// Puts the page together. A section without data is left out.
"use strict";

/**
 * @param {string} note
 * @param {Chart[]} charts
 * @param {number} first
 * @param {boolean} narrow
 */
function chartsPart(note, charts, first, narrow) {
    return charts.length ? [note && make("p.note", note), gallery(charts, first, narrow)] : [];
}

/** Whether a chart has room for all the sides at half the page's width. */
const FEW_SIDES = report.axes[BY].values.length <= 10;

function verdictsPart() {
    const chosen = chosenComparisons();
    if (!chosen.length) return [];
    const maps = changeMaps(chosen);
    return [
        make("p.note", howToReadVerdicts()),
        ...chartsPart("", maps, 1, false),
        verdictBrowser(chosen, maps.length ? 8 : 20),
    ];
}

function sideCharts() {
    if (!varies(BY) && varies(CLIENTS)) return [];
    const lines = [CLIENTS, ...[...CELL_AXES].reverse()].find((axis) => axis > BY && varies(axis));
    return metricCharts(chosenGroups(), BY, lines);
}

function clientCharts() {
    if (CLIENTS === BY || !varies(CLIENTS)) return [];
    const lines = [BY, ...CELL_AXES].find((axis) => axis !== CLIENTS && varies(axis));
    return metricCharts(chosenGroups(CLIENTS), CLIENTS, lines);
}

function bySidePart() {
    return chartsPart(howToReadPoints(), sideCharts(), FEW_SIDES ? 6 : 3, FEW_SIDES);
}

function byClientsPart() {
    return chartsPart(varies(BY) ? "" : howToReadPoints(), clientCharts(), FEW_SIDES ? 6 : 2, true);
}

function latencyPart() {
    return chartsPart(
        howToReadLatency(),
        latencyCharts(chosenGroups()),
        FEW_SIDES ? 4 : 2,
        FEW_SIDES,
    );
}

/**
 * Shows one of several items at a time.
 * @template Item
 * @param {string} verb
 * @param {Item[]} items
 * @param {(item: Item) => string} name
 * @param {(item: Item) => Node} render
 */
function chooser(verb, items, name, render, first = 0) {
    if (!items.length) return [];
    const names = items.map(name);
    const last = names.indexOf(view.choices.get(verb) ?? "");
    if (last >= 0) first = last;
    const holder = make("div", render(items[first]));
    /** @param {number} index */
    const show = (index) => {
        view.choices.set(verb, names[index]);
        holder.replaceChildren(render(items[index]));
        fitPage();
    };
    return [
        items.length > 1 && make("div.controls", menu(verb, names, first, show)),
        holder,
    ];
}

function timelinesPart() {
    const groups = chosenGroups();
    const kinds = report.timelines
        .map((_, kind) => timelineCharts(groups, kind))
        .filter((list) => list.length);
    /** @param {Chart[]} charts */
    const render = (charts) =>
        make("div", chartsPart("Each line is a run.", charts, FEW_SIDES ? 4 : 2, FEW_SIDES));
    return chooser("show", kinds, ([chart]) => chart.title.replace(/.*?: /, ""), render);
}

function explanationsPart() {
    const chosen = report.explanations.filter(({ sides }) =>
        isChosen(report.groups[sides[0].group]),
    );
    const rest = `This file leaves out ${counted(report.unexplained, "smaller change")}; use pgboot explain for those.`;
    return [
        report.explanations.length > 0 && report.unexplained > 0 && make("p.note", rest),
        ...chooser("explain", chosen, explanationName, explanationView),
    ];
}

function profilesPart() {
    const cells = split(
        chosenGroups().filter((group) => group.profile),
        CELL_AXES,
    );
    const [largest] = profiledComparisons(cells.flat());
    const first = Math.max(
        0,
        cells.findIndex((cell) => cell.includes(largest?.[0])),
    );
    /** @param {Group[]} cell */
    const name = ([group]) => describe(group, CELL_AXES);
    return [
        cells.length > 0 &&
            make("p.note", HOW_TO_READ_FLAMES, make("span.screen-only", HOW_TO_ZOOM)),
        ...chooser("configuration", cells, name, flameViewer, first),
    ];
}

/** Sections with measurements follow the filters at the top, and say if emulated or counted. */
const SECTIONS = [
    { id: "findings", title: "Findings", part: findingsPart, measured: true },
    { id: "verdicts", title: "Verdicts", part: verdictsPart, measured: true },
    { id: "by-side", title: `By ${report.axes[BY].name}`, part: bySidePart, measured: true },
    { id: "by-clients", title: "By clients", part: byClientsPart, measured: true },
    { id: "latency", title: "Latency", part: latencyPart, measured: true },
    { id: "timelines", title: "Timelines", part: timelinesPart, measured: true },
    { id: "why", title: "Why", part: explanationsPart, measured: true },
    { id: "profiles", title: "Profiles", part: profilesPart, measured: true },
    { id: "differences", title: "Differences", part: differencesPart, measured: false },
    { id: "failures", title: "Failures", part: failuresPart, measured: false },
    { id: "repeat", title: "Repeat it", part: repeatPart, measured: false },
].map((section) => ({ ...section, element: make("section"), link: make("a", section.title) }));

/** @param {typeof SECTIONS} sections */
function fill(sections) {
    for (const { id, title, part, measured, element, link } of sections) {
        const children = part().filter(Boolean);
        const method = report.counted ? "counted" : report.emulated && "emulated";
        const tag = method && measured && make("span.emulated", method);
        element.id = id;
        link.setAttribute("href", `#${id}`);
        element.hidden = link.hidden = !children.length;
        element.replaceChildren(make("div", make("h2", title, tag), children));
    }
    fitPage();
}

/** The lines of the head after the first, which has the sides. */
function whatRan() {
    const { PostgreSQL, Kernel, Workload, Query, Machine } = report.ran;
    const described = ["postgres", "kernel", "workload", "query"];
    const machines = report.machines.length ? report.machines : [Machine];
    return [
        ["PostgreSQL", PostgreSQL ?? "version not recorded"],
        ["kernel", Kernel],
        ["workload", Workload],
        ["query", Query],
        ...report.settings.filter(([name]) => !described.includes(name)),
        ...machines.map((machine) => ["machine", machine]),
    ].filter(([name, value]) => value && name !== report.axes[BY].name);
}

function pageHeader() {
    const { name, values } = report.axes[BY];
    const runs = report.groups.reduce((sum, group) => sum + group.runs.flat().length, 0);
    const sides =
        values.length <= 3
            ? values.join(", ")
            : `${values[0]} … ${values[values.length - 1]} (${values.length})`;
    const facts = [
        [name, sides],
        ...whatRan(),
        [
            "from",
            counted(runs, SINGLE_VALUES && !report.boots ? "value" : "run") +
                (report.boots ? ` in ${counted(report.boots, "boot")}` : ""),
        ],
    ];
    return make(
        "header",
        make("h1", report.title),
        report.note && make("p.credit", report.note),
        make(
            "dl",
            facts.map(([term, value]) => make("div", make("dt", `${term}: `), make("dd", value))),
        ),
        report.caveat && make("p.banner", report.caveat),
    );
}

function navigation() {
    const refill = () => {
        fill(SECTIONS.filter((section) => section.measured));
        saveView();
    };
    const filters = CELL_AXES.filter(varies).map((axis) => {
        const { name, values } = report.axes[axis];
        return menu(name, ["all", ...values], view.where[axis] + 1, (index) => {
            view.where[axis] = index - 1;
            refill();
        });
    });
    const zero = menu("axes", ["from zero", "fitted"], view.fromZero ? 0 : 1, (index) => {
        view.fromZero = index === 0;
        refill();
    });
    const links = SECTIONS.map((section) => section.link);
    return make("nav", make("div.links", links), make("div.controls", filters, zero));
}

function footer() {
    const licences = document.getElementById("licences")?.textContent;
    const credit =
        "Made by pgboot. The charts are drawn with D3, by Mike Bostock; these are its licences.";
    return make("footer", folded([credit], false, make("pre", licences)));
}

document.body.append(
    make(
        "main",
        pageHeader(),
        navigation(),
        SECTIONS.map((section) => section.element),
        footer(),
    ),
    tooltip,
);
fill(SECTIONS);
addEventListener("resize", fitPage);
prefersDark.addEventListener("change", () => drawFigures());
