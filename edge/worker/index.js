// The Worker's entry. The build copies it beside the files that it imports.
import * as edge from "./edge.js";
import module from "./edge_bg.wasm";

// Rust's futures wake through it, and the runtime's own leaves JavaScript on each call.
const resolved = Promise.resolve();
globalThis.queueMicrotask = (task) => void resolved.then(task);

edge.initSync({ module });
const state = edge.__worker_init_state();

export default {
  fetch(request, env, context) {
    // A panic leaves the module's memory in doubt, so the next request gets a new one.
    if (state.criticalError) {
      state.criticalError = false;
      edge.__wbg_reset_state();
    }
    const response = edge.fetch(request, env, context);
    // If the client leaves, the request still runs to its end, where Rust frees its memory.
    context.waitUntil(response);
    return response;
  },
};
