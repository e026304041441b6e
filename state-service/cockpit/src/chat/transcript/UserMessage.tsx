import { Pencil } from "lucide-react";
import { use, useState } from "react";
import type { Message } from "@/api/chats";
import { t } from "@/i18n";
import { CopyButton, Form, IconButton } from "@/ui";
import { isSendKey } from "../composer/Composer";
import type { Asked } from "../follower";
import { Around } from "./context";
import { StoredFile } from "./Exhibits";
import { Versions } from "./Versions";

const EDIT = t({ en: "Edit", fr: "Modifier" });

const focus = (box: HTMLTextAreaElement | null) => box?.focus();

interface UserMessageProps {
  asked: Asked;
  /** Absent until it is stored. */
  message?: Message;
  versions?: string[];
}

export function UserMessage({ asked, message, versions }: UserMessageProps) {
  const { send } = use(Around);
  const [edited, setEdited] = useState<string>();
  if (message && send && edited === message.id) {
    return (
      <div className="message-editor">
        <Form
          submit={t({ en: "Send", fr: "Envoyer" })}
          onSubmit={(field) =>
            send({ ...asked, text: field("text") }).then(() => setEdited(undefined))
          }
          onCancel={() => setEdited(undefined)}
        >
          <textarea
            ref={focus}
            className="input"
            name="text"
            rows={3}
            aria-label={EDIT}
            defaultValue={asked.text}
            onKeyDown={(event) => {
              if (event.key === "Escape") setEdited(undefined);
              if (!isSendKey(event)) return;
              event.preventDefault();
              event.currentTarget.form?.requestSubmit();
            }}
          />
        </Form>
      </div>
    );
  }
  return (
    <article className="message from-user" aria-label={t({ en: "You", fr: "Vous" })}>
      {asked.files.length > 0 && (
        <div className="files">
          {asked.files.map((file) => (
            <StoredFile key={file.id} {...file} />
          ))}
        </div>
      )}
      {asked.text && <p className="bubble">{asked.text}</p>}
      <div className="message-tools">
        {message && (
          <>
            <CopyButton text={asked.text} />
            <IconButton
              icon={Pencil}
              label={EDIT}
              disabled={!send}
              onClick={() => setEdited(message.id)}
            />
            <Versions id={message.id} versions={versions} />
          </>
        )}
      </div>
    </article>
  );
}
