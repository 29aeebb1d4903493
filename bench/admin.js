// Each admin route and MCP tool, on a small card, a large one and one near the limit.
import assert from "node:assert/strict";
import { largeCard } from "../tests/support/cards.js";
import { call, startHost } from "../tests/support/host.js";
import { medians, table } from "./measure.js";

const SIZES = [12, 240, 2300];

export async function run() {
  const host = await startHost({ direct: true });
  /** @type {Record<string, number[]>} */
  const times = {};
  const jwks = (await call(`${host.url}/.well-known/jwks.json`)).json;
  for (const count of SIZES) {
    const [card_id, card] = [`c${count}`, largeCard(count)];
    let { revision } = await host.save(card_id, card);
    const [path, served] = [`cards/${card_id}`, (await host.publicCard(card_id)).json];
    /** @param {string} method @param {string} route @param {object} [body] */
    const api = (method, route, body) =>
      host.admin(method, route, body).then(({ status, text, json }) => (status < 300 ? json : assert.fail(text)));
    /** @param {string} name @param {(round: number) => object} [input] */
    const tool = (name, input) => ({
      [`MCP ${name}`]: (/** @type {number} */ n) =>
        host.tool(name, { card_id, ...input?.(n) }).then(({ isError, content }) => assert.ok(!isError, content[0].text)),
    });
    /** @type {Record<string, (round: number) => Promise<unknown>>} */
    const works = {
      "Save a card": async (n) =>
        ({ revision } = await api("PUT", path, { card: { ...card, version: `${n}` }, expected_revision: revision })),
      "Read a card": () => api("GET", path),
      "Roll back": (n) => api("POST", `${path}/rollback`, { revision: revision - n }),
      "List revisions": () => api("GET", `${path}/revisions`),
      "List cards": () => api("GET", "cards"),
      "Issue a key": () => api("POST", `${path}/keys`, { name: "k" }),
      "Lint, with client verdicts": () => api("POST", "lint", card),
      Fix: () => api("POST", "fix", card),
      Convert: () => api("POST", "convert?to=0.3", card),
      Verify: () => api("POST", "verify", { card: served, jwks }),
      "Export a page": () => api("GET", "export"),
      ...tool("get_agent_card"),
      ...tool("get_agent_card_spec"),
      ...tool("update_agent_card", (n) => ({ description: `Version ${n}.` })),
      ...tool("add_agent_skill", (n) => ({ skill_id: `new-${n}`, name: "New", description: "Is new.", tags: ["new"] })),
      ...tool("update_agent_skill", (n) => ({ skill_id: `new-${n}`, extended_only: true })),
      ...tool("remove_agent_skill", (n) => ({ skill_id: `new-${n}` })),
      ...tool("check_agent_card"),
      ...tool("view_agent_card"),
    };
    for (const [name, work] of Object.entries(works)) times[name] = [...(times[name] ?? []), ...(await medians(15, work))];
    await api("DELETE", path);
  }
  table(["Median ms", ...SIZES.map((count) => `${count} skills`)], ...Object.entries(times).map(([name, all]) => [name, ...all]));
  await host.stop();
}
