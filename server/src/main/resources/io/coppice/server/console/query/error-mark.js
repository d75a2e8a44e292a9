// Underlines the place of an error, with its message below that line, until the next edit.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, WidgetType } from "@codemirror/view";
import { html } from "../ui/dom.js";

/** @import { StateEffectType } from "@codemirror/state" */

/** @type {StateEffectType<{ at: number, message: string } | null>} */
export const markError = StateEffect.define();

const UNDERLINE = Decoration.mark({ class: "error-place" });

class Note extends WidgetType {
  /** @param {string} message */
  constructor(message) {
    super();
    this.message = message;
  }

  toDOM() {
    return html("div", { class: "error-note", role: "alert" }, this.message);
  }
}

export const errorMark = StateField.define({
  create: () => Decoration.none,
  update(marks, change) {
    const effect = change.effects.find((each) => each.is(markError));
    if (!effect?.value) {
      return effect || change.docChanged ? Decoration.none : marks;
    }
    const line = change.newDoc.lineAt(effect.value.at);
    // An error at the end of a line goes under its last character.
    const from = Math.max(line.from, Math.min(effect.value.at, line.to - 1));
    const word = /^(?:[\p{L}\w.]+|'[^']*'|`[^`]*`|.?)/u.exec(line.text.slice(from - line.from))?.[0] ?? "";
    const note = Decoration.widget({ widget: new Note(effect.value.message), block: true, side: 1 }).range(line.to);
    return Decoration.set(word ? [UNDERLINE.range(from, from + word.length), note] : [note]);
  },
  provide: (field) => EditorView.decorations.from(field),
});
