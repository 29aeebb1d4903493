// Finds or installs what building and testing need. What is on the PATH already comes first.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { addToPath, cached, fromConda, isAtLeast, needNode, output, root, run, Stop } from "../cli/system.js";

export const WASM = "wasm32-unknown-unknown";
const RUST = "1.96.0";

export function needPackages() {
  needNode();
  const installed = join(root, "node_modules/.package-lock.json");
  if (!existsSync(installed) || statSync(installed).mtimeMs + 5000 < statSync(join(root, "package-lock.json")).mtimeMs) {
    run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], { cwd: root });
  }
  addToPath(join(root, "node_modules/.bin"));
}

export function needRust() {
  const isRecent = isAtLeast(output("rustc", "--version"), "1.91");
  const hasWasm = isRecent && existsSync(output("rustc", "--print", "target-libdir", "--target", WASM) ?? "");
  if (!hasWasm && !fromConda(`rust-${RUST}`, [`rust=${RUST}`, `rust-std-${WASM}=${RUST}`])) {
    if (!isRecent || !output("rustup", "--version")) {
      throw new Stop(`Cardstock needs Rust 1.91 or later, with the ${WASM} target. Install rustup or micromamba, and try again.`);
    }
    run("rustup", ["target", "add", WASM]);
  }
  // The command must be the very version of the library.
  const version = readFileSync(join(root, "Cargo.lock"), "utf8").match(/name = "wasm-bindgen"\s+version = "(.*)"/)?.[1];
  if (output("wasm-bindgen", "--version") !== `wasm-bindgen ${version}`) {
    const install = ["install", `wasm-bindgen-cli@${version}`, "--bin", "wasm-bindgen", "--locked", "--debug", "--root"];
    addToPath(cached(`wasm-bindgen-${version}`, (folder) => run("cargo", [...install, folder])));
  }
}

/**
 * The Python of an environment with the packages of `tests/python/NAME.txt`.
 * @param {string} name
 */
export function python(name) {
  const requirements = join(root, "tests/python", `${name}.txt`);
  const version = createHash("sha256").update(readFileSync(requirements)).digest("hex").slice(0, 8);
  const bin = cached(`python-${name}-${version}`, (folder) => {
    run("python3", ["-m", "venv", folder]);
    run(join(folder, "bin/pip"), ["install", "--quiet", "--disable-pip-version-check", "-r", requirements]);
  });
  return join(bin, "python");
}

/**
 * The path of a program that the system's package manager provides. As root on Debian it is installed.
 * @param {string[]} names the Debian package's, then others that it may go by
 */
export function systemProgram(...names) {
  const find = () => names.map((name) => output("which", name)).find(Boolean);
  if (!find() && process.getuid?.() === 0 && output("which", "apt-get")) {
    run("apt-get", ["update", "-qq"]);
    run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", names[0]], {
      env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
    });
  }
  const path = find();
  if (!path) throw new Stop(`This needs ${names[0]}. Install it with your package manager, and try again.`);
  return path;
}

export function chromium() {
  return process.env.CHROMIUM ?? systemProgram("chromium", "chromium-browser", "google-chrome");
}
