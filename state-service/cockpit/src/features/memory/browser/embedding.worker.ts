// echod knows this file by its name, and lets it alone compile WebAssembly: see routes/cockpit.rs.
import { defaultDevice, init } from "@jax-js/jax";
import { loadEncoder } from "./encoder";
import type { BackEnd, WorkerReply, WorkerRequest } from "./messages";

let embed: Awaited<ReturnType<typeof loadEncoder>> | undefined;

async function chooseBackEnd(mayUseGpu: boolean): Promise<BackEnd> {
  const hasGpu = mayUseGpu && (await init("webgpu")).includes("webgpu");
  const backEnd = hasGpu ? "webgpu" : "wasm";
  defaultDevice(backEnd);
  return backEnd;
}

async function answer(request: WorkerRequest): Promise<WorkerReply> {
  if (request.kind === "load") {
    const backEnd = await chooseBackEnd(request.mayUseGpu);
    embed = await loadEncoder(request.layout, request.weights);
    return { kind: "loaded", backEnd };
  }
  if (!embed) throw new Error("The model is not loaded");
  return { kind: "embedded", vectors: await embed(request.batch) };
}

addEventListener("message", async ({ data }: MessageEvent<WorkerRequest>) => {
  const failed = (error: unknown): WorkerReply => ({ kind: "failed", cause: String(error) });
  postMessage(await answer(data).catch(failed));
});
