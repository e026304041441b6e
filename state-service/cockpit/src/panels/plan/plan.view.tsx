import { useQuery } from "@tanstack/react-query";
import {
  Ban,
  Circle,
  CircleCheck,
  CircleDot,
  CircleMinus,
  CircleX,
  ListChecks,
  Pencil,
} from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { api, body, byId, refresh, type Schema, useAction } from "@/api";
import type { ViewProps } from "@/extensions";
import { t } from "@/i18n";
import { createStore } from "@/store";
import {
  Badge,
  Button,
  Card,
  Field,
  FormDialog,
  IconButton,
  Loaded,
  Menu,
  MenuItem,
  TextArea,
  toast,
} from "@/ui";
import "./plan.css";

type Plan = Schema<"PlanView">;

const STATES = {
  proposed: ["warning", t({ en: "To approve", fr: "À approuver" })],
  executing: ["good", t({ en: "Under way", fr: "En cours" })],
  success: ["good", t({ en: "Done", fr: "Terminé" })],
  partial: ["warning", t({ en: "Partly done", fr: "Fait en partie" })],
  failed: ["danger", t({ en: "Failed", fr: "Échec" })],
  abandoned: ["neutral", t({ en: "Abandoned", fr: "Abandonné" })],
} as const;

const STATUSES = {
  pending: [Circle, t({ en: "To do", fr: "À faire" })],
  active: [CircleDot, t({ en: "Under way", fr: "En cours" })],
  done: [CircleCheck, t({ en: "Done", fr: "Fait" })],
  failed: [CircleX, t({ en: "Failed", fr: "Échec" })],
  skipped: [CircleMinus, t({ en: "Skipped", fr: "Ignoré" })],
} as const;

const onScreen = createStore<{ plan: string; revision: number }[]>([]);

/** Each call of the tool shows the plan, as `plan_1_r3`. Of those on screen, the last one stays. */
export default function PlanView({ chat, id }: ViewProps) {
  const [own] = useState(() => {
    const [plan = "", revision] = id.split("_r");
    return { plan, revision: Number(revision) };
  });
  useLayoutEffect(() => {
    onScreen.set([...onScreen.get(), own].sort((a, b) => a.revision - b.revision));
    return () => onScreen.set(onScreen.get().filter((other) => other !== own));
  }, [own]);
  const last = onScreen.use().findLast(({ plan }) => plan === own.plan);
  return last === own && <Checklist chat={chat} id={own.plan} />;
}

function Checklist({ chat, id }: ViewProps) {
  const key = ["chat", chat, "plan", id];
  const query = useQuery({
    queryKey: key,
    queryFn: () => body(api.GET("/api/plans/{id}", byId(id))),
  });
  const [edited, setEdited] = useState<Plan>();
  const send = (change: Schema<"PlanChange">) =>
    api.PATCH("/api/plans/{id}", { ...byId(id), body: change }).finally(() => refresh(...key));
  const change = useAction(send);
  const approved = t({
    en: "Approved. Tell ECHO to go ahead.",
    fr: "Approuvé. Dites à ECHO de commencer.",
  });

  function show(plan: Plan) {
    const { goal, notes, state, steps, revision } = plan;
    const [tone, label] = STATES[state];
    const actions = (
      <>
        <Badge tone={tone}>{label}</Badge>
        {(state === "proposed" || state === "executing") && (
          <Menu label={t({ en: "Change the plan", fr: "Changer le plan" })}>
            <MenuItem icon={Pencil} onSelect={() => setEdited(plan)}>
              {t({ en: "Edit", fr: "Modifier" })}
            </MenuItem>
            <MenuItem
              icon={Ban}
              isDanger
              onSelect={() => change.mutate({ revision, state: "abandoned" })}
            >
              {t({ en: "Abandon", fr: "Abandonner" })}
            </MenuItem>
          </Menu>
        )}
      </>
    );
    return (
      <Card icon={ListChecks} title="Plan" actions={actions}>
        <strong>{goal}</strong>
        <ol className="plan-steps">
          {steps.map(({ text, status }, index) => (
            <li key={index} data-status={status}>
              <IconButton
                icon={STATUSES[status][0]}
                label={`${text}: ${STATUSES[status][1]}`}
                disabled={state !== "executing"}
                onClick={() =>
                  change.mutate({
                    ticks: [{ step: index + 1, status: status === "done" ? "pending" : "done" }],
                  })
                }
              />
              <span>{text}</span>
            </li>
          ))}
        </ol>
        {notes && <p className="hint plan-notes">{notes}</p>}
        {state === "proposed" && (
          <div className="row">
            <Button
              variant="primary"
              onClick={() =>
                change.mutate(
                  { revision, state: "executing" },
                  { onSuccess: () => toast(approved) },
                )
              }
            >
              {t({ en: "Approve", fr: "Approuver" })}
            </Button>
          </div>
        )}
      </Card>
    );
  }

  return (
    <>
      <Loaded query={query}>{show}</Loaded>
      {edited && <PlanForm plan={edited} send={send} onClose={() => setEdited(undefined)} />}
    </>
  );
}

interface PlanFormProps {
  plan: Plan;
  send: (change: Schema<"PlanChange">) => Promise<unknown>;
  onClose: () => void;
}

function PlanForm({ plan, send, onClose }: PlanFormProps) {
  function save(field: (name: string) => string) {
    const steps = field("steps")
      .split("\n")
      .filter((line) => line.trim());
    return send({ revision: plan.revision, goal: field("goal"), steps });
  }
  return (
    <FormDialog
      title={t({ en: "Edit the plan", fr: "Modifier le plan" })}
      onSubmit={save}
      onClose={onClose}
    >
      <Field name="goal" label={t({ en: "Goal", fr: "But" })} defaultValue={plan.goal} required />
      <TextArea
        name="steps"
        label={t({ en: "Steps, one on each line", fr: "Étapes, une par ligne" })}
        rows={8}
        defaultValue={plan.steps.map((step) => step.text).join("\n")}
        required
      />
    </FormDialog>
  );
}
