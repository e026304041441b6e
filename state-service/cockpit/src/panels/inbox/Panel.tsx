import { Check, Inbox } from "lucide-react";
import { useState } from "react";
import { api, byId, refresh, type Schema, useAction } from "@/api";
import { useInbox } from "@/api/inbox";
import { ago } from "@/format";
import { t } from "@/i18n";
import { Markdown } from "@/markdown";
import { Badge, Button, Empty, FormDialog, IconButton, List, Loaded, Row, TextArea } from "@/ui";
import { ChatLink } from "@/ui/ChatLink";
import { Push } from "./Push";

const REPLY = t({ en: "Reply", fr: "Répondre" });

export default function InboxPanel() {
  const inbox = useInbox();
  return (
    <>
      <Loaded query={inbox}>
        {({ notifications }) =>
          notifications.length === 0 ? (
            <Empty icon={Inbox} title={t({ en: "Nothing new", fr: "Rien de nouveau" })}>
              {t({
                en: "When ECHO works while you are away, its results and questions arrive here.",
                fr: "Quand ECHO travaille en votre absence, ses résultats et ses questions arrivent ici.",
              })}
            </Empty>
          ) : (
            <List>
              {notifications.map((notification) => (
                <Notification key={notification.id} {...notification} />
              ))}
            </List>
          )
        }
      </Loaded>
      {inbox.hasNextPage && (
        <Button onClick={() => inbox.fetchNextPage()}>
          {t({ en: "Show more", fr: "Afficher plus" })}
        </Button>
      )}
      <Push />
    </>
  );
}

function Notification(notification: Schema<"NotificationView">) {
  const { id, body, chat, created, read, awaits_reply } = notification;
  // The title ends with the chat's id for clients that cannot link to it.
  const title = notification.title.replace(` (${chat})`, "");
  const [isReplying, setReplying] = useState(false);
  const markRead = useAction(() => api.POST("/api/inbox/{id}/read", byId(id)), {
    refresh: ["inbox"],
  });
  async function reply(field: (name: string) => string) {
    await api.POST("/api/inbox/{id}/reply", { ...byId(id), body: { text: field("text") } });
    await refresh("inbox");
  }
  return (
    <Row
      title={<ChatLink chat={chat}>{title}</ChatLink>}
      detail={ago(created)}
      actions={
        !read && (
          <>
            <Badge tone="good">{t({ en: "New", fr: "Nouveau" })}</Badge>
            <IconButton
              icon={Check}
              label={t({ en: "Mark as read", fr: "Marquer comme lu" })}
              onClick={() => markRead.mutate()}
            />
          </>
        )
      }
    >
      <Markdown text={body} />
      {awaits_reply && (
        <div>
          <Button variant="primary" onClick={() => setReplying(true)}>
            {REPLY}
          </Button>
        </div>
      )}
      {isReplying && (
        <FormDialog
          title={title}
          submit={REPLY}
          onSubmit={reply}
          onClose={() => setReplying(false)}
        >
          <Markdown text={body} />
          <TextArea name="text" label={t({ en: "Your reply", fr: "Votre réponse" })} required />
        </FormDialog>
      )}
    </Row>
  );
}
