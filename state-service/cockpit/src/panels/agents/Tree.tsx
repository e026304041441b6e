import { Bot, ChevronRight, CircleStop, Users, Workflow } from "lucide-react";
import { useState } from "react";
import { api, byId, useAction } from "@/api";
import { levelName } from "@/chat/transcript/Steps";
import { usd } from "@/format";
import { t } from "@/i18n";
import { Badge, Card, DeleteButton, IconButton } from "@/ui";
import type { Tone } from "@/ui/states";
import type { Agent, Mission } from "./missions";
import { Words } from "./Words";
import "./agents.css";

const KINDS = new Map([
  ["council", { icon: Users, name: t({ en: "Council", fr: "Conseil" }) }],
  ["team", { icon: Workflow, name: t({ en: "Supervised team", fr: "Équipe supervisée" }) }],
]);
const LONE = { icon: Bot, name: t({ en: "Sub-agent", fr: "Sous-agent" }) };

const STATES = new Map<string, [Tone, string]>([
  ["running", ["warning", t({ en: "At work", fr: "Au travail" })]],
  ["done", ["good", t({ en: "Done", fr: "Terminé" })]],
  ["question", ["warning", t({ en: "Has a question", fr: "A une question" })]],
  ["failed", ["danger", t({ en: "Failed", fr: "Échec" })]],
]);
const IDLE: [Tone, string] = ["neutral", t({ en: "Stopped", fr: "À l’arrêt" })];

export function Tree({ chat, mission }: { chat: string; mission: Mission }) {
  // One at a time: each holds a connection while it runs, and a browser has few.
  const [open, setOpen] = useState<string>();
  const { icon, name } = KINDS.get(mission.kind) ?? LONE;
  const cost = mission.agents.reduce((sum, agent) => sum + agent.cost_usd, 0);
  return (
    <Card icon={icon} title={name} actions={<span className="hint">{usd(cost)}</span>}>
      <p className="muted agents-goal">{mission.goal}</p>
      <ul className="agents-tree">
        {mission.agents.map((agent) => (
          <Branch
            key={agent.id}
            chat={chat}
            agent={agent}
            isOpen={open === agent.id}
            onToggle={() => setOpen(open === agent.id ? undefined : agent.id)}
          />
        ))}
      </ul>
    </Card>
  );
}

interface BranchProps {
  chat: string;
  agent: Agent;
  isOpen: boolean;
  onToggle: () => void;
}

function Branch({ chat, agent, isOpen, onToggle }: BranchProps) {
  const outdated = { refresh: ["chat", chat] };
  const stop = useAction(() => api.POST("/api/chats/{id}/stop", byId(agent.chat)), outdated);
  const close = useAction(() => api.DELETE("/api/agents/{id}", byId(agent.id)), outdated);
  const [tone, state] = STATES.get(agent.state) ?? IDLE;
  const question = {
    title: t({ en: `Close ${agent.name}?`, fr: `Fermer ${agent.name} ?` }),
    text: t({
      en: "Its history is erased. Its report and its files stay in the chat.",
      fr: "Son historique est effacé. Son rapport et ses fichiers restent dans la discussion.",
    }),
    action: t({ en: "Close", fr: "Fermer" }),
  };
  return (
    <li>
      <div className="row">
        <button type="button" className="agents-name" aria-expanded={isOpen} onClick={onToggle}>
          <ChevronRight />
          <span className="grow">
            <span className="truncate">{agent.name}</span>
            <span className="truncate hint">
              {levelName(agent.level)} · {usd(agent.cost_usd)}
            </span>
          </span>
          <Badge tone={tone}>{state}</Badge>
        </button>
        {agent.state === "running" ? (
          <IconButton
            icon={CircleStop}
            label={t({ en: `Stop ${agent.name}`, fr: `Arrêter ${agent.name}` })}
            onClick={() => stop.mutate()}
          />
        ) : (
          <DeleteButton
            label={t({ en: `Close ${agent.name}`, fr: `Fermer ${agent.name}` })}
            question={question}
            deletion={close}
          />
        )}
      </div>
      {isOpen && <Words chat={agent.chat} />}
    </li>
  );
}
