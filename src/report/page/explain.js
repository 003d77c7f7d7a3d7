// What `pgboot explain` says of a pair of sides in one cell.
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
function cluesTable({ clues: all }, names) {
    const idle = all.filter(({ values }) => values.every((value) => /^0%?$/.test(value)));
    const clues = all.filter((clue) => !idle.includes(clue));
    const pair = names.length > 1;
    const columns = [
        "topic",
        "metric",
        ...names.map((name) => `>${name}`),
        ...(pair ? [">change"] : []),
    ];
    /** @param {Clue} clue */
    const cells = (clue) => {
        const name = clue.label + (clue.per_transaction ? " per transaction" : "");
        return [
            clues[clues.indexOf(clue) - 1]?.topic !== clue.topic && clue.topic,
            clue.changed ? make("strong", `${clue.cause ? "●" : "○"} ${name}`) : name,
            ...clue.values.slice(0, names.length),
            ...(pair ? [make(clue.changed ? "strong" : "small", clue.change)] : []),
        ];
    };
    return [
        table(columns, clues, cells, clues.length),
        idle.length > 0 &&
            make("p.note", `Zero throughout: ${idle.map((clue) => clue.label).join(", ")}.`),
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
        ["function", ">share of busy CPU time", ...(stacks ? [">with what it calls"] : [])],
        functions,
        ({ name, self, inclusive }) => [
            make("code", name),
            text(self),
            ...(stacks ? [text(inclusive)] : []),
        ],
        8,
    );
}

/** @param {Explanation} explanation */
function explanationView(explanation) {
    const { conclusion, warnings, ranking, clues, functions } = explanation;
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
        functions.length > 0 && functionsTable(explanation, names),
        clues.length > 0 &&
            folded(
                [make("strong", "All that was sampled"), key],
                true,
                cluesTable(explanation, names),
            ),
    );
}
