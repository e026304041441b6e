import { ShieldQuestion } from "lucide-react";
import { useAction } from "@/api";
import type { Message, StepOf } from "@/api/chats";
import { prettyJson } from "@/format";
import { t } from "@/i18n";
import { Markdown } from "@/markdown";
import { Button, Card, Code, Dialog, Field, Fold, Form } from "@/ui";

type Question = StepOf<"question">;

const APPROVAL = t({ en: "ECHO needs your approval", fr: "ECHO a besoin de votre accord" });
const REPLY = t({ en: "Reply", fr: "Répondre" });

export const questionOf = ({ steps }: Message) =>
  steps.findLast((step) => step.type === "question");

/** In full, so that nothing that is approved goes unseen. */
const Calls = ({ question }: { question: Question }) => (
  <div className="stack approved-calls">
    {question.calls.map((call) => (
      <Code
        key={call.id}
        title={call.tool}
        text={prettyJson(call.arguments) ?? call.arguments}
        language="json"
        isData
      />
    ))}
  </div>
);

/** What stays of a question in the transcript. */
export function QuestionCard(props: { question: Question; onAnswer?: () => void }) {
  const { question, onAnswer } = props;
  const button = onAnswer && (
    <Button variant="primary" onClick={onAnswer}>
      {REPLY}
    </Button>
  );
  if (question.free) {
    return (
      <>
        <Markdown text={question.text} />
        {button && <div>{button}</div>}
      </>
    );
  }
  if (!onAnswer) {
    const summary = (
      <>
        <ShieldQuestion />
        {t({ en: "Approval asked for", fr: "Accord demandé pour" })}
        <code className="truncate">{question.calls.map((call) => call.tool).join(", ")}</code>
      </>
    );
    return (
      <Fold summary={summary}>
        <Calls question={question} />
      </Fold>
    );
  }
  return (
    <Card icon={ShieldQuestion} title={APPROVAL} actions={button}>
      <Calls question={question} />
    </Card>
  );
}

interface QuestionDialogProps {
  question: Question;
  reply: (text: string) => Promise<void>;
  onClose: () => void;
}

export function QuestionDialog({ question, reply, onClose }: QuestionDialogProps) {
  const answer = useAction(reply);
  const saying = (text: string) => ({ onClick: () => answer.mutate(text) });
  if (question.free) {
    return (
      <Dialog title={t({ en: "ECHO has a question", fr: "ECHO a une question" })} onClose={onClose}>
        <Markdown text={question.text} />
        {question.options.length > 0 && (
          <div className="choices">
            {question.options.map((option) => (
              <button key={option} type="button" {...saying(option)}>
                {option}
              </button>
            ))}
          </div>
        )}
        <Form submit={REPLY} onSubmit={(field) => reply(field("text"))}>
          <Field name="text" label={t({ en: "Your reply", fr: "Votre réponse" })} required />
        </Form>
      </Dialog>
    );
  }
  return (
    <Dialog title={APPROVAL} onClose={onClose}>
      <p className="muted">
        {t({
          en: "Nothing below runs until you allow it.",
          fr: "Rien de ceci ne sera lancé sans votre accord.",
        })}
      </p>
      <Calls question={question} />
      {question.can_always && (
        <p className="hint">
          {t({
            en: "“Always” adds a rule for this tool, and for its host if it has one. Permissions lists the rules.",
            fr: "« Toujours » ajoute une règle pour cet outil, et pour son hôte s’il en a un. Les règles sont dans Autorisations.",
          })}
        </p>
      )}
      <div className="form-buttons">
        <Button {...saying(t({ en: "no", fr: "non" }))}>{t({ en: "Deny", fr: "Refuser" })}</Button>
        {question.can_always && (
          <Button {...saying(t({ en: "always", fr: "toujours" }))}>
            {t({ en: "Always allow", fr: "Toujours autoriser" })}
          </Button>
        )}
        <Button variant="primary" {...saying(t({ en: "yes", fr: "oui" }))}>
          {t({ en: "Allow once", fr: "Autoriser une fois" })}
        </Button>
      </div>
    </Dialog>
  );
}
