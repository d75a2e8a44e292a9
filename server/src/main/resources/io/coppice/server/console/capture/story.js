// Joins a row's versions into one story, also where its key changed, or where it has none.
import { MOST_VERSIONS, idOf, latestFirst } from "./history.js";

/** @import { Commit, History, Version } from "./history.js" */

/**
 * @typedef {object} Event
 * @property {string} what
 * @property {string} at
 * @property {{ actor: string | null, reason: string | null }} [who]
 * @property {string | null} [xid] its transaction
 * @property {string} [gap] the one in which it happened
 * @property {Version} [version] the one that it began
 * @property {Version} [before] the one that this replaced
 */

/** Each costs two queries. */
const MOST_LINKS = 50;

/**
 * How a version ended that no other of the same key follows.
 * @param {History} history
 * @param {string} at
 * @param {Commit[]} commits
 * @returns {Event}
 */
export function ending(history, at, commits) {
  const gap = history.gapAt(at);
  if (gap) {
    return { what: history.hasKey ? "Deleted in a gap" : "Changed or deleted in a gap", at, gap };
  }
  const own = commits.filter((commit) => commit.at === at);
  const who = own.find(({ kind }) => kind === "delete") ?? own.find(({ kind }) => kind === "truncate");
  return { what: !who ? "Ended" : who.kind === "delete" ? "Deleted" : "Truncated", at, who: who ?? own[0] };
}

/**
 * @param {History} history
 * @param {Version} row
 */
async function linkedVersions(history, row) {
  const own = await history.versionsOf(row.key);
  const versions = history.hasKey ? own : own.filter(({ from }) => from === row.from).slice(0, 1);
  /** @type {Map<Version, Version>} */
  const previous = new Map();
  /** @param {Version[]} ofOneKey the latest first */
  const chain = (ofOneKey) =>
    ofOneKey.forEach((version, i) => ofOneKey[i + 1]?.to === version.from && previous.set(version, ofOneKey[i + 1]));
  chain(versions);
  let isCut = versions.length === MOST_VERSIONS;
  let links = 0;

  /**
   * The version at the other side of a change of key. It joins the story with its unbroken neighbours.
   * @param {Version} version
   * @param {boolean} forwards
   */
  async function across(version, forwards) {
    const time = forwards ? version.to : version.from;
    if (!time || ++links > MOST_LINKS) {
      isCut ||= time !== null;
      return undefined;
    }
    const key = await history.otherKey(version.key, time, forwards ? "old_row" : "new_row");
    /** @param {Version} other */
    const meets = (other) => (forwards ? other.from : other.to) === time;
    const known = key && versions.find((other) => idOf(other.key) === idOf(key) && meets(other));
    if (!key || known) {
      return known ?? undefined;
    }
    const others = await history.versionsOf(key);
    isCut ||= others.length === MOST_VERSIONS;
    const first = others.findIndex(meets);
    if (first < 0) {
      return undefined;
    }
    let [low, high] = [first, first];
    while (history.hasKey && forwards && others[low - 1]?.from === (others[low].to ?? "")) {
      low--;
    }
    while (history.hasKey && !forwards && others[high + 1]?.to === others[high].from) {
      high++;
    }
    const run = others.slice(low, high + 1);
    chain(run);
    versions.push(...run);
    return others[first];
  }

  // The list grows while it is walked.
  for (const version of versions) {
    const before = previous.has(version) ? undefined : await across(version, false);
    if (before) {
      previous.set(version, before);
    }
    const after = [...previous.values()].includes(version) ? undefined : await across(version, true);
    if (after) {
      previous.set(after, version);
    }
  }
  // Of a cut history, the oldest version serves only to compare the next with.
  return {
    versions: versions.filter((version) => version !== own[MOST_VERSIONS - 1] || !history.hasKey),
    previous,
    isCut,
  };
}

/**
 * @param {History} history
 * @param {Version} row
 * @returns {Promise<{ events: Event[], isCut: boolean }>} the latest first
 */
export async function storyOf(history, row) {
  const { versions, previous, isCut } = await linkedVersions(history, row);
  if (versions.length === 0) {
    return { events: [], isCut };
  }
  const commits = await history.commitsAt([...new Set(versions.flatMap(({ from, to }) => (to ? [from, to] : [from])))]);
  const replaced = new Set(previous.values());
  const events = versions.flatMap((version) => {
    const { from: at, to } = version;
    const [before, gap] = [previous.get(version), history.gapAt(at)];
    /** @param {string} kind */
    const has = (kind) => commits.some((commit) => commit.at === at && commit.kind === kind);
    const update = history.hasKey && before && idOf(before.key) !== idOf(version.key) ? "Key changed" : "Updated";
    const start = has("snapshot") ? "Copied" : has("insert") ? "Inserted" : "Began";
    /** @type {Event} */
    const began = gap
      ? { what: before ? "Changed in a gap" : "Found after a gap", at, gap, version, before }
      : { what: before ? update : start, at, xid: version.xid, who: version, version, before };
    return to && !replaced.has(version) ? [{ ...ending(history, to, commits), xid: version.endedXid }, began] : [began];
  });
  return { events: events.sort((a, b) => latestFirst(a.at, b.at)), isCut };
}
