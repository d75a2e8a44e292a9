// Explains part and granule, above each map until the user has had enough.
import { button, html } from "../ui/dom.js";
import { card } from "../ui/panels.js";

const SEEN = "coppice.knows-granules";

export function introduction() {
  if (localStorage.getItem(SEEN)) {
    return null;
  }
  const element = card(
    "Parts and granules",
    button("Got it", "quiet end", () => {
      localStorage.setItem(SEEN, "true");
      element.closest("main")?.focus();
      element.remove();
    }),
    html(
      "div",
      { class: "padded stack prose" },
      html(
        "p",
        {},
        "A table is stored in ",
        html("b", {}, "parts"),
        ": files that inserts write, and that merges join. In a map of a query, each block is a part.",
      ),
      html(
        "p",
        {},
        "A part is cut into ",
        html("b", {}, "granules"),
        ", normally of 8,192 rows. They are the squares in a block, and the least that a query can read.",
      ),
      html(
        "p",
        {},
        "Coppice knows the least and the greatest value of each column in each part and granule. If those show that no row can match, it skips the granule unread. The more it skips, the faster the query.",
      ),
    ),
  );
  return element;
}
