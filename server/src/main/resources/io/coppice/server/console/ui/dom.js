// Builds elements. A string always becomes a text node, never markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes one that starts with `--` is a CSS variable
 * @param {Child[]} children
 */
function complete(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) {
      element.style.setProperty(name, String(value));
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) {
      element.append(child);
    }
  }
}

/**
 * As `fill`, for a list that changes by itself. The focus returns to the same link or `data-id`, and a listing stays scrolled.
 * @param {Element} element
 * @param {Child[]} children
 */
export function refill(element, ...children) {
  /** @param {Element | null} item */
  const idOf = (item) => item?.getAttribute("data-id") ?? item?.getAttribute("href");
  const focused = element.contains(document.activeElement) && idOf(document.activeElement);
  const { scrollLeft = 0, scrollTop = 0 } = element.querySelector(".listing") ?? {};
  fill(element, ...children);
  element.querySelector(".listing")?.scrollTo(scrollLeft, scrollTop);
  const again = [...element.querySelectorAll("a, button")].find((item) => idOf(item) === focused);
  if (again instanceof HTMLElement) {
    again.focus({ preventScroll: true });
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return complete(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return complete(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Child} label
 * @param {string} look its classes
 * @param {() => unknown} act
 */
export function button(label, look, act) {
  const element = html("button", { type: "button", class: look }, label);
  element.addEventListener("click", () => act());
  return element;
}

/**
 * Calls `draw` when the element is first laid out, and whenever its width changes.
 * @param {HTMLElement} element
 * @param {(width: number) => void} draw
 */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (element.clientWidth > 0 && element.clientWidth !== drawn) {
        drawn = element.clientWidth;
        draw(drawn);
      }
    }),
  ).observe(element);
}
