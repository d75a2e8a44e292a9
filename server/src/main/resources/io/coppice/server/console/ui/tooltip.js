// The one tooltip. It is a live region, so that a picture can be read from the keyboard.
import { fill, html } from "./dom.js";

/** @import { Child } from "./dom.js" */

const GAP = 14;
const tooltip = html("div", { class: "tooltip", role: "tooltip", "aria-live": "polite", hidden: true });

/**
 * @param {number} x in the window
 * @param {number} y
 * @param {Child[]} content
 */
export function showTooltip(x, y, ...content) {
  if (!tooltip.isConnected) {
    document.body.append(tooltip);
  }
  fill(tooltip, ...content);
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = x + GAP + width < innerWidth ? x + GAP : x - GAP - width;
  const top = y + GAP + height < innerHeight ? y + GAP : y - GAP - height;
  tooltip.style.translate = `${Math.round(Math.max(left, 0))}px ${Math.round(Math.max(top, 0))}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}
