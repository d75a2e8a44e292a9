// A place in the console is a page and some names, after the # of the URL.

/** @param {string[]} names */
export function address(...names) {
  return `#/${names.map(encodeURIComponent).join("/")}`;
}

/** @returns {string[]} */
export function currentAddress() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}
