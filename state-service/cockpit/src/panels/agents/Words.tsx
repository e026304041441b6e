import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { type Step, threadQuery } from "@/api/chats";
import { Follower } from "@/chat/follower";
import { Around } from "@/chat/transcript/context";
import { Steps } from "@/chat/transcript/Steps";
import { t } from "@/i18n";
import { Markdown } from "@/markdown";
import { Fold, Loaded, Notice } from "@/ui";

/** What an agent was told and what it wrote, up to the word that it is writing. */
export function Words({ chat }: { chat: string }) {
  const thread = useQuery(threadQuery(chat));
  const follower = useMemo(() => new Follower(chat), [chat]);
  const around = useMemo(() => ({ chat, calls: new Map(), sources: new Map() }), [chat]);
  const live = follower.turn.use();
  const isRunning = thread.data?.running;
  useEffect(() => () => follower.leave(), [follower]);
  useEffect(() => {
    if (isRunning) void follower.join();
  }, [follower, isRunning]);

  const messages = thread.data?.messages ?? [];
  const tasks = new Map(messages.map((message) => [message.id, message.content]));
  const answers = messages.filter((message) => message.role === "assistant");
  return (
    <Loaded query={thread}>
      {() => (
        <Around value={around}>
          <div className="stack agents-words">
            {answers.map(({ id, parent, steps, error }) => (
              <Exchange key={id} task={tasks.get(parent ?? "")} steps={steps} error={error} />
            ))}
            {live && isRunning && <Exchange task={live.asked.text} steps={live.steps} isRunning />}
          </div>
        </Around>
      )}
    </Loaded>
  );
}

interface ExchangeProps {
  task?: string;
  steps: Step[];
  error?: string | null;
  isRunning?: boolean;
}

function Exchange({ task = "", steps, error, isRunning = false }: ExchangeProps) {
  return (
    <div className="stack" aria-busy={isRunning}>
      <Fold summary={t({ en: "What it was told", fr: "Ce qui lui a été dit" })}>
        <Markdown text={task} />
      </Fold>
      <Steps steps={steps} isRunning={isRunning} />
      {error && <Notice tone="danger">{error}</Notice>}
    </div>
  );
}
