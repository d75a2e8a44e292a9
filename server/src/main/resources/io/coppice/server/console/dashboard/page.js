// The list of dashboards, beside the chosen one.
import { askName } from "../saved/dialogs.js";
import { save, savedItems } from "../saved/items.js";
import { address } from "../ui/address.js";
import { button, fill, html } from "../ui/dom.js";
import { empty, failure } from "../ui/panels.js";
import { Dashboard } from "./dashboard.js";

/** @import { Item, SavedDashboard } from "../saved/items.js" */
/** @import { Client } from "../sql/client.js" */

/**
 * @param {Client} client
 * @param {string[]} names a dashboard's id, the three names of a range, and a time in the past
 */
export function dashboardPage(client, [id, ...times]) {
  const problem = html("div");
  const main = html("main", { tabindex: -1 }, problem);
  const list = html("nav", { "aria-label": "Dashboards" });

  async function create() {
    const { action, name, shared } = await askName("New dashboard", { name: "", shared: false }, ["Create"]);
    if (action) {
      const made = await save(client, { kind: "dashboard", name, tiles: [] }, shared, null);
      location.hash = address("dashboards", made.id);
    }
  }
  const creator = () => button("New dashboard", "", () => create().catch((error) => fill(problem, failure(error))));

  /**
   * @param {Item<SavedDashboard>[]} dashboards
   * @param {string} [current]
   */
  function showList(dashboards, current) {
    const links = dashboards.map(({ id: each, owner, shared, content }) =>
      html(
        "a",
        { class: "item", href: address("dashboards", each), "aria-current": each === current && "page" },
        html("span", {}, content.name),
        html("small", {}, owner !== client.user ? owner : shared && "shared"),
      ),
    );
    fill(list, html("h2", {}, "Dashboards"), links, html("p", {}, creator()));
  }

  savedItems(client).then(
    ({ dashboards }) => {
      const chosen = dashboards.find((each) => each.id === id);
      showList(dashboards, chosen?.id);
      if (chosen) {
        main.append(...new Dashboard(client, chosen, times, problem, showList).elements);
      } else if (id) {
        main.append(empty("No such dashboard", "It was deleted, or is not shared with you."));
      } else {
        main.append(
          empty(
            dashboards.length > 0 ? "Pick a dashboard" : "No dashboards yet",
            "A dashboard shows saved queries, each as the table or chart that it was saved with. For its time range to apply, write:",
            html("code", {}, "WHERE time >= {from:DateTime} AND time <= {to:DateTime}"),
          ),
        );
      }
    },
    (error) => fill(problem, failure(error)),
  );
  return [main, html("aside", {}, list)];
}
