import { MessageSquareOff } from "lucide-react";
import { lazy, type ReactNode, useCallback, useEffect, useState } from "react";
import { api, byId, useAction } from "@/api";
import { type ChatFile, titleOf } from "@/api/chats";
import { useMe } from "@/api/me";
import { t } from "@/i18n";
import { TYPING_CANCELS } from "@/question/warning";
import { navigate, openChat, useRoute } from "@/route";
import { Boundary, Button, Empty, Loaded } from "@/ui";
import { questionOf } from "./branch";
import { Composer } from "./composer/Composer";
import { type Asked, Follower } from "./follower";
import { Header } from "./Header";
import { useBranch } from "./useBranch";
import { Welcome } from "./Welcome";
import "./chat.css";

const Transcript = lazy(() => import("./transcript/Transcript"));

const newId = () => crypto.getRandomValues(new BigUint64Array(1)).join("").padStart(20, "0");

/** A new chat has its id from the start, so nothing is remounted when its first message goes. */
export function Chat({ sidebarButton }: { sidebarButton: ReactNode }) {
  const opened = useRoute().chat;
  const [unused, setUnused] = useState(newId);
  if (opened === unused) setUnused(newId());
  const chat = opened ?? unused;
  return <OpenChat key={chat} chat={chat} isNew={!opened} sidebarButton={sidebarButton} />;
}

function OpenChat(props: { chat: string; isNew: boolean; sidebarButton: ReactNode }) {
  const { chat, isNew, sidebarButton } = props;
  const user = useMe().id;
  const { query, thread, branch } = useBranch(chat);
  const [follower] = useState(() => new Follower(chat));
  const [wantsIncognito, setWantsIncognito] = useState(false);
  const live = follower.turn.use();
  const isIncognito = thread?.temporary ?? wantsIncognito;
  const isRunning = live ? !live.failure : Boolean(thread?.running);
  const stop = useAction(() => api.POST("/api/chats/{id}/stop", byId(chat)));

  useEffect(() => {
    if (thread?.running) void follower.join();
  }, [follower, thread]);
  useEffect(() => () => follower.leave(), [follower]);

  const send = useCallback(
    async (asked: Asked) => {
      const from = location.hash;
      await follower.send(asked, isIncognito);
      if (location.hash !== from) return;
      navigate({ chat, message: undefined }, isNew ? "push" : "replace");
    },
    [follower, chat, isNew, isIncognito],
  );
  // A message that got no answer is replaced by the next, rather than followed.
  const after = live ? live.asked.after : branch.findLast(({ role }) => role !== "user")?.id;
  const last = live ? undefined : branch.at(-1);
  const awaitsApproval = last && questionOf(last)?.free === false;
  const isBlank = !live && (isNew || (thread?.messages.length === 0 && !thread.running));

  return (
    <div className={isBlank ? "chat blank" : "chat"}>
      <title>{thread && !isIncognito ? `${titleOf(thread)} · ECHO` : "ECHO"}</title>
      <Header
        thread={thread}
        last={branch.at(-1)?.id}
        sidebarButton={sidebarButton}
        isIncognito={isIncognito}
        onIncognito={isNew ? setWantsIncognito : undefined}
      />
      <div className="chat-body">
        {isBlank ? (
          <Welcome isIncognito={isIncognito} />
        ) : live || thread ? (
          <Boundary fallback={null}>
            <Transcript
              chat={chat}
              all={thread?.messages}
              branch={branch}
              live={live}
              send={send}
            />
          </Boundary>
        ) : (
          <div className="column">
            <Loaded query={query}>{() => <Missing />}</Loaded>
          </div>
        )}
      </div>
      {awaitsApproval && <p className="column hint awaiting">{TYPING_CANCELS}</p>}
      {(isNew || live || thread !== null) && (
        <Composer
          draftName={`${user} ${isNew ? "new" : chat}`}
          isIncognito={isIncognito}
          isRunning={isRunning}
          isReady={isNew || Boolean(thread)}
          onSend={(text: string, files: ChatFile[]) => send({ after, text, files })}
          onStop={stop.mutate}
        />
      )}
      <p className="unseen" role="status">
        {isRunning && t({ en: "ECHO is answering", fr: "ECHO répond" })}
      </p>
    </div>
  );
}

const Missing = () => (
  <Empty
    icon={MessageSquareOff}
    title={t({ en: "There is no such chat", fr: "Cette discussion n’existe pas" })}
    action={
      <Button onClick={() => openChat()}>
        {t({ en: "Start a new one", fr: "En commencer une" })}
      </Button>
    }
  >
    {t({
      en: "It was deleted, or it belongs to another account.",
      fr: "Elle a été supprimée, ou appartient à un autre compte.",
    })}
  </Empty>
);
