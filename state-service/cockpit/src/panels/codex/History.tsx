import { useQuery } from "@tanstack/react-query";
import { RotateCcw } from "lucide-react";
import { api, body, byId, useAction } from "@/api";
import { ago } from "@/format";
import { t } from "@/i18n";
import { Button, Code, Fold, Loaded } from "@/ui";

const AUTHORS: Record<string, string> = {
  user: t({ en: "You", fr: "Vous" }),
  echo: "ECHO",
  upload: t({ en: "Attached file", fr: "Fichier joint" }),
};

interface Props {
  chat: string;
  /** Absent for all documents, the deleted ones included. */
  path?: string;
  onRestored: (path: string) => void;
}

export function History({ chat, path, onRestored }: Props) {
  const params = { path: { id: chat }, query: { path } };
  const history = useQuery({
    queryKey: ["chat", chat, "codex", "history", path],
    queryFn: () => body(api.GET("/api/chats/{id}/codex/history", { params })),
  });
  return (
    <Loaded query={history}>
      {({ versions }) => (
        <div>
          {versions.length === 0 && (
            <p className="hint">{t({ en: "No version yet.", fr: "Aucune version." })}</p>
          )}
          {versions.map(({ version, message, author, created, paths }) => (
            <Fold
              key={version}
              summary={
                <>
                  <span className="grow truncate">{message}</span>
                  <span className="hint">
                    {AUTHORS[author]} · {ago(created)}
                  </span>
                </>
              }
            >
              {(path ? [path] : paths).map((changed) => (
                <Change
                  key={changed}
                  chat={chat}
                  path={changed}
                  version={version}
                  onRestored={onRestored}
                />
              ))}
            </Fold>
          ))}
        </div>
      )}
    </Loaded>
  );
}

function Change({ chat, path, version, onRestored }: Required<Props> & { version: string }) {
  const params = { path: { id: chat }, query: { path, version } };
  const change = useQuery({
    queryKey: ["codex-diff", chat, path, version],
    queryFn: () => body(api.GET("/api/chats/{id}/codex/diff", { params })),
  });
  const restore = useAction(
    () => api.POST("/api/chats/{id}/codex/restore", { ...byId(chat), body: { path, version } }),
    { refresh: ["chat", chat, "codex"], onDone: () => onRestored(path) },
  );
  return (
    <>
      <Loaded query={change}>
        {({ diff }) => (
          <Code title={path} text={diff.split("\n").slice(2).join("\n")} language="diff" isData />
        )}
      </Loaded>
      <div className="row">
        <Button icon={RotateCcw} isBusy={restore.isPending} onClick={() => restore.mutate()}>
          {t({ en: "Restore this version", fr: "Rétablir cette version" })}
        </Button>
      </div>
    </>
  );
}
