// The Worker's module. It only starts the Wasm; `src/platform` does the rest.
import { initSync, Registry, serve } from "../target/bound/edge.js";
import module from "./edge.wasm";

initSync({ module });

export { Registry };
export default { fetch: serve };
