// What `pgboot explain` says about a baseline and a candidate in one configuration.
"use strict";

/** @param {Explanation} explanation */
function explainedSides({ sides }) {
    return sides.slice(sides[0].group === sides[1].group ? 1 : 0);
}

/** @param {Explanation} explanation */
function explanationName(explanation) {
    const groups = explainedSides(explanation).map((side) => report.groups[side.group]);
    const step = groups.map((group) => valueOf(group, BY)).join(" → ");
    return [step, describe(groups[0], CELL_AXES)].filter(Boolean).join(", ");
}

/**
 * @param {Explanation} explanation
 * @param {string[]} names
 */
function metricsTable({ metrics: all }, names) {
    const zero = all.filter(({ values }) => values.every((value) => /^0%?$/.test(value)));
    const metrics = all.filter((metric) => !zero.includes(metric));
    const pair = names.length > 1;
    const columns = [
        "topic",
        "metric",
        ...names.map((name) => `>${name}`),
        ...(pair ? [">change"] : []),
    ];
    /** @param {MetricDiff} metric */
    const cells = (metric) => {
        const name = metric.label + (metric.per_transaction ? " per transaction" : "");
        return [
            metrics[metrics.indexOf(metric) - 1]?.topic !== metric.topic && metric.topic,
            metric.changed ? make("strong", `${metric.cause ? "●" : "○"} ${name}`) : name,
            ...metric.values.slice(0, names.length),
            ...(pair ? [make(metric.changed ? "strong" : "small", metric.change)] : []),
        ];
    };
    return [
        table(columns, metrics, cells, metrics.length),
        zero.length > 0 &&
            make("p.note", `Zero throughout: ${zero.map((metric) => metric.label).join(", ")}.`),
    ];
}

/**
 * @param {Explanation} explanation
 * @param {string[]} names
 */
function functionsTable({ functions }, names) {
    /** @param {(number | null)[]} shares */
    const text = (shares) =>
        shares
            .slice(0, names.length)
            .map((share) => (share === null ? "–" : d3.format(".1%")(share)))
            .join(" → ");
    const stacks = functions.some(({ inclusive }) => inclusive.some((share) => share !== null));
    return table(
        ["function", ">share of busy CPU time", ...(stacks ? [">with its callees"] : [])],
        functions,
        ({ name, self, inclusive }) => [
            make("code", name),
            text(self),
            ...(stacks ? [text(inclusive)] : []),
        ],
        8,
    );
}

/**
 * @param {Counts} counts
 * @param {string[]} names
 */
function countTables({ total, parts, functions, rest }, names) {
    const pair = names.length > 1;
    const columns = [...names.map((name) => `>${name}`), ...(pair ? [">change"] : [])];
    /** @param {(number | null)[]} values */
    const numbers = ([from, to], changed = false) => [
        ...[from, to].slice(0, names.length).map((value) => (value === null ? "–" : whole(value))),
        ...(pair && from !== null && to !== null
            ? [make(changed ? "strong" : "span", signed(to - from, 0))]
            : []),
    ];
    const others = rest ? [{ ...rest, name: `${whole(rest.functions)} more`, where: "" }] : [];
    const rows = [{ name: "total", where: "", values: total }, ...functions, ...others];
    const note =
        "Instructions per transaction. Kernel and user add up to the total. So do server, " +
        "client and other, and so do the functions, each without its callees.";
    return [
        make("p.note", note),
        table(["part", ...columns], Object.entries(parts), ([name, { values, changed }]) => [
            name,
            ...numbers(values, changed),
        ]),
        table(
            ["function", "in", ...columns],
            rows,
            ({ name, where, values }) => [
                make(where ? "code" : "strong", name),
                where,
                ...numbers(values),
            ],
            16,
        ),
    ];
}

/** @param {Explanation} explanation */
function explanationView(explanation) {
    const { conclusion, warnings, ranking, metrics, functions, counts, plans } = explanation;
    const sides = explainedSides(explanation);
    const names = sides.map((side) => valueOf(report.groups[side.group], BY));
    const limits = sides.flatMap(({ bottleneck, separator }, i) => [
        bottleneck && statement("bottleneck", `${names[i]} is limited by ${bottleneck}`),
        separator && statement("clusters", separator),
    ]);
    const key = names.length > 1 && make("small", " ● a cause, ○ changed beyond its noise");
    return make(
        "div",
        make("h3", explanationName(explanation)),
        sentence(conclusion),
        stack(ranking, 5, "changes", ({ text, cause }) =>
            statement(cause ? "● cause" : "○ changed", text),
        ),
        limits,
        warningList(warnings),
        plans.flatMap(({ baseline, candidate }) =>
            [baseline, candidate].flatMap(({ source, plan, runs, of_runs }, i) => [
                make("p.note", `${source} with ${names[i]}, in ${runs} of ${of_runs} runs`),
                make("pre", plan),
            ]),
        ),
        counts && countTables(counts, names),
        functions.length > 0 && functionsTable(explanation, names),
        metrics.length > 0 &&
            folded(
                [make("strong", "All sampled metrics"), key],
                true,
                metricsTable(explanation, names),
            ),
    );
}
