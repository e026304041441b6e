import { Folder } from "lucide-react";
import { type ChatSummary, titleOf, useChats, useFiledChats } from "@/api/chats";
import { ChatMenu } from "@/chat/ChatMenu";
import { t } from "@/i18n";
import { chatRoute, hrefTo, useRoute } from "@/route";
import { Button, Fold, Loaded, Spinner } from "@/ui";

const DAY = 86_400;

function periodOf({ updated }: ChatSummary): string {
  const midnight = new Date().setHours(0, 0, 0, 0) / 1000;
  if (updated >= midnight) return t({ en: "Today", fr: "Aujourd’hui" });
  if (updated >= midnight - DAY) return t({ en: "Yesterday", fr: "Hier" });
  if (updated >= midnight - 7 * DAY) return t({ en: "Past week", fr: "7 derniers jours" });
  if (updated >= midnight - 30 * DAY) return t({ en: "Past month", fr: "30 derniers jours" });
  return t({ en: "Earlier", fr: "Plus anciennes" });
}

function Links({ chats }: { chats: ChatSummary[] }) {
  const open = useRoute().chat;
  return (
    <ul>
      {chats.map((chat) => (
        <li key={chat.id} className="chat-link">
          <a
            className="sidebar-item"
            href={hrefTo(chatRoute(chat.id))}
            aria-current={chat.id === open ? "page" : undefined}
          >
            <span className="grow truncate">{titleOf(chat)}</span>
            {chat.running && <Spinner label={t({ en: "Answering", fr: "Réponse en cours" })} />}
          </a>
          <ChatMenu
            chat={chat}
            label={t({ en: `Options of ${titleOf(chat)}`, fr: `Options de ${titleOf(chat)}` })}
          />
        </li>
      ))}
    </ul>
  );
}

function Groups({ chats }: { chats: ChatSummary[] }) {
  const filed = useFiledChats().data ?? [];
  const folders = Map.groupBy(filed, (chat) => chat.folder ?? "");
  const loose = chats.filter((chat) => !chat.folder);
  return (
    <>
      {[...folders]
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([name, members]) => (
          <Fold
            key={name}
            className="folder"
            summary={
              <>
                <Folder />
                <span className="grow truncate">{name}</span>
              </>
            }
          >
            <Links chats={members} />
          </Fold>
        ))}
      {[...Map.groupBy(loose, periodOf)].map(([period, members]) => (
        <div key={period}>
          <h2 className="eyebrow">{period}</h2>
          <Links chats={members} />
        </div>
      ))}
      {chats.length === 0 && (
        <p className="hint">
          {t({ en: "Your chats will appear here.", fr: "Vos discussions apparaîtront ici." })}
        </p>
      )}
    </>
  );
}

export function ChatList() {
  const chats = useChats();
  return (
    <div className="chat-list">
      <Loaded query={chats}>{(data) => <Groups chats={data} />}</Loaded>
      {chats.hasNextPage && (
        <Button
          variant="quiet"
          isBusy={chats.isFetchingNextPage}
          onClick={() => chats.fetchNextPage()}
        >
          {t({ en: "Show older chats", fr: "Afficher les plus anciennes" })}
        </Button>
      )}
    </div>
  );
}
