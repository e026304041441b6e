import { useQuery } from "@tanstack/react-query";
import { Workflow } from "lucide-react";
import { api, body } from "@/api";
import { t } from "@/i18n";
import { Empty, List, Loaded, Section } from "@/ui";
import { WorkflowRow } from "./WorkflowRow";

const EMPTY = {
  title: t({ en: "No automation yet", fr: "Aucun automatisme" }),
  text: t({
    en: "Ask in a chat: “Each morning, sum up my new mail and post it to Slack.”",
    fr: "Demandez dans une discussion : « Chaque matin, résume mes nouveaux courriels et publie-les sur Slack. »",
  }),
};

const UNAVAILABLE = {
  title: t({ en: "This ECHO has no n8n", fr: "Cet ECHO n’a pas de n8n" }),
  text: t({
    en: "Its operator can add one with ECHO_N8N_URL and ECHO_N8N_API_KEY.",
    fr: "Son opérateur peut en ajouter un avec ECHO_N8N_URL et ECHO_N8N_API_KEY.",
  }),
};

export default function Daemons() {
  const list = useQuery({
    queryKey: ["workflows"],
    queryFn: () => body(api.GET("/api/workflows")),
    refetchInterval: 10_000,
  });
  return (
    <Section
      hint={t({
        en: "A daemon runs with nobody present. If it fails, ECHO repairs it within what you approved, or pauses it.",
        fr: "Un démon tourne sans personne. S’il échoue, ECHO le répare dans les limites de votre accord, ou le met en pause.",
      })}
    >
      <Loaded query={list}>
        {({ available, workflows }) => {
          const { title, text } = available ? EMPTY : UNAVAILABLE;
          return workflows.length === 0 ? (
            <Empty icon={Workflow} title={title}>
              {text}
            </Empty>
          ) : (
            <List>
              {workflows.map((workflow) => (
                <WorkflowRow key={workflow.id} workflow={workflow} />
              ))}
            </List>
          );
        }}
      </Loaded>
    </Section>
  );
}
