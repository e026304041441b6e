import { ArrowDown } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { Virtuoso } from "react-virtuoso";
import type { Message } from "@/api/chats";
import { t } from "@/i18n";
import { QuestionDialog } from "@/question/QuestionDialog";
import { useRoute } from "@/route";
import { Boundary, IconButton } from "@/ui";
import { stopReading } from "@/voice/ReadAloud";
import { pathTo, questionOf, versionsOf } from "../branch";
import type { Asked, LiveTurn } from "../follower";
import { Answer } from "./Answer";
import { Around, callsIn, sourcesIn } from "./context";
import { UserMessage } from "./UserMessage";
import { useFollowEnd } from "./useFollowEnd";
import "./transcript.css";

interface TranscriptProps {
  chat: string;
  /** The messages of every branch. */
  all?: Message[];
  branch: Message[];
  live?: LiveTurn;
  send: (asked: Asked) => Promise<void>;
}

const NONE: Message[] = [];

const askedBy = ({ parent, content, files }: Message): Asked => ({
  after: parent,
  text: content,
  files,
});

/** The branch on screen. Only the messages in sight are in the page. */
export default function Transcript({ chat, all = NONE, branch, live, send }: TranscriptProps) {
  const asked = live?.asked;
  const stored = useMemo(() => (asked ? pathTo(all, asked.after) : branch), [all, branch, asked]);
  const versions = useMemo(() => versionsOf(all), [all]);
  const isRunning = live !== undefined && !live.failure;
  const around = useMemo(() => {
    const steps = stored.flatMap((message) => message.steps);
    const found = { calls: callsIn(steps), sources: sourcesIn(steps) };
    return { chat, ...found, send: isRunning ? undefined : send };
  }, [chat, stored, isRunning, send]);

  const focus = useRoute().message;
  const focused = stored.findIndex((message) => message.id === focus);
  const { list, isAway, follow, ...handlers } = useFollowEnd(focused, isRunning);
  const [start] = useState(focused < 0 ? ({ index: "LAST", align: "end" } as const) : focused);

  const last = live ? undefined : stored.at(-1);
  const [dismissed, setDismissed] = useState<string>();
  const question = last && questionOf(last);
  useEffect(() => stopReading, []);

  // The running turn takes the two places that its messages will have once they are stored.
  function row(index: number) {
    const message = stored[index];
    if (!message && live) {
      if (index === stored.length) return <UserMessage asked={live.asked} />;
      return <Answer live={live} asked={live.asked} isLast />;
    }
    if (!message) return null;
    const shared = { message, versions: live ? undefined : versions.get(message.id) };
    if (message.role === "user") return <UserMessage {...shared} asked={askedBy(message)} />;
    const before = stored[index - 1];
    return (
      <Answer
        {...shared}
        asked={before?.role === "user" ? askedBy(before) : undefined}
        isLast={message === last}
        onAnswer={() => setDismissed(undefined)}
      />
    );
  }

  return (
    <Around value={around}>
      <Virtuoso
        ref={list}
        className="transcript"
        role="region"
        aria-label={t({ en: "Conversation", fr: "Conversation" })}
        totalCount={stored.length + (live ? 2 : 0)}
        initialTopMostItemIndex={start}
        defaultItemHeight={160}
        increaseViewportBy={800}
        itemContent={(index) => (
          <div className="column message-row">
            <Boundary>{row(index)}</Boundary>
          </div>
        )}
        {...handlers}
      />
      {isAway && (
        <IconButton
          className="to-end"
          icon={ArrowDown}
          label={t({ en: "Go to the end", fr: "Aller à la fin" })}
          onClick={follow}
        />
      )}
      {last && question?.free && dismissed !== last.id && (
        <QuestionDialog
          key={last.id}
          question={question}
          reply={(text) => send({ after: last.id, text, files: [] })}
          onClose={() => setDismissed(last.id)}
        />
      )}
    </Around>
  );
}
