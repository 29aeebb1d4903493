import init from "../../target/bound/editor.js";
import wasm from "../../target/bound/editor_bg.wasm";

export const start = () => init({ module_or_path: new URL(`${wasm}`, import.meta.url) });
