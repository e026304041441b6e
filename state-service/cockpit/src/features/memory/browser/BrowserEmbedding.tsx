import { useEffect } from "react";
import { embedsFor } from "@/preferences";
import { toast } from "@/ui";
import { isRefusal, watchBacklog } from "./backlog";
import { activity, FAILED, REFUSED } from "./status";

/** Each tab would hold its own copy of the model. Locks exist only over HTTPS and on localhost. */
async function inOneTab(signal: AbortSignal, work: () => Promise<void>) {
  if (!navigator.locks) return work();
  await navigator.locks.request("embedding", { ifAvailable: true }, async (lock) => {
    if (!lock) activity.set({ kind: "in-another-tab" });
  });
  await navigator.locks.request("embedding", { signal }, work);
}

function stop(error: unknown) {
  const stopped = isRefusal(error)
    ? { message: REFUSED }
    : { message: FAILED, cause: String(error) };
  activity.set({ kind: "stopped", ...stopped });
  toast.error(stopped.message);
  embedsFor.set("");
}

/** Embeds the user's backlog for as long as it is mounted. */
export default function BrowserEmbedding() {
  useEffect(() => {
    const mounted = new AbortController();
    const { signal } = mounted;
    activity.set({ kind: "idle" });
    inOneTab(signal, () => watchBacklog(signal)).catch((error) => {
      if (!signal.aborted) stop(error);
    });
    return () => mounted.abort();
  }, []);
  return null;
}
