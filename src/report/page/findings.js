// The findings: a list on the screen, and on paper each with its rows and its chart.
"use strict";

/** A finding about many configurations is printed with this many charts. */
const CHARTS_OF_FINDING = 4;

/** @param {Finding} finding */
function groupsOf(finding) {
    return finding.groups.map((index) => report.groups[index]);
}

/** Those about the whole comparison, such as lost runs, pass every filter. */
function chosenFindings() {
    return report.findings.filter(
        (finding) => !finding.groups.length || groupsOf(finding).some((group) => isChosen(group)),
    );
}

function filterNote() {
    const axes = CELL_AXES.filter((axis) => view.where[axis] >= 0);
    const where = describe({ at: view.where }, axes);
    const hidden = report.findings.length - chosenFindings().length;
    const rest = hidden ? `, which hides ${counted(hidden, "finding")}` : "";
    return axes.length > 0 && make("p.note", `The page is filtered to ${where}${rest}.`);
}

function findingsPart() {
    const chosen = chosenFindings();
    // Many findings of one kind must not push the other kinds out of sight.
    const kinds = [...d3.group(chosen, (finding) => finding.kind).values()];
    const few = chosen.length > 8 ? Math.max(2, Math.floor(8 / kinds.length)) : 8;
    const first = kinds.flatMap((list) => list.slice(0, few));
    const findings = [...first, ...kinds.flatMap((list) => list.slice(few))];
    const list = stack(findings, first.length, "findings", (one) => statement(one.kind, one.text));
    list.className = "findings screen-only";
    return [
        filterNote(),
        list,
        make(chosen.length ? "p.summary" : "p.summary.alone", report.summary),
        warningList(report.warnings),
    ];
}

/**
 * The comparisons between a finding's groups, or else those that involve one of them.
 * @param {Finding} finding
 */
function rowsOf(finding) {
    const groups = new Set(finding.groups);
    const involved = chosenComparisons().filter(
        (one) => groups.has(one.baseline) || groups.has(one.candidate),
    );
    const between = involved.filter((one) => groups.has(one.baseline) && groups.has(one.candidate));
    const into = involved.filter((one) => groups.has(one.candidate));
    return byCell([between, into, involved].find((rows) => rows.length) ?? []).flat();
}

/** Findings that share a chart follow each other, and it is printed with the first. */
function printedFindings() {
    const [bySide, byClients] = [sideCharts(), clientCharts()];
    const findings = chosenFindings().map((finding) => {
        const groups = groupsOf(finding);
        const isAlongClients = finding.kind === "anti-scaling" && split(groups, [BY]).length === 1;
        const shows = (isAlongClients ? [byClients, bySide] : [bySide, byClients]).map((list) =>
            list.filter((chart) => groups.some((group) => chart.groups?.includes(group))),
        );
        const charts = shows.find((list) => list.length) ?? [];
        return { finding, charts: charts.slice(0, CHARTS_OF_FINDING) };
    });
    const printed = new Set();
    return [...d3.group(findings, ({ charts }) => charts[0]).values()].flat().map((one) => {
        const rows = rowsOf(one.finding);
        const charts = one.charts.filter((chart) => !printed.has(chart));
        charts.forEach((chart) => printed.add(chart));
        return make(
            "article.print-only",
            statement(one.finding.kind, one.finding.text),
            charts.map(figure),
            rows.length > 0 && verdictTable(rows, rows.length),
        );
    });
}
