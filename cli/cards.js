// Checks and publishes card files.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { root, Stop } from "./system.js";

/** Marks the revisions that this command made. */
const VIA = "cardstock publish";

/**
 * @typedef {{ rule: string, severity: string, message: string, line?: number, column?: number }} Finding
 * @typedef {{ path: string, id: string, findings: Finding[], members?: string, hostnames?: string[] }} CardFile
 * @typedef {{ revision: number, author: string, via: string | null, changes: string[] }} Revision
 */

/**
 * Reads files, and the `.json` files of folders, through the Worker's own Wasm.
 * @param {string[]} paths
 * @returns {Promise<CardFile[]>}
 */
async function read(paths) {
  const wasm = await import(pathToFileURL(join(root, "dist/rules.js")).href);
  wasm.initSync({ module: readFileSync(join(root, "dist/worker/edge.wasm")) });
  /** @param {string} folder */
  const inside = (folder) =>
    readdirSync(folder)
      .filter((name) => /^[^.].*\.json$/i.test(name))
      .sort()
      .map((name) => join(folder, name));
  const files = paths.flatMap((path) => (statSync(path).isDirectory() ? inside(path) : [path]));
  if (!files.length) throw new Stop("Name card files, or a folder with .json files in it.");
  return files.map((path) => {
    const name = basename(path).replace(/(\.private)?\.json$/i, "");
    return { ...JSON.parse(wasm.read_card_file(readFileSync(path), name)), path };
  });
}

/**
 * @param {string} path
 * @param {Finding[]} findings
 */
function print(path, findings) {
  for (const { line, column, severity, rule, message } of findings) {
    const text = `${path}${line ? `:${line}:${column}` : ""}: ${severity}: ${message} [${rule}]`;
    console.log(text.replace(/\p{Cc}/gu, " "));
  }
}

/** @param {string[]} paths */
export async function check(paths) {
  const files = await read(paths);
  for (const { path, findings } of files) print(path, findings);
  const failed = files.filter(({ findings }) => findings.some(({ severity }) => severity === "error"));
  if (failed.length) throw new Stop(`${failed.length} of ${files.length} files have errors.`);
  console.log(`${files.length} checked, no errors.`);
}

/**
 * Rehearses every file first, so that one bad file stops them all.
 * @param {import("./host.js").Host} host
 * @param {string[]} paths
 * @param {{ "dry-run"?: boolean, force?: boolean, reveal?: boolean }} options
 */
export async function publish(host, paths, { "dry-run": dryRun, force, reveal }) {
  const files = await read(paths);
  /** @type {(route: string) => Promise<Revision[]>} */
  const revisions = async (route) => (await (await host("GET", `${route}/revisions`, undefined, [404])).json()).revisions ?? [];
  /** @param {string} members @param {Revision | undefined} last @param {boolean} dry_run */
  const body = (members, last, dry_run) =>
    `{${members},${JSON.stringify({ expected_revision: last?.revision, reveal, via: VIA, dry_run }).slice(1)}`;
  const saves = [];
  const faults = [];
  const claims = new Map();
  for (const { path, id, findings, members, hostnames = [] } of files) {
    for (const claim of [`the id ${id}`, ...hostnames.map((name) => `${name} in default_for`)]) {
      if ((claims.get(claim) ?? path) !== path) faults.push(`${path}: ${claims.get(claim)} has ${claim} too.`);
      claims.set(claim, path);
    }
    if (!members) {
      print(path, findings);
      faults.push(`${path} cannot be read.`);
      continue;
    }
    const route = `cards/${encodeURIComponent(id)}`;
    const [last] = await revisions(route);
    const { changes, detail } = await (await host("PUT", route, body(members, last, true), [400, 403, 422])).json();
    if (detail) {
      faults.push(`${path}: ${detail.replace("send `reveal: true`", "add --reveal")}`);
    } else if (!changes.length) {
      console.log(`${id}: unchanged`);
    } else if (last && last.via !== VIA && !force) {
      faults.push(
        `${path}: ${last.author} changed ${id} on the host (revision ${last.revision}). Copy that change into the file, and add --force.`,
      );
    } else {
      saves.push({ id, path, route, changes, members, last });
    }
  }
  if (faults.length) throw new Stop(`${faults.join("\n")}\nNothing was published.`);

  for (const { id, path, route, changes, members, last } of saves) {
    // A card that an earlier file took a hostname from has a new revision, made by this very run.
    const since = last && !dryRun ? (await revisions(route)).filter(({ revision }) => revision > last.revision) : [];
    const isOwn = since.every(({ changes }) => changes.every((change) => change.includes(" /config/default_for")));
    const expected = (isOwn && since[0]) || last;
    const record = dryRun ? undefined : await (await host("PUT", route, body(members, expected, false))).json();
    console.log(`${id}: ${changes.join(", ")} (${record ? `revision ${record.revision}` : "dry run"})`);
    print(path, record?.findings ?? []);
  }
}
