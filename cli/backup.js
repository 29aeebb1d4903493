// An export is the host's pages, one to a line. They stay text here, so no number is rounded.
import { appendFileSync, createReadStream, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { Stop } from "./system.js";

const ATTEMPTS = 3;

/**
 * False if the host changed between two pages.
 * @param {import("./host.js").Host} host
 * @param {string} file
 */
async function download(host, file) {
  writeFileSync(file, "", { mode: 0o600 });
  let first;
  for (let cursor = ""; cursor !== null; ) {
    const text = await (await host("GET", `export?cursor=${encodeURIComponent(cursor)}`)).text();
    const page = JSON.parse(text);
    first ??= page.serial;
    if (page.serial !== first) return false;
    appendFileSync(file, `${text}\n`);
    cursor = page.next_cursor;
  }
  return true;
}

/**
 * @param {import("./host.js").Host} host
 * @param {string} file
 * @param {boolean} force
 */
export async function exportAll(host, file, force) {
  if (existsSync(file) && !force) throw new Stop(`${file} exists; choose another name, or add --force.`);
  const partial = `${file}.partial`;
  try {
    for (let attempt = 1; !(await download(host, partial)); attempt++) {
      if (attempt === ATTEMPTS) throw new Stop("The host kept changing during the export; try again when it is quiet.");
    }
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
  console.log(`Exported to ${file}. It holds hidden skills, so keep it private.`);
}

/**
 * Not `readline`, which also ends a line at U+2028 and U+2029. JSON leaves those raw in a string.
 * @param {string} file
 */
async function* lines(file) {
  let rest = "";
  for await (const chunk of createReadStream(file, "utf8")) {
    const parts = `${rest}${chunk}`.split("\n");
    rest = parts.pop() ?? "";
    yield* parts;
  }
  yield rest;
}

/**
 * @param {import("./host.js").Host} host
 * @param {string} file
 * @param {{ overwrite?: boolean, reveal?: boolean }} options
 */
export async function importAll(host, file, { overwrite = false, reveal = false }) {
  for await (const page of lines(file)) {
    if (!page.trim()) continue;
    const response = await host("POST", `import?overwrite=${overwrite}&reveal=${reveal}`, page);
    if (response.status !== 200) continue;
    const { cards, replaced = [], needs_provider_secret: closed } = await response.json();
    console.log(`Imported ${cards} card${cards === 1 ? "" : "s"}.`);
    if (replaced.length) console.log(`Replaced, with their settings, keys and revisions: ${replaced.join(", ")}.`);
    if (closed.length) console.log(`Set the provider's secret again on: ${closed.join(", ")}. An export never holds it.`);
    return;
  }
  throw new Stop(`Nothing was imported: ${file} ends before its last page.`);
}
