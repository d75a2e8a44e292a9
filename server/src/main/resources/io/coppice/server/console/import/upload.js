// Sends a file to the server. The browser streams it from the disk, and only XMLHttpRequest tells how far it is.
import { SqlError } from "../sql/client.js";

/** @import { Client } from "../sql/client.js" */

/**
 * @param {Client} client its signal cancels the upload
 * @param {File} file
 * @param {(sent: number) => void} onProgress
 * @returns {Promise<{ upload: string, table: string }>} the upload's id, and the table that its name suggests
 */
export async function upload(client, file, onProgress) {
  // This asks for a password that has changed, before the long transfer.
  await client.rows("SELECT 1");
  const request = new XMLHttpRequest();
  request.open("POST", `console/import/upload?${new URLSearchParams({ name: file.name })}`);
  Object.entries(client.login.headers).forEach(([name, value]) => request.setRequestHeader(name, value));
  request.upload.addEventListener("progress", ({ loaded }) => onProgress(loaded));
  client.signal.addEventListener("abort", () => request.abort());
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(file);
  });
  if (request.status === 0) {
    throw new Error(`${file.name} could not be sent. It may be a folder, or the connection to the server broke.`);
  }
  if (request.status !== 200) {
    throw new SqlError(request.responseText);
  }
  return JSON.parse(request.responseText);
}
