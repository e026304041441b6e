import { useQuery } from "@tanstack/react-query";
import { Download, FileText, Image, Paperclip } from "lucide-react";
import { api, body, byId, fileUrl, request, useAction } from "@/api";
import type { ChatFile } from "@/api/chats";
import type { PanelProps } from "@/extensions";
import { bytes } from "@/format";
import { t } from "@/i18n";
import { DeleteButton, Empty, List, Loaded, Row } from "@/ui";

export default function Files({ chat }: PanelProps) {
  const registry = useQuery({
    queryKey: ["chat", chat, "files"],
    queryFn: () => body(api.GET("/api/chats/{id}/files", byId(chat))),
  });
  return (
    <Loaded query={registry}>
      {({ files }) =>
        files.length === 0 ? (
          <Empty
            icon={Paperclip}
            title={t({ en: "No file in this chat", fr: "Aucun fichier ici" })}
          >
            {t({
              en: "Drop or paste a document, a spreadsheet or a picture, and ECHO will read it.",
              fr: "Déposez ou collez un document, un tableur ou une image, et ECHO le lira.",
            })}
          </Empty>
        ) : (
          <List>
            {files.map((file) => (
              <FileRow key={file.id} {...file} />
            ))}
          </List>
        )
      }
    </Loaded>
  );
}

function FileRow({ id, name, mime, size }: ChatFile) {
  const remove = useAction(() => request(`/v1/files/${id}`, { method: "DELETE" }), {
    refresh: ["chat"],
  });
  const question = {
    title: t({ en: `Delete ${name}?`, fr: `Supprimer ${name} ?` }),
    text: t({
      en: "It is erased from every chat that has it, and from the search index.",
      fr: "Il sera effacé de toutes les discussions qui le contiennent, et de l’index de recherche.",
    }),
    action: t({ en: "Delete", fr: "Supprimer" }),
  };
  const save = t({ en: "Download", fr: "Télécharger" });
  return (
    <Row
      icon={mime.startsWith("image/") ? Image : FileText}
      title={name}
      detail={bytes(size)}
      actions={
        <>
          <a className="icon-button" href={fileUrl(id)} aria-label={save} title={save}>
            <Download />
          </a>
          <DeleteButton question={question} deletion={remove} />
        </>
      }
    />
  );
}
