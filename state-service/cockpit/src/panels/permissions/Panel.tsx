import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, body, refresh, type Schema, useAction } from "@/api";
import { t } from "@/i18n";
import { Button, Field, FormDialog, List, Loaded, Notice, Row, Section, Select } from "@/ui";
import "./permissions.css";

const POLICIES: Record<string, string> = {
  guarded: t({
    en: "By default, ECHO asks before acting on the outside world if the turn has read outside content.",
    fr: "Par défaut, ECHO demande avant d’agir à l’extérieur si le tour a lu un contenu externe.",
  }),
  ask: t({
    en: "By default, ECHO always asks before acting on the outside world.",
    fr: "Par défaut, ECHO demande toujours avant d’agir à l’extérieur.",
  }),
  allow: t({
    en: "By default, ECHO acts without asking.",
    fr: "Par défaut, ECHO agit sans demander.",
  }),
};

const HOST_RULE = t({ en: "Rule for a host", fr: "Règle pour un hôte" });

const RULES = (
  <>
    <option value="allow">{t({ en: "Allow", fr: "Autoriser" })}</option>
    <option value="ask">{t({ en: "Ask", fr: "Demander" })}</option>
    <option value="deny">{t({ en: "Deny", fr: "Refuser" })}</option>
  </>
);

/** An empty rule removes the one that is set. */
async function setRule(tool: string, rule: string, host?: string) {
  const path = { tool };
  if (rule) await api.PUT("/api/permissions/{tool}", { params: { path }, body: { rule, host } });
  else await api.DELETE("/api/permissions/{tool}", { params: { path, query: { host } } });
  await refresh("permissions");
}

export default function Permissions() {
  const [isAdding, setAdding] = useState(false);
  const permissions = useQuery({
    queryKey: ["permissions"],
    queryFn: () => body(api.GET("/api/permissions")),
  });
  return (
    <Loaded query={permissions}>
      {({ policy, tools }) => (
        <>
          <Notice>{POLICIES[policy]}</Notice>
          <Section
            title={t({ en: "Tools", fr: "Outils" })}
            action={
              <Button icon={Plus} onClick={() => setAdding(true)}>
                {HOST_RULE}
              </Button>
            }
          >
            <List>
              {tools
                .toSorted((a, b) => a.tool.localeCompare(b.tool))
                .map((tool) => (
                  <Tool key={tool.tool} {...tool} />
                ))}
            </List>
          </Section>
          {isAdding && (
            <FormDialog
              title={HOST_RULE}
              onSubmit={(field) => setRule(field("tool"), field("rule"), field("host").trim())}
              onClose={() => setAdding(false)}
            >
              <Field
                name="host"
                label={t({ en: "Host", fr: "Hôte" })}
                placeholder="api.example.org"
                required
              />
              <Select name="tool" label={t({ en: "Tool", fr: "Outil" })} defaultValue="call_api">
                {tools.map(({ tool }) => (
                  <option key={tool}>{tool}</option>
                ))}
              </Select>
              <Select name="rule" label={t({ en: "Rule", fr: "Règle" })}>
                {RULES}
              </Select>
            </FormDialog>
          )}
        </>
      )}
    </Loaded>
  );
}

function Tool({ tool, rules }: Schema<"ToolRules">) {
  const general = rules.find(({ host }) => !host)?.rule;
  return (
    <Row title={<code>{tool}</code>} actions={<RuleChoice tool={tool} rule={general} />}>
      {rules.map(
        ({ host, rule }) =>
          host && (
            <div key={host} className="row host-rule">
              <span className="grow truncate">{host}</span>
              <RuleChoice tool={tool} host={host} rule={rule} />
            </div>
          ),
      )}
    </Row>
  );
}

function RuleChoice({ tool, host, rule = "" }: { tool: string; host?: string; rule?: string }) {
  const change = useAction((next: string) => setRule(tool, next, host));
  return (
    <select
      className="input rule"
      aria-label={host ? `${tool}, ${host}` : tool}
      data-rule={rule}
      value={change.isPending ? change.variables : rule}
      onChange={(event) => change.mutate(event.target.value)}
    >
      <option value="">{t({ en: "Default", fr: "Par défaut" })}</option>
      {RULES}
    </select>
  );
}
