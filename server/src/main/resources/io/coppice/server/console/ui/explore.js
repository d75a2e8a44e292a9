// Lets the pointer and the arrow keys move through the items of a picture, with a tooltip for each.
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Items
 * @property {number} count
 * @property {number} [stride] the items that a step to the side passes
 * @property {(x: number, y: number) => number} at the item at a point of the picture, or -1
 * @property {(item: number) => { x: number, y: number, content: Child }} select marks an item, and describes it
 * @property {(item: number) => void} [open] for a click or Enter
 */

/**
 * @param {SVGSVGElement} picture it has the class `exploring` while an item is selected
 * @param {string} label
 * @param {Items} items
 */
export function explore(picture, label, { count, stride = 1, at, select, open }) {
  let current = 0;
  picture.setAttribute("tabindex", "0");
  picture.setAttribute("role", "application");
  picture.setAttribute("aria-label", `${label}. The arrow keys move through it.`);

  /** @param {number} item */
  function move(item) {
    picture.classList.toggle("exploring", item >= 0);
    if (item < 0) {
      hideTooltip();
      return;
    }
    current = item;
    const { x, y, content } = select(item);
    const box = picture.getBoundingClientRect();
    showTooltip(box.left + x, box.top + y, content);
  }

  /** @param {MouseEvent} event */
  function under(event) {
    const box = picture.getBoundingClientRect();
    return at(event.clientX - box.left, event.clientY - box.top);
  }

  const steps = new Map([
    ["ArrowLeft", -stride],
    ["ArrowRight", stride],
    ["ArrowUp", -1],
    ["ArrowDown", 1],
    ["Home", -count],
    ["End", count],
  ]);
  picture.addEventListener("pointermove", (event) => move(under(event)));
  picture.addEventListener("pointerleave", () => move(-1));
  picture.addEventListener("focus", () => picture.matches(":focus-visible") && move(current));
  picture.addEventListener("blur", () => move(-1));
  picture.addEventListener("click", (event) => under(event) >= 0 && open?.(under(event)));
  picture.addEventListener("keydown", (event) => {
    const step = steps.get(event.key);
    if (step) {
      event.preventDefault();
      move(Math.max(0, Math.min(count - 1, current + step)));
    } else if (event.key === "Enter") {
      open?.(current);
    } else if (event.key === "Escape") {
      move(-1);
    }
  });
  return picture;
}
