// The tooltip of a chart's targets, which follows the pointer or the arrow keys.
"use strict";

const HOW_TO_MOVE = "The arrow keys move through it.";

const tooltip = make("div.tooltip");
tooltip.setAttribute("role", "status");
tooltip.hidden = true;
/** The outline of the target that the keyboard is at. */
const cursor = d3.create("svg").append("rect").attr("class", "cursor").attr("rx", 3);

function hideTip() {
    tooltip.hidden = true;
    cursor.node().remove();
}

/**
 * @param {Target} target
 * @param {number} x in the window
 * @param {number} y
 */
function showTip(target, x, y) {
    tooltip.replaceChildren(...target.tip().map((line) => make("div", line)));
    tooltip.style.left = "0";
    tooltip.hidden = false;
    const right = document.documentElement.clientWidth - tooltip.offsetWidth - 8;
    const above = y - tooltip.offsetHeight - 12;
    tooltip.style.left = `${scrollX + Math.max(0, Math.min(x + 12, right))}px`;
    tooltip.style.top = `${scrollY + (above < 0 ? y + 20 : above)}px`;
}

/**
 * @param {Canvas} canvas
 * @param {MouseEvent} event
 */
function targetAt(canvas, event) {
    const box = canvas.svg.node().getBoundingClientRect();
    const x = ((event.clientX - box.left) * canvas.width) / box.width;
    const y = ((event.clientY - box.top) * canvas.width) / box.width;
    let nearest = null;
    let minDistance = 24;
    for (const target of canvas.targets) {
        const [dx, dy] = [x - target.x, y - target.y];
        if (target.width && target.height) {
            if (dx >= 0 && dx < target.width && dy >= 0 && dy < target.height) return target;
        } else if (Math.hypot(dx, dy) < minDistance) {
            minDistance = Math.hypot(dx, dy);
            nearest = target;
        }
    }
    return nearest;
}

/** @param {Canvas} canvas */
function followPointer(canvas) {
    const svg = canvas.svg.node();
    svg.addEventListener("mouseleave", hideTip);
    svg.addEventListener("click", (event) => targetAt(canvas, event)?.click?.());
    svg.addEventListener("mousemove", (event) => {
        const target = targetAt(canvas, event);
        hideTip();
        svg.style.cursor = target?.click ? "pointer" : "";
        if (target) showTip(target, event.clientX, event.clientY);
    });
}

/**
 * The nearest target above (-1) or below (1), by preference straight there.
 * @param {Target[]} targets
 * @param {Target} from
 * @param {number} direction
 */
function verticalNeighbour(targets, from, direction) {
    /** @param {Target} to */
    const distance = (to) => {
        const right = Math.min(from.x + (from.width ?? 0), to.x + (to.width ?? 0));
        const overlap = right - Math.max(from.x, to.x);
        // Of several that touch it, the one that covers most of it.
        return Math.abs(to.y - from.y) - overlap * (overlap > 0 ? 0.001 : 20);
    };
    return targets
        .filter((to) => (to.y - from.y) * direction > 0)
        .sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * Where a key leads. Left and right follow the targets' order, so they reach all of them.
 * @param {Target[]} all
 * @param {Target} from
 * @param {KeyboardEvent} event
 * @returns {Target | undefined} undefined if it is not a key that moves
 */
function targetAfter(all, from, { key, shiftKey }) {
    const targets = all.filter((target) => shiftKey || !target.minor || target === from);
    const index = targets.indexOf(from);
    /** @type {Record<string, () => Target | undefined>} */
    const moves = {
        ArrowLeft: () => targets[index - 1],
        ArrowRight: () => targets[index + 1],
        ArrowUp: () => verticalNeighbour(targets, from, -1),
        ArrowDown: () => verticalNeighbour(targets, from, 1),
        Home: () => targets[0],
        End: () => targets[targets.length - 1],
    };
    return moves[key] && (moves[key]() ?? from);
}

/**
 * @param {Canvas} canvas
 * @param {Target} target
 */
function moveCursor({ svg, theme }, target) {
    const { x, y, width, height } = target;
    const box = width && height ? [x, y, width, height - 1] : [x - 8, y - 8, 16, 16];
    ["x", "y", "width", "height"].forEach((name, i) => cursor.attr(name, box[i]));
    svg.node().append(cursor.attr("stroke", theme.ink).node());
    cursor.node().scrollIntoView({ block: "nearest" });
    const { left, top } = cursor.node().getBoundingClientRect();
    showTip(target, left, top);
}

/**
 * Makes a figure's drawing one stop for Tab. Enter clicks a target, and Escape goes back.
 * @param {HTMLElement} holder
 */
function followKeyboard(holder) {
    /** @type {Target | undefined} */
    let current;
    /** @param {Target} [wanted] which is gone if the chart has been drawn again */
    const visit = (wanted) => {
        const canvas = drawings.get(holder)?.canvas;
        if (!canvas) return;
        current = [wanted, ...canvas.targets.filter((one) => one.start), canvas.targets[0]].find(
            (one) => one && canvas.targets.includes(one),
        );
        if (current) moveCursor(canvas, current);
    };
    holder.tabIndex = 0;
    holder.setAttribute("role", "application");
    holder.addEventListener("focus", () => holder.matches(":focus-visible") && visit(current));
    holder.addEventListener("blur", hideTip);
    holder.addEventListener("keydown", (event) => {
        const { chart, canvas } = drawings.get(holder) ?? {};
        if (!canvas?.targets.length || event.altKey || event.ctrlKey || event.metaKey) return;
        const from = current && canvas.targets.includes(current) ? current : undefined;
        const next = targetAfter(canvas.targets, from ?? canvas.targets[0], event);
        if (event.key === "Escape" && !chart?.back) return hideTip();
        if (event.key === "Escape") chart?.back?.();
        else if (event.key === "Enter") from?.click?.();
        else if (!next) return;
        event.preventDefault();
        visit(from && (next ?? from));
    });
}
