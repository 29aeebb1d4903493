// CPU time of a new isolate's first request, and of saves, for the free plan's limit.
import { setTimeout as sleep } from "node:timers/promises";
import { largeCard } from "../tests/support/cards.js";
import { untidyCard } from "./cards.js";
import { quantile, table } from "./measure.js";
import { probedHost } from "./probe.js";

export async function run() {
  const rows = [];
  for (const [name, card] of Object.entries({
    "12 skills": largeCard(12),
    "120 skills": largeCard(120),
    "240 skills": largeCard(240),
    "60 untidy": untidyCard(60),
    "240 untidy": untidyCard(240),
  })) {
    const warm = await probedHost();
    const saves = [];
    for (let n = 0; n < 21; n++) {
      const body = { card: { ...card, version: `${n}` }, expected_revision: n };
      saves.push(await warm.cpu(() => warm.admin("PUT", "cards/a", body)));
    }
    await sleep(1500);
    await warm.save("b", card);
    await sleep(1500);
    await warm.stop();
    const [first, next] = /** @type {number[][]} */ ([[], []]);
    for (let n = 0; n < 9; n++) {
      const cold = await probedHost({ state: warm.state, vars: warm.vars });
      first.push(await cold.cpu(() => cold.publicCard("a")));
      next.push(await cold.cpu(() => cold.publicCard("b")));
      await cold.stop();
    }
    rows.push([name, quantile(first), quantile(next), quantile(saves)]);
  }
  table(["CPU ms", "A new isolate's first card", "Its next card", "A save"], ...rows);
}
