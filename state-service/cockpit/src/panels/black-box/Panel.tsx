import { useQuery } from "@tanstack/react-query";
import { Fingerprint, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, body, byId, type Schema } from "@/api";
import { useBranch } from "@/chat/useBranch";
import type { PanelProps } from "@/extensions";
import { bytes, counted, prettyJson } from "@/format";
import { locale, t } from "@/i18n";
import { openPanel } from "@/route";
import { Code, Empty, Fold, IconButton, Loaded, Notice, Section, Segmented, Select } from "@/ui";
import "./black-box.css";

type Proof = Schema<"BlackBox">;

export default function BlackBox({ chat, item }: PanelProps) {
  const answers = useBranch(chat).branch.filter((message) => message.role === "assistant");
  const id = (answers.find((answer) => answer.id === item) ?? answers.at(-1))?.id;
  if (!id) {
    return (
      <Empty icon={Fingerprint} title={t({ en: "No answer yet", fr: "Pas encore de réponse" })} />
    );
  }
  return (
    <>
      <Select
        label={t({ en: "Answer", fr: "Réponse" })}
        value={id}
        onChange={(event) => openPanel("black-box", event.target.value)}
      >
        {answers.map((answer, index) => (
          <option key={answer.id} value={answer.id}>
            {index + 1}. {answer.content.replace(/[#*`|]/g, "").slice(0, 60)}
          </option>
        ))}
      </Select>
      <Opened id={id} />
    </>
  );
}

function Opened({ id }: { id: string }) {
  const [tab, setTab] = useState<keyof typeof TABS>("request");
  const query = useQuery({
    queryKey: ["black-box", id],
    queryFn: () => body(api.GET("/api/messages/{id}/black-box", byId(id))),
    gcTime: 0,
  });
  const time = new Date(query.dataUpdatedAt).toLocaleTimeString(locale);
  const again = (
    <IconButton
      icon={RefreshCw}
      label={t({ en: "Verify again", fr: "Vérifier à nouveau" })}
      isBusy={query.isFetching}
      onClick={() => query.refetch()}
    />
  );
  const Tab = TABS[tab];
  return (
    <Loaded query={query}>
      {(proof) => (
        <Section>
          {proof.verified ? (
            <Notice tone="good" action={again}>
              <strong>{t({ en: `Verified at ${time}.`, fr: `Vérifié à ${time}.` })}</strong>{" "}
              {t({
                en: "The hashes of this answer and of all before it were recomputed, and hold.",
                fr: "Les empreintes de cette réponse et de tout ce qui précède ont été recalculées, et concordent.",
              })}
            </Notice>
          ) : (
            <Notice tone="danger" action={again}>
              <strong>{t({ en: "The chain is broken.", fr: "La chaîne est rompue." })}</strong>{" "}
              {proof.problem}
            </Notice>
          )}
          <Segmented
            label={t({ en: "Part", fr: "Partie" })}
            value={tab}
            onChange={setTab}
            options={[
              ["request", t({ en: "Request", fr: "Requête" })],
              ["journal", "Journal"],
              ["hashes", t({ en: "Hashes", fr: "Empreintes" })],
            ]}
          />
          <Tab {...proof} />
        </Section>
      )}
    </Loaded>
  );
}

function Entry({ name, note, children }: { name: string; note: string; children: ReactNode }) {
  const summary = (
    <>
      <span className="grow truncate">{name}</span>
      <code>{note}</code>
    </>
  );
  return (
    <Fold className="box-entry" summary={summary}>
      {children}
    </Fold>
  );
}

function Raw({ text, title = "" }: { text: string; title?: string }) {
  const json = prettyJson(text);
  return <Code title={title} text={json ?? text} language={json && "json"} isData />;
}

const weigh = (...texts: string[]) => bytes(new Blob(texts).size);

function Request({ request, breaks }: Proof) {
  if (!request) {
    return (
      <p className="hint">
        {t({ en: "No engine wrote this answer.", fr: "Aucun moteur n’a écrit cette réponse." })}
      </p>
    );
  }
  const { kernel, system, tools, contents } = request;
  const causes = breaks.join(", ").replaceAll("_", " ");
  return (
    <>
      {causes && (
        <Notice>
          {t({
            en: `The engine’s cache could not be reused: ${causes}.`,
            fr: `Le cache du moteur n’a pas pu servir : ${causes}.`,
          })}
        </Notice>
      )}
      <div className="card">
        <Entry name="Kernel" note={weigh(kernel)}>
          <Raw text={kernel} />
        </Entry>
        {system && (
          <Entry name={t({ en: "System prompt", fr: "Consigne système" })} note={weigh(system)}>
            <Raw text={system} />
          </Entry>
        )}
        <Entry
          name={counted(tools.length, t({ en: ["tool", "tools"], fr: ["outil", "outils"] }))}
          note={weigh(...tools.flatMap(Object.values))}
        >
          {tools.map(({ name, description, parameters }) => (
            <Fold key={name} summary={<code>{name}</code>}>
              <p className="hint">{description}</p>
              <Raw text={parameters} />
            </Fold>
          ))}
        </Entry>
        {[...contents.entries()].map(([place, { role, parts }]) => (
          <Entry key={place} name={`${place + 1}. ${role}`} note={weigh(...parts)}>
            {[...parts.entries()].map(([number, part]) => (
              <Raw key={number} text={part} />
            ))}
          </Entry>
        ))}
      </div>
    </>
  );
}

const Journal = ({ journal }: Proof) => (
  <div className="card">
    {journal.map(({ seq, kind, digest, body }) => (
      <Entry key={seq} name={`${seq}. ${kind}`} note={digest.slice(0, 12)}>
        <Raw
          title={digest}
          text={body ?? t({ en: "Erased on request.", fr: "Effacé sur demande." })}
        />
      </Entry>
    ))}
  </div>
);

const Hashes = ({ hashes: { parent, invariant, cumulative } }: Proof) => (
  <>
    {parent && (
      <Code title={t({ en: "Message before", fr: "Message précédent" })} text={parent} isData />
    )}
    <Code title={t({ en: "What you see", fr: "Ce que vous voyez" })} text={invariant} isData />
    <Code
      title={t({ en: "Both of these, and the journal", fr: "Ces deux-là, et le journal" })}
      text={cumulative}
      isData
    />
  </>
);

const TABS = { request: Request, journal: Journal, hashes: Hashes };
