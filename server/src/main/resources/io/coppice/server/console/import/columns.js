// A new table's columns, whose names and types the user may change.
import { fill, html } from "../ui/dom.js";
import { card, listing } from "../ui/panels.js";

/** @typedef {{ name: string, type: string }} Column */

const TYPES = "String Int32 Int64 Float64 Decimal(18,2) Bool Date Date32 DateTime DateTime64(6) UUID JSON".split(" ");

export class Columns {
  #list = html("div");
  element = card(
    "Columns",
    null,
    this.#list,
    html(
      "datalist",
      { id: "types" },
      TYPES.map((value) => html("option", { value })),
    ),
  );
  /** @type {{ found: Column, name: HTMLInputElement, type: HTMLInputElement }[]} */
  #rows = [];

  /**
   * Keeps the user's changes to the columns that the file still has.
   * @param {Column[]} columns
   */
  show(columns) {
    if (JSON.stringify(columns) === JSON.stringify(this.#rows.map(({ found }) => found))) {
      return;
    }
    this.#rows = columns.map((found, i) => {
      const old = this.#rows[i]?.found.name === found.name ? this.#rows[i] : null;
      const type = old && old.type.value !== old.found.type ? old.type.value : found.type;
      return {
        found,
        name: html("input", { value: old?.name.value ?? found.name, "aria-label": `Name of ${found.name}` }),
        type: html("input", { value: type, list: "types", "aria-label": `Type of ${found.name}` }),
      };
    });
    fill(
      this.#list,
      listing(
        ["In the file", "Name", "Type"],
        this.#rows.map(({ found, name, type }) => [found.name, name, type]),
      ),
    );
  }

  /** @returns {Record<string, string>} */
  changes() {
    const changes = this.#rows.flatMap(({ found, name, type }, i) => [
      ...(name.value === found.name ? [] : [[`name.${i}`, name.value.trim()]]),
      ...(type.value === found.type ? [] : [[`type.${i}`, type.value.trim()]]),
    ]);
    return Object.fromEntries(changes);
  }
}
