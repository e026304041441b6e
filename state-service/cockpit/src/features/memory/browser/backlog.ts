// Watches the user's backlog, and embeds it while the server does too.
import { ApiError, api, body, refresh } from "@/api";
import { ComputeError, EncoderWorker } from "./EncoderWorker";
import { downloadWeights, fulfilLease, takeLease } from "./leases";
import { activity, tally } from "./status";

const POLL_MS = 15_000;
/** The server embeds fewer before a browser has loaded the model. */
const SMALLEST_BACKLOG = 32;
const FIRST_BATCH = 2;
const LARGEST_BATCH = 32;
/** The share of its lease that a batch should take, which leaves room for longer passages. */
const SHARE_OF_LEASE = 0.1;
const MAX_FAILURES = 3;

export const isRefusal = (error: unknown) => error instanceof ApiError && error.status === 422;

function pause(signal: AbortSignal) {
  return new Promise<void>((resolve) => {
    const timer = setTimeout(end, POLL_MS);
    function end() {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
      resolve();
    }
    signal.addEventListener("abort", end);
  });
}

/** False as well while the server cannot be reached. */
async function hasBacklog(signal: AbortSignal) {
  const progress = await body(api.GET("/api/search/progress", { signal })).catch(() => null);
  if (progress?.model !== "in_process") return false;
  return progress.passages - progress.embedded >= SMALLEST_BACKLOG;
}

/** `load` is how long a batch of `size` took, over how long it should have. */
function nextSize(size: number, load: number) {
  const fitting = Math.max(1, Math.floor(size / load));
  return Math.min(fitting, 2 * size, LARGEST_BATCH);
}

/** Loads the model, embeds until nothing is left, and unloads it. */
async function embedBacklog(signal: AbortSignal, mayUseGpu: boolean, onAccepted: () => void) {
  const showLoading = (share: number) => activity.set({ kind: "loading", share });
  showLoading(0);
  const layout = await body(api.GET("/api/search/encoder", { signal }));
  const weights = await downloadWeights(layout, signal, showLoading);
  const worker = new EncoderWorker(signal);
  try {
    const backEnd = await worker.load(layout, weights, mayUseGpu);
    tally.set({ ...tally.get(), backEnd });
    activity.set({ kind: "embedding" });
    let lease = await takeLease(layout, FIRST_BATCH);
    while (lease) {
      const started = performance.now();
      await fulfilLease(lease, worker);
      onAccepted();
      tally.set({ passages: tally.get().passages + lease.passages, backEnd });
      const seconds = (performance.now() - started) / 1000;
      const load = seconds / (SHARE_OF_LEASE * lease.seconds);
      lease = await takeLease(layout, nextSize(lease.passages, load));
    }
  } finally {
    worker.close();
    void refresh("search-progress");
  }
}

/** Returns once `signal` aborts. Throws if vectors are refused, or after a few failures in a row. */
export async function watchBacklog(signal: AbortSignal) {
  let failures = 0;
  let mayUseGpu = true;
  const forgetFailures = () => {
    failures = 0;
  };
  while (!signal.aborted) {
    try {
      if (await hasBacklog(signal)) await embedBacklog(signal, mayUseGpu, forgetFailures);
    } catch (error) {
      if (signal.aborted) return;
      failures += 1;
      if (isRefusal(error) || failures >= MAX_FAILURES) throw error;
      if (error instanceof ComputeError) mayUseGpu = false;
    }
    if (signal.aborted) return;
    activity.set({ kind: "idle" });
    await pause(signal);
  }
}
