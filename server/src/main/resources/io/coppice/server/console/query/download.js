// Saves a whole result, by running its query again in the file's format.
import { SqlError, newId } from "../sql/client.js";
import { saveFile } from "../ui/forms.js";
import { findInLog } from "./log.js";

/** @import { Run } from "./run.js" */

export const DOWNLOADS = [
  { label: "CSV", format: "CSVForSpreadsheets", extension: "csv" },
  { label: "JSON", format: "JSONEachRow", extension: "jsonl" },
  { label: "Parquet", format: "Parquet", extension: "parquet" },
];

/**
 * @param {Run} run
 * @param {(typeof DOWNLOADS)[number]} kind
 * @param {AbortSignal} signal
 */
export async function download({ session, sql, parameters }, { format, extension }, signal) {
  const id = newId();
  // Read-only, so that a statement that wrote something cannot write it twice.
  const response = await session.send(
    sql,
    { ...parameters, default_format: format, query_id: id },
    { readonly: "2", log_queries: "1" },
    signal,
  );
  if (response.headers.get("X-ClickHouse-Format") !== format) {
    await response.body?.cancel();
    throw new Error("The query names a format of its own. Take its FORMAT clause out to download it.");
  }
  const file = await response.blob().catch(async (cause) => {
    const exception = signal.aborted ? "" : (await findInLog(session.client, id, false))?.exception;
    const why = exception ? new SqlError(exception).message : "The connection to the server broke.";
    throw new Error(`The download failed, and nothing was saved. ${why}`, { cause });
  });
  saveFile(file, `result.${extension}`);
}
