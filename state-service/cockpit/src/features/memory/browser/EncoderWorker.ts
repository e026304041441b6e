import type { Batch, Layout, WorkerReply, WorkerRequest } from "./messages";

/** The browser could not compute, whereas other errors are the network's or the server's. */
export class ComputeError extends Error {}

type Reply<Kind> = Extract<WorkerReply, { kind: Kind }>;

/** The page's end of the worker. It takes one request at a time. */
export class EncoderWorker {
  private readonly worker = new Worker(new URL("./embedding.worker.ts", import.meta.url), {
    type: "module",
  });

  constructor(private readonly signal: AbortSignal) {}

  /** Returns the back end that the worker chose. */
  async load(layout: Layout, weights: Blob, mayUseGpu: boolean) {
    return (await this.ask("loaded", { kind: "load", layout, weights, mayUseGpu })).backEnd;
  }

  async embed(batch: Batch) {
    return (await this.ask("embedded", { kind: "embed", batch })).vectors;
  }

  /** Frees the model's memory. */
  close() {
    this.worker.terminate();
  }

  private ask<Kind extends WorkerReply["kind"]>(expected: Kind, request: WorkerRequest) {
    this.signal.throwIfAborted();
    const { promise, resolve, reject } = Promise.withResolvers<Reply<Kind>>();
    this.worker.onmessage = ({ data }: MessageEvent<WorkerReply>) => {
      if (data.kind === expected) resolve(data as Reply<Kind>);
      else reject(new ComputeError(data.kind === "failed" ? data.cause : data.kind));
    };
    this.worker.onerror = (event) => {
      event.preventDefault();
      reject(new ComputeError(event.message ?? "The worker could not be started"));
    };
    const abort = () => reject(this.signal.reason);
    this.signal.addEventListener("abort", abort);
    this.worker.postMessage(request);
    return promise.finally(() => this.signal.removeEventListener("abort", abort));
  }
}
