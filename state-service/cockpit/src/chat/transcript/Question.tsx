import { ShieldQuestion } from "lucide-react";
import { use } from "react";
import type { StepOf } from "@/api/chats";
import { t } from "@/i18n";
import { Markdown } from "@/markdown";
import { Approval, ApprovalText } from "@/question/Approval";
import { REPLY } from "@/question/QuestionDialog";
import { Button, Fold } from "@/ui";
import { Around } from "./context";

interface Props {
  question: StepOf<"question">;
  /** The id of the answer that ends on it. */
  answer: string;
  isWaiting: boolean;
  /** Opens the dialog of a free question. */
  onOpen?: () => void;
}

/** A question as it stands in the transcript. */
export function Question({ question, answer, isWaiting, onOpen }: Props) {
  const { send } = use(Around);
  if (question.free) {
    return (
      <>
        <Markdown text={question.text} />
        {isWaiting && (
          <div>
            <Button variant="primary" onClick={onOpen}>
              {REPLY}
            </Button>
          </div>
        )}
      </>
    );
  }
  if (isWaiting && send) {
    const reply = (text: string) => send({ after: answer, text, files: [] });
    return <Approval question={question} reply={reply} />;
  }
  const summary = (
    <>
      <ShieldQuestion />
      {t({ en: "Approval asked for", fr: "Accord demandé pour" })}
      <code className="truncate">{question.calls.map((call) => call.tool).join(", ")}</code>
    </>
  );
  return (
    <Fold summary={summary}>
      <ApprovalText question={question} />
    </Fold>
  );
}
