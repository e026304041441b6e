import { useQuery } from "@tanstack/react-query";
import {
  ArchiveRestore,
  Download,
  Eraser,
  NotebookPen,
  Plus,
  TextCursorInput,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { api, body, byId, refresh, useAction } from "@/api";
import type { PanelProps } from "@/extensions";
import { t } from "@/i18n";
import { Markdown } from "@/markdown";
import { openPanel } from "@/route";
import {
  Button,
  DangerItem,
  Empty,
  Field,
  FormDialog,
  Loaded,
  Menu,
  MenuItem,
  Segmented,
} from "@/ui";
import { download } from "@/ui/download";
import { Editor } from "./Editor";
import { History } from "./History";
import "./codex.css";

const NEW = t({ en: "New document", fr: "Nouveau document" });
const RENAME = t({ en: "Rename", fr: "Renommer" });

export default function Codex({ chat, item }: PanelProps) {
  const listing = useQuery({
    queryKey: ["chat", chat, "codex"],
    queryFn: () => body(api.GET("/api/chats/{id}/codex", byId(chat))),
  });
  const [isAdding, setAdding] = useState(false);
  const [showsAll, setShowsAll] = useState(false);
  function pick(path: string) {
    setShowsAll(false);
    openPanel("codex", path);
  }
  async function create(path: string) {
    await api.PUT("/api/chats/{id}/codex/document", { ...byId(chat), body: { path, text: "" } });
    await refresh("chat", chat, "codex");
    pick(path);
  }
  return (
    <Loaded query={listing}>
      {({ documents }) => {
        const open = documents.find(({ path }) => path === item) ?? documents[0];
        return (
          <div className="codex">
            <nav className="codex-files" aria-label="Documents">
              {documents.map(({ path }) => (
                <button
                  key={path}
                  type="button"
                  className="truncate"
                  title={path}
                  aria-current={!showsAll && path === open?.path}
                  onClick={() => pick(path)}
                >
                  {path}
                </button>
              ))}
              <Button variant="quiet" icon={Plus} onClick={() => setAdding(true)}>
                {NEW}
              </Button>
              <Button variant="quiet" icon={ArchiveRestore} onClick={() => setShowsAll(true)}>
                {t({ en: "All versions", fr: "Toutes les versions" })}
              </Button>
            </nav>
            <div className="codex-open">
              {showsAll ? (
                <History chat={chat} onRestored={pick} />
              ) : open ? (
                <Open key={open.path} chat={chat} path={open.path} />
              ) : (
                <Empty
                  icon={NotebookPen}
                  title={t({ en: "No document yet", fr: "Aucun document" })}
                >
                  {t({
                    en: "Ask ECHO to write one, attach a text file, or start one yourself.",
                    fr: "Demandez à ECHO d’en écrire un, joignez un fichier texte, ou commencez-en un.",
                  })}
                </Empty>
              )}
            </div>
            {isAdding && (
              <PathForm title={NEW} onSubmit={create} onClose={() => setAdding(false)} />
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Open({ chat, path }: { chat: string; path: string }) {
  const key = ["chat", chat, "codex"];
  const params = { path: { id: chat }, query: { path } };
  const document = useQuery({
    queryKey: [...key, "document", path],
    queryFn: () => body(api.GET("/api/chats/{id}/codex/document", { params })),
  });
  const [tab, setTab] = useState("edit");
  const [isRenaming, setRenaming] = useState(false);
  const remove = useAction(
    (erase: boolean) =>
      api.DELETE("/api/chats/{id}/codex/document", {
        params: { ...params, query: { path, erase } },
      }),
    { refresh: key },
  );
  async function rename(to: string) {
    await api.POST("/api/chats/{id}/codex/move", { ...byId(chat), body: { from: path, to } });
    openPanel("codex", to);
    await refresh(...key);
  }
  const erasure = {
    title: t({ en: `Erase ${path}?`, fr: `Effacer ${path} ?` }),
    text: t({
      en: "All its versions are lost for good.",
      fr: "Toutes ses versions seront perdues.",
    }),
    action: t({ en: "Erase for good", fr: "Effacer définitivement" }),
  };
  const tabs: [string, string][] = [
    ["edit", t({ en: "Edit", fr: "Éditer" })],
    ["preview", t({ en: "Preview", fr: "Aperçu" })],
    ["history", t({ en: "History", fr: "Historique" })],
  ];
  return (
    <Loaded query={document}>
      {(current) => (
        <>
          <div className="row">
            <Segmented
              label={t({ en: "View", fr: "Affichage" })}
              value={tab}
              onChange={setTab}
              options={tabs.filter(
                ([name]) => name !== "preview" || /\.(md|markdown)$/i.test(path),
              )}
            />
            <span className="grow" />
            <Menu label={t({ en: "This document", fr: "Ce document" })}>
              <MenuItem
                icon={Download}
                onSelect={() => download(path.split("/").at(-1) ?? path, current.text)}
              >
                {t({ en: "Download", fr: "Télécharger" })}
              </MenuItem>
              <MenuItem icon={TextCursorInput} onSelect={() => setRenaming(true)}>
                {RENAME}
              </MenuItem>
              <MenuItem icon={Trash2} onSelect={() => remove.mutate(false)}>
                {t({ en: "Delete, and keep its history", fr: "Supprimer en gardant l’historique" })}
              </MenuItem>
              <DangerItem icon={Eraser} question={erasure} onConfirm={() => remove.mutate(true)} />
            </Menu>
          </div>
          {tab === "edit" && <Editor chat={chat} document={current} />}
          {tab === "preview" && <Markdown text={current.text} />}
          {tab === "history" && (
            <History chat={chat} path={path} onRestored={() => setTab("edit")} />
          )}
          {isRenaming && (
            <PathForm
              title={RENAME}
              path={path}
              onSubmit={rename}
              onClose={() => setRenaming(false)}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

interface PathFormProps {
  title: string;
  path?: string;
  onSubmit: (path: string) => Promise<void>;
  onClose: () => void;
}

const PathForm = ({ title, path, onSubmit, onClose }: PathFormProps) => (
  <FormDialog title={title} onSubmit={(field) => onSubmit(field("path").trim())} onClose={onClose}>
    <Field
      name="path"
      label={t({ en: "Name", fr: "Nom" })}
      placeholder="notes/plan.md"
      defaultValue={path}
      required
    />
  </FormDialog>
);
