import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  currentCompletions,
  selectedCompletionIndex,
  setSelectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewline } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { statementAt, statements } from "../sql/statements.js";
import { errorMark, markError } from "./error-mark.js";
import { sqlLanguage } from "./language.js";

/** @import { SqlError } from "../sql/client.js" */
/** @import { Statement } from "../sql/statements.js" */
/** @import { Vocabulary } from "./vocabulary.js" */

/**
 * Takes the chosen completion, or else the first.
 * @param {EditorView} view
 */
function complete(view) {
  if (currentCompletions(view.state).length > 0 && selectedCompletionIndex(view.state) === null) {
    view.dispatch({ effects: setSelectedCompletion(0) });
  }
  return acceptCompletion(view);
}

export class Editor {
  #language = new Compartment();
  #view;

  /**
   * @param {Vocabulary} vocabulary
   * @param {() => void} run
   * @param {() => void} onEdit
   */
  constructor(vocabulary, run, onEdit) {
    const runs = () => {
      run();
      return true;
    };
    let wasAsked = false;
    this.#view = new EditorView({
      extensions: [
        EditorView.cspNonce.of(document.querySelector("script")?.nonce ?? ""),
        EditorView.contentAttributes.of({ "aria-label": "SQL" }),
        EditorView.lineWrapping,
        placeholder("Write SQL here. Ctrl+Space completes names."),
        lineNumbers(),
        history(),
        bracketMatching(),
        autocompletion({
          override: [
            (context) => {
              wasAsked = context.explicit;
              return vocabulary.complete(context);
            },
          ],
          icons: false,
          // Enter takes only a completion that was asked for, or chosen with the arrows.
          selectOnOpen: false,
        }),
        errorMark,
        EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit()),
        this.#language.of(sqlLanguage(vocabulary.keywords)),
        // Tab only takes a completion. Otherwise it leaves the editor, as anywhere else.
        keymap.of([
          { key: "Mod-Enter", run: runs },
          { key: "Tab", run: complete },
          { key: "Enter", run: (view) => (wasAsked && complete(view)) || insertNewline(view) },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
      ],
    });
    this.element = this.#view.dom;
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** It can be undone. */
  set text(sql) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: sql } });
  }

  focus() {
    this.#view.focus();
  }

  /** @param {Set<string>} keywords */
  setKeywords(keywords) {
    this.#view.dispatch({ effects: this.#language.reconfigure(sqlLanguage(keywords)) });
  }

  /** @returns {Statement[]} those in the selection, or else the one at the cursor */
  chosen() {
    const { from, to, empty } = this.#view.state.selection.main;
    if (empty) {
      const one = statementAt(this.text, from);
      return one ? [one] : [];
    }
    return statements(this.text.slice(from, to)).map((each) => ({
      ...each,
      from: from + each.from,
      to: from + each.to,
    }));
  }

  /** Takes away what the last run and the last keys left. */
  tidy() {
    closeCompletion(this.#view);
    this.#view.dispatch({ effects: markError.of(null) });
  }

  /**
   * @param {Statement} statement
   * @param {SqlError} error
   * @returns {boolean} whether the error has a place, in text that is still there
   */
  markError({ from, to, sql }, { place, message }) {
    const lines = sql.split("\n");
    if (!place || place.line > lines.length || this.text.slice(from, to) !== sql) {
      return false;
    }
    // The server counts code points.
    const before = [...lines.slice(0, place.line - 1), [...lines[place.line - 1]].slice(0, place.column - 1).join("")];
    const at = from + before.join("\n").length;
    this.#view.dispatch({ effects: [markError.of({ at, message }), EditorView.scrollIntoView(at, { yMargin: 40 })] });
    return true;
  }
}
