import { api, body, byId, queries, refresh, type Schema } from "@/api";
import { createStore } from "@/store";

type Document = Schema<"CodexDocument">;

/** A document as it is being edited. It outlives its editor for as long as it is not saved. */
export class Draft {
  readonly path: string;
  readonly state;
  private saving = Promise.resolve();

  constructor(
    private readonly chat: string,
    { path, text, revision }: Document,
  ) {
    this.path = path;
    this.state = createStore({ text, base: revision, saved: text });
  }

  get isUnsaved() {
    const { text, saved } = this.state.get();
    return text !== saved;
  }

  type(text: string) {
    this.state.set({ ...this.state.get(), text });
  }

  /** Takes what the server has, unless there is something to lose. That is merged when it is saved. */
  follow({ text, revision }: Document) {
    if (!this.isUnsaved) this.state.set({ text, base: revision, saved: text });
  }

  /** One at a time, so that each starts from what the last one saved. */
  save(): Promise<void> {
    this.saving = this.saving.catch(() => {}).then(() => this.send());
    return this.saving;
  }

  private async send() {
    if (!this.isUnsaved) return;
    const { chat, path } = this;
    const { text, base } = this.state.get();
    const edit = { ...byId(chat), body: { path, text, base } };
    const { document } = await body(api.PUT("/api/chats/{id}/codex/document", edit));
    const typed = this.state.get().text;
    // What was typed meanwhile lacks what was merged in, and so keeps its old base.
    if (typed === text || document.text === text) {
      const shown = typed === text ? document.text : typed;
      this.state.set({ text: shown, base: document.revision, saved: document.text });
    }
    queries.setQueryData(["chat", chat, "codex", "document", path], document);
    void refresh("chat", chat, "codex");
  }
}

const drafts = new Map<string, Draft>();

export function draftOf(chat: string, document: Document): Draft {
  const key = `${chat} ${document.path}`;
  const draft = drafts.get(key) ?? new Draft(chat, document);
  drafts.set(key, draft);
  return draft;
}

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.isUnsaved)) event.preventDefault();
});
