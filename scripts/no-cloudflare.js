// Takes the place of `cloudflare:workers` where the Worker's Wasm runs in Node.js, to check card files.
export const tracing = undefined;
