// The requests by which the page gets the model and a batch, and returns the vectors.
import { api, body, byId, request, type Schema } from "@/api";
import type { EncoderWorker } from "./EncoderWorker";
import type { Layout } from "./messages";

export async function downloadWeights(
  { version, pieces }: Layout,
  signal: AbortSignal,
  onProgress: (share: number) => void,
) {
  const parts: Blob[] = [];
  for (let piece = 0; piece < pieces; piece++) {
    onProgress(piece / pieces);
    const params = { query: { version, piece } };
    const answer = api.GET("/api/search/encoder/weights", { params, signal, parseAs: "blob" });
    parts.push(await body(answer));
  }
  return new Blob(parts);
}

export async function takeLease({ version }: Layout, passages: number) {
  return (await body(api.POST("/api/search/leases", { body: { version, passages } }))).lease;
}

/** Embeds a batch and sends its vectors. If it cannot, or the tab closes, it gives the lease back. */
export async function fulfilLease(lease: Schema<"LeasedBatch">, worker: EncoderWorker) {
  function release() {
    // If this request is lost, the lease expires by itself.
    api.DELETE("/api/search/leases/{id}", { ...byId(lease.id), keepalive: true }).catch(() => {});
  }
  addEventListener("pagehide", release);
  try {
    const vectors = await worker.embed(lease);
    const headers = { "Content-Type": "application/octet-stream" };
    await request(`/api/search/leases/${lease.id}`, { method: "PUT", headers, body: vectors });
  } catch (error) {
    release();
    throw error;
  } finally {
    removeEventListener("pagehide", release);
  }
}
