// @ts-nocheck
// Chromium, kept to loopback. A page that throws, or breaks its Content-Security-Policy, fails its test.
import assert from "node:assert/strict";
import { join } from "node:path";
import { AxeBuilder } from "@axe-core/playwright";
import { chromium as playwright } from "@playwright/test";
import { chromium } from "../../scripts/tools.js";

export function launch() {
  const args = ["--disable-background-networking", "--no-proxy-server", "--enable-precise-memory-info"];
  args.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost");
  return playwright.launch({ executablePath: chromium(), args });
}

export async function visit(t, browser, url, options) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    ...options,
  });
  context.setDefaultTimeout(15_000);
  const faults = [];
  context.on("weberror", (thrown) => faults.push(thrown.error().stack));
  context.on(
    "console",
    (line) =>
      /Content Security Policy|panicked/.test(line.text()) &&
      !line.location().url.includes("/interaction") &&
      faults.push(line.text()),
  );
  const page = await context.newPage();
  t.after(async () => {
    await picture(page, t.name.slice(0, 40).replace(/\W+/g, "-"));
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/** Finds controls by their exact accessible names. */
export function controls(scope) {
  const role = (kind) => (name) => scope.getByRole(kind, { name, exact: true });
  return {
    button: role("button"),
    field: (name) => scope.getByLabel(name, { exact: true }),
    click: (name) => role("button")(name).click(),
    tab: (name) => role("tab")(name).click(),
    fill: (name, text) => scope.getByLabel(name, { exact: true }).fill(text),
    unfold: (name) => scope.locator("summary", { hasText: name }).click(),
  };
}

export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** With SCREENSHOTS set to a folder, pictures of the screens go there. */
export async function picture(page, name) {
  if (process.env.SCREENSHOTS && !page.isClosed())
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
}

/** Checks the screen with axe in both themes, and that it fits 380 px. */
export async function inspect(page, name) {
  for (const [colorScheme, width] of [
    ...(process.env.SCREENSHOTS
      ? [
          ["light", 380],
          ["dark", 1280],
        ]
      : []),
    ["dark", 380],
    ["light", 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await picture(page, `${name}-${colorScheme}-${width}`);
    const { violations } = await new AxeBuilder({ page }).analyze();
    assert.deepEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${name}, ${colorScheme}: ${id} ${html}`)),
      [],
    );
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${name} is wider than ${width} px`);
  }
}
