import { html } from "../ui/dom.js";

export function brand() {
  return html("span", { class: "brand" }, html("img", { src: "console/icon.svg", alt: "" }), "Coppice");
}
