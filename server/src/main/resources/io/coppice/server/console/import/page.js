// Takes a file that is dropped on any page, or chosen here.
import { address } from "../ui/address.js";
import { button, fill, html } from "../ui/dom.js";
import { bytes } from "../ui/figures.js";
import { card, failure, meter } from "../ui/panels.js";
import { Review } from "./review.js";
import { upload } from "./upload.js";

/** @import { Client } from "../sql/client.js" */

export class ImportPage {
  #client;
  #chooser = html("input", { type: "file", "aria-label": "File" });
  #problem = html("div");
  #work = html("div", { class: "stack" });
  #sending = new AbortController();
  /** @type {Review | null} */
  #review = null;

  /** @param {Client} client */
  constructor(client) {
    this.#client = client;
    const target = html(
      "div",
      { class: "card empty drop" },
      html("strong", {}, "Drop a file on the page, or choose one"),
      html(
        "p",
        {},
        "CSV, TSV, JSON lines, Parquet or a workbook, also compressed. You see its rows before any is stored.",
      ),
      this.#chooser,
    );
    this.element = html("div", { class: "page" }, html("main", { class: "alone" }, target, this.#problem, this.#work));
    this.#chooser.addEventListener("change", () => {
      this.#take([...(this.#chooser.files ?? [])]);
      this.#chooser.value = "";
    });
    /** @param {DragEvent} event */
    const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
    addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
    addEventListener(
      "drop",
      (event) => {
        if (hasFiles(event)) {
          // Or else the editor would take the file as its text.
          event.stopPropagation();
          event.preventDefault();
          location.hash = address("import");
          this.#take([...(event.dataTransfer?.files ?? [])]);
        }
      },
      { capture: true },
    );
    addEventListener("beforeunload", (event) => this.#review?.isImporting && event.preventDefault());
  }

  enter() {
    this.#chooser.focus();
  }

  /** @param {File[]} files */
  async #take(files) {
    const obstacle = this.#review?.isImporting
      ? "An import is running. Wait for it, or cancel it, and then choose the next file."
      : files.length > 1 && "Drop one file at a time, or a ZIP archive of files with the same columns.";
    fill(this.#problem, obstacle && failure(obstacle));
    if (obstacle || files.length === 0) {
      return;
    }
    const [file] = files;
    this.#review?.discard();
    this.#review = null;
    this.#sending.abort();
    const sending = (this.#sending = new AbortController());
    const progress = html("div", { class: "padded stack" }, "Sending…");
    const cancel = button("Cancel", "end", () => {
      sending.abort();
      fill(this.#work);
      this.enter();
    });
    fill(this.#work, card(file.name, cancel, progress));
    try {
      const sent = await upload(this.#client.until(sending.signal), file, (size) =>
        fill(progress, `Sent ${bytes(size)} of ${bytes(file.size)}`, meter(size / file.size)),
      );
      /** @type {{ name: string }[]} */
      const databases = await this.#client
        .until(sending.signal)
        .rows(
          "SELECT name FROM system.databases WHERE lower(name) NOT IN ('system', 'pg_catalog', 'information_schema', 'hologres') ORDER BY name",
        );
      this.#review = new Review(
        this.#client,
        file,
        sent,
        databases.map(({ name }) => name),
      );
      fill(this.#work, this.#review.element);
      this.#review.begin();
    } catch (error) {
      if (!sending.signal.aborted) {
        fill(this.#work, failure(error));
      }
    }
  }
}
