// The Worker's module. It only starts the Wasm; `src/platform` does the rest.
import { initSync, Registry, serve, warm_up } from "../target/bound/edge.js";
import module from "./edge.wasm";

initSync({ module });
warm_up();

export { Registry };
export default {
  /**
   * A short body, such as a JSON-RPC call's, is read here, so that a warm answer needs no task in Rust.
   * @param {Request} request
   * @param {unknown} env
   */
  fetch(request, env) {
    const isShort = request.method === "POST" && Number(request.headers.get("content-length") ?? Infinity) <= 1024;
    return isShort ? request.bytes().then((body) => serve(request, env, body)) : serve(request, env);
  },
};
