// How a file is to be read, where it does not say so itself. Errors name these settings, so the form does too.
import { html } from "../ui/dom.js";
import { field, select } from "../ui/forms.js";

/**
 * Each has a label, a parameter, and either its values or an example.
 * @type {[string, string, Record<string, string> | string][]}
 */
const OPTIONS = [
  ["Format", "format", "By the extension"],
  ["Encoding", "input_format_encoding", "UTF-8"],
  ["Sheet", "input_format_sheet", "The only one"],
  ["File in the archive", "input_format_archive_entry", "All"],
  ["Delimiter", "format_csv_delimiter", "Detected"],
  ["First row", "input_format_csv_detect_header", { 0: "is data" }],
  ["Lines to pass over", "input_format_csv_skip_first_lines", "0"],
  [
    "Doubtful lines",
    "input_format_doubtful_lines",
    { skip: "pass over", keep: "keep as rows", keep_all: "keep every line" },
  ],
  ["Empty rows", "input_format_skip_empty_rows", { 1: "pass over", 0: "keep" }],
  ["Dates", "input_format_date_order", { dmy: "day first", mdy: "month first" }],
  ["First year, for two digits", "input_format_first_year", "such as 1970"],
  ["Decimal separator", "input_format_decimal_separator", { ".": "point", ",": "comma" }],
  ["Ambiguous columns", "input_format_ambiguous_as_text", { 1: "keep as text" }],
  ["Text for NULL", "format_csv_null_representation", "\\N"],
  ["Quotes within quotes", "input_format_csv_backslash_escapes", { 1: "follow a backslash" }],
  ["Columns that the table lacks", "input_format_skip_unknown_fields", { 1: "leave out" }],
];

export function readingOptions() {
  const controls = OPTIONS.map(([, , values]) =>
    typeof values === "string"
      ? html("input", { placeholder: values, spellcheck: "false" })
      : select([["", "Automatic"], ...Object.entries(values)]),
  );
  const fields = OPTIONS.map(([label, parameter], i) => field(label, controls[i], parameter));
  return {
    element: html("details", {}, html("summary", {}, "How to read it"), html("div", { class: "options" }, fields)),
    /** @returns {Record<string, string>} those that were chosen */
    chosen: () =>
      Object.fromEntries(OPTIONS.flatMap(([, name], i) => (controls[i].value ? [[name, controls[i].value]] : []))),
  };
}
