import { api, byId, queries, refresh } from "@/api";
import { readThread, type Step, type StepOf, type Thread, threadQuery } from "@/api/chats";
import { language, t, timeZone } from "@/i18n";
import { model } from "@/preferences";
import { createStore } from "@/store";

export type Asked = Omit<StepOf<"asked">, "type">;

/** A turn that the stored thread does not show yet. */
export interface LiveTurn {
  asked: Asked;
  /** As they will be stored, so that what the reader has unfolded stays so. */
  steps: Step[];
  status?: string;
  isOffline?: boolean;
  /** It is over, and left no answer in the thread. */
  failure?: string;
}

const PAINT_MILLISECONDS = 50;
const RETRY_MILLISECONDS = 1500;
const NO_ANSWER = t({
  en: "This message got no answer.",
  fr: "Ce message est resté sans réponse.",
});

const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));

/**
 * Starts and follows the turns of one chat. Each connection reads the turn from its first step and
 * replaces what was shown, so nothing can be missed or doubled, however the last one ended.
 */
export class Follower {
  readonly turn = createStore<LiveTurn | undefined>(undefined);
  private following?: AbortController;

  constructor(private readonly chat: string) {}

  /** Returns once ECHO has accepted the message. */
  async send(asked: Asked, incognito: boolean) {
    const known = queries.getQueryData(threadQuery(this.chat).queryKey)?.messages.at(-1);
    this.turn.set({ asked, steps: [] });
    try {
      const files = asked.files.map((file) => file.id);
      const setting = { model: model.get(), incognito, language, time_zone: timeZone };
      await api.POST("/api/chats/{id}/turns", {
        ...byId(this.chat),
        body: { after: asked.after, text: asked.text, files, ...setting },
      });
    } catch (error) {
      this.turn.set(undefined);
      throw error;
    }
    this.leave();
    void this.join((thread) => thread?.messages.at(-1)?.id === known?.id);
  }

  /** Follows whatever runs until nothing does. `isLost` tells a turn that left no trace. */
  async join(isLost: (thread: Thread | null) => boolean = () => false) {
    if (this.following) return;
    this.following = new AbortController();
    const { signal } = this.following;
    while (!signal.aborted) {
      const ending = await this.listen(signal);
      const thread = await readThread(this.chat).catch(() => undefined);
      if (signal.aborted) return;
      if (thread !== undefined) queries.setQueryData(threadQuery(this.chat).queryKey, thread);
      if (thread !== undefined && !thread?.running) {
        const isUntold = ending?.error && !thread?.messages.at(-1)?.error;
        return this.finish(isUntold || isLost(thread) ? (ending?.error ?? NO_ANSWER) : undefined);
      }
      const turn = this.turn.get();
      if (turn && !ending) this.turn.set({ ...turn, isOffline: true });
      if (!ending) await pause();
    }
  }

  leave() {
    this.following?.abort();
    this.following = undefined;
  }

  private finish(failure?: string) {
    const turn = this.turn.get();
    this.following = undefined;
    this.turn.set(turn && failure ? { ...turn, failure } : undefined);
    for (const outdated of ["chats", "memories", "usage", "credentials"]) void refresh(outdated);
  }

  /** Resolves with the last step, or with nothing if the connection ended before it. */
  private listen(signal: AbortSignal): Promise<StepOf<"ended"> | undefined> {
    const source = new EventSource(`/api/chats/${encodeURIComponent(this.chat)}/live`);
    let heard: LiveTurn | undefined;
    const paint = () => {
      if (heard && heard !== this.turn.get() && !signal.aborted) this.turn.set(heard);
    };
    const painter = setInterval(paint, PAINT_MILLISECONDS);
    return new Promise((resolve) => {
      const listeners = new AbortController();
      const close = (ending?: StepOf<"ended">) => {
        source.close();
        listeners.abort();
        clearInterval(painter);
        paint();
        resolve(ending);
      };
      signal.addEventListener("abort", () => close(), listeners);
      // A connection can die in silence when the device changes network.
      for (const change of ["online", "offline"])
        addEventListener(change, () => close(), listeners);
      source.onerror = () => close();
      source.onmessage = (event) => {
        const step: Step = JSON.parse(event.data);
        if (step.type === "ended") close(step);
        else if (step.type === "asked") heard = { asked: step, steps: [] };
        else if (heard) {
          // Only now does the list have the words that name a new chat.
          const isFirstStep = heard.steps.length === 0 && step.type !== "status";
          if (isFirstStep && !heard.asked.after) void refresh("chats");
          heard = advance(heard, step);
        }
      };
    });
  }
}

function advance({ asked, steps }: LiveTurn, step: Step): LiveTurn {
  const last = steps.at(-1);
  if (step.type === "status") return { asked, steps, status: step.done ? undefined : step.text };
  if ((step.type === "text" || step.type === "thought") && last?.type === step.type) {
    return { asked, steps: steps.with(-1, { ...step, text: last.text + step.text }) };
  }
  return { asked, steps: [...steps, step] };
}
