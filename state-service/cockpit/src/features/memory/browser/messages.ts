import type { Schema } from "@/api";

export type BackEnd = "webgpu" | "wasm";

export type Layout = Schema<"Encoder">;

export type Batch = Pick<Schema<"LeasedBatch">, "windows" | "rows">;

/** What the page asks of the worker, one request at a time. */
export type WorkerRequest =
  | { kind: "load"; layout: Layout; weights: Blob; mayUseGpu: boolean }
  | { kind: "embed"; batch: Batch };

export type WorkerReply =
  | { kind: "loaded"; backEnd: BackEnd }
  | { kind: "embedded"; vectors: Float32Array<ArrayBuffer> }
  | { kind: "failed"; cause: string };
