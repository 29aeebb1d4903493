import init from "../../target/bound/tester.js";
import wasm from "../../target/bound/tester_bg.wasm";

export const start = () => init({ module_or_path: new URL(`${wasm}`, import.meta.url) });
