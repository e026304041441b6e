import { CircleUserRound, Cpu, KeyRound, Server } from "lucide-react";
import { useState } from "react";
import { api, refresh } from "@/api";
import { useMe } from "@/api/me";
import { t } from "@/i18n";
import { Field, Form } from "@/ui";
import { ExternalLink } from "@/ui/ExternalLink";
import { GoogleFields } from "./GoogleFields";
import "./engine.css";

const OPTIONS = [
  {
    kind: "gemini",
    icon: KeyRound,
    title: t({ en: "A Gemini key", fr: "Une clé Gemini" }),
    summary: t({ en: "The quickest start", fr: "Le plus rapide pour commencer" }),
    isForAll: true,
  },
  {
    kind: "google",
    icon: CircleUserRound,
    title: t({ en: "Google sign-in", fr: "Connexion Google" }),
    summary: t({ en: "Gemini, without a key", fr: "Gemini, sans clé" }),
    isForAll: true,
  },
  {
    kind: "server",
    icon: Server,
    title: t({ en: "A local server", fr: "Un serveur local" }),
    summary: "Ollama, llama.cpp, vLLM…",
    isForAll: false,
  },
  {
    kind: "embedded",
    icon: Cpu,
    title: t({ en: "The embedded model", fr: "Le modèle intégré" }),
    summary: t({ en: "Small, with nothing to set up", fr: "Modeste, sans rien à configurer" }),
    isForAll: false,
  },
] as const;

export function EngineChoice({ onDone }: { onDone: () => void }) {
  const isOwner = useMe().is_owner;
  const [kind, setKind] = useState<(typeof OPTIONS)[number]["kind"]>("gemini");
  async function choose(field: (name: string) => string) {
    const given = (name: string) => field(name).trim() || undefined;
    const [key, redirect] = [given("key"), given("redirect")];
    if (redirect) await api.POST("/api/google/finish", { body: { redirect } });
    if (isOwner) {
      const server = { base_url: given("base_url"), model: given("model") };
      await api.PUT("/api/engine", {
        body: { kind: kind === "google" ? "gemini" : kind, key, ...server },
      });
    } else if (key) await api.PUT("/api/credentials/gemini", { body: { key } });
    await Promise.all(["engine", "credentials", "me"].map((key) => refresh(key)));
    onDone();
  }
  return (
    <>
      <div className="engines" role="radiogroup" aria-label={t({ en: "Engine", fr: "Moteur" })}>
        {OPTIONS.filter((option) => isOwner || option.isForAll).map((option) => (
          <label key={option.kind}>
            <input
              className="covering"
              type="radio"
              name="engine"
              checked={option.kind === kind}
              onChange={() => setKind(option.kind)}
            />
            <option.icon />
            <strong>{option.title}</strong>
            <span>{option.summary}</span>
          </label>
        ))}
      </div>
      <Form
        key={kind}
        submit={t({ en: "Test and use it", fr: "Tester et utiliser" })}
        onSubmit={choose}
      >
        {kind === "gemini" && <GeminiFields />}
        {kind === "google" && <GoogleFields />}
        {kind === "server" && <ServerFields />}
        {kind === "embedded" && (
          <p className="hint">
            {t({
              en: "It is downloaded once, and runs on this computer’s processor. It suits short, simple exchanges.",
              fr: "Téléchargé une seule fois, il tourne sur le processeur de cet ordinateur. Il convient aux échanges courts et simples.",
            })}
          </p>
        )}
      </Form>
    </>
  );
}

const GeminiFields = () => (
  <Field
    name="key"
    type="password"
    autoComplete="new-password"
    label={t({ en: "API key", fr: "Clé d’API" })}
    hint={
      <>
        {t({
          en: "It is stored encrypted. Get one at ",
          fr: "Elle est gardée chiffrée. Obtenez-la sur ",
        })}
        <ExternalLink href="https://aistudio.google.com/apikey">Google AI Studio</ExternalLink>.
      </>
    }
    required
  />
);

const ServerFields = () => (
  <>
    <Field
      name="base_url"
      type="url"
      label={t({ en: "Address", fr: "Adresse" })}
      placeholder="http://127.0.0.1:11434/v1"
      required
    />
    <Field
      name="model"
      label={t({ en: "Model", fr: "Modèle" })}
      hint={t({ en: "If empty, the server’s first.", fr: "Si vide, le premier du serveur." })}
    />
    <Field
      name="key"
      type="password"
      autoComplete="new-password"
      label={t({ en: "Key, if it needs one", fr: "Clé, s’il en faut une" })}
    />
  </>
);
