// What the npm scripts run. It must start on Node.js 20, and with no packages installed.
import { readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { dev } from "../cli/dev.js";
import { main, root, run, Stop } from "../cli/system.js";
import { wrangler } from "../cli/wrangler.js";
import { build } from "./build.js";
import { chromium, needPackages, needRust, python, WASM } from "./tools.js";

const [command, ...args] = process.argv.slice(2);
process.chdir(root);

function lint() {
  needPackages();
  needRust();
  run("cargo", ["fmt", "--check"]);
  run("cargo", ["clippy", "--locked", "--all-targets", "--", "-D", "warnings"]);
  run("cargo", ["clippy", "--locked", "--target", WASM, "-p", "cardstock-edge", "-p", "cardstock-app", "--", "-D", "warnings"]);
  run("biome", ["ci", "--error-on-warnings"]);
  run("tsc", []);
}

/** With arguments, runs only those end-to-end files. */
async function test() {
  await build();
  if (!args.length) {
    lint();
    run("cargo", ["test", "--locked", ...(process.env.CARDSTOCK_REFERENCE ? ["--", "--include-ignored"] : [])]);
  }
  chromium();
  for (const name of ["sdk-1", "sdk-03", "docs"]) python(name);
  const all = readdirSync("tests", { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".test.js"));
  const files = args.length ? args : all.map((path) => join("tests", path));
  run("node", ["--test", "--test-reporter=spec", "--test-concurrency=1", "--test-timeout=900000", ...files]);
}

await main(async () => {
  switch (command) {
    case "build":
      return build(args);
    case "prepare": {
      // npm runs this when it packs, which needs the build, but also when it installs the checkout's own packages.
      const isOwnInstall =
        realpathSync(process.env.INIT_CWD ?? ".") === realpathSync(root) && /^(ci|install)/.test(process.env.npm_command ?? "");
      return isOwnInstall || build();
    }
    case "start":
      await build();
      return dev(args);
    case "deploy":
      await build();
      return run("node", wrangler("deploy", ...args));
    case "lint":
      return lint();
    case "test":
      return test();
    case "bench":
      await build();
      return run("node", ["bench/run.js", ...args]);
    default:
      throw new Stop(`There is no script \`${command}\`.`);
  }
});
