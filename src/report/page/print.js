// Printing adds what the screen keeps behind buttons, and takes it away again afterwards.
"use strict";

/** @param {ParentNode} parent */
function extendLists(parent) {
    const before = new Set(parent.querySelectorAll(".print-only"));
    for (const line of parent.querySelectorAll(".more"))
        if (!line.closest(".findings")) printRest.get(line)?.();
    // The new items may have lists of their own.
    for (const item of parent.querySelectorAll(".print-only"))
        if (!before.has(item)) extendLists(item);
}

addEventListener("beforeprint", () => {
    extendLists(document);
    document.querySelector(".findings")?.before(...printedFindings());
    const closed = [...document.querySelectorAll("#failures details:not([open])")];
    for (const details of closed) details.toggleAttribute("open", true);
    drawFigures(true);
    const restore = () => {
        for (const element of document.querySelectorAll(".print-only")) element.remove();
        for (const details of closed) details.toggleAttribute("open", false);
        fitPage();
    };
    addEventListener("afterprint", restore, { once: true });
});
