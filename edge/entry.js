// The Worker's module. It only starts the Wasm; `src/platform` does the rest.
import { initSync, Registry, serve, warm_up } from "../target/bound/edge.js";
import module from "./edge.wasm";

initSync({ module });
warm_up();

export { Registry };
export default { fetch: serve };
