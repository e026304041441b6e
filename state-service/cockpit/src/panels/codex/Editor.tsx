import { EditorView, keymap } from "@codemirror/view";
import { Save } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Schema } from "@/api";
import { t } from "@/i18n";
import { Button, Notice, toast } from "@/ui";
import { type Draft, draftOf } from "./draft";
import { QuickEdits } from "./QuickEdits";
import { setupFor, smallestChange } from "./setup";

function save(draft: Draft): true {
  draft.save().catch((error) => toast.error(error.message));
  return true;
}

export function Editor({ chat, document }: { chat: string; document: Schema<"CodexDocument"> }) {
  const draft = draftOf(chat, document);
  const { text, saved } = draft.state.use();
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();

  useEffect(() => draft.follow(document), [draft, document]);

  useEffect(() => {
    const created = new EditorView({
      parent: host.current ?? undefined,
      doc: draft.state.get().text,
      extensions: [
        keymap.of([{ key: "Mod-s", preventDefault: true, run: () => save(draft) }]),
        setupFor(draft.path),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && draft.type(state.doc.toString()),
        ),
        EditorView.domEventHandlers({ blur: () => void save(draft) }),
      ],
    });
    setView(created);
    return () => {
      created.destroy();
      save(draft);
    };
  }, [draft]);

  useEffect(() => {
    const shown = view?.state.doc.toString();
    if (shown === undefined || shown === text || text !== draft.state.get().text) return;
    view?.dispatch({ changes: smallestChange(shown, text) });
  }, [view, text, draft]);

  return (
    <>
      {/^<{7} saved meanwhile$/m.test(text) && (
        <Notice tone="warning">
          {t({
            en: "You and ECHO changed the same lines. Both texts are kept between <<<<<<< and >>>>>>>: choose, then remove the marks.",
            fr: "ECHO et vous avez changé les mêmes lignes. Les deux textes sont gardés entre <<<<<<< et >>>>>>> : choisissez, puis ôtez les marques.",
          })}
        </Notice>
      )}
      <div ref={host} className="codex-editor" />
      <div className="row">
        {view && <QuickEdits view={view} path={document.path} />}
        <span className="grow" />
        <Button
          variant={text === saved ? "quiet" : "primary"}
          icon={Save}
          disabled={text === saved}
          onClick={() => save(draft)}
        >
          {text === saved
            ? t({ en: "Saved", fr: "Enregistré" })
            : t({ en: "Save", fr: "Enregistrer" })}
        </Button>
      </div>
    </>
  );
}
