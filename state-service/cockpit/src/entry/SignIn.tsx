import { useEffect, useEffectEvent, useRef } from "react";
import { api, body, queries } from "@/api";
import { t } from "@/i18n";
import { Field, Form, Notice } from "@/ui";
import { Frame } from "./Frame";

export function SignIn({ refusal }: { refusal?: string }) {
  async function signIn(field: (name: string) => string) {
    const credentials = { name: field("login"), password: field("password") };
    queries.setQueryData(["me"], await body(api.POST("/api/sign-in", { body: credentials })));
  }
  return (
    <Frame title={t({ en: "Sign in to ECHO", fr: "Connexion à ECHO" })}>
      {refusal && <Notice tone="danger">{refusal}</Notice>}
      <Form submit={t({ en: "Sign in", fr: "Se connecter" })} onSubmit={signIn}>
        <Field
          name="login"
          label={t({ en: "Login", fr: "Identifiant" })}
          autoComplete="username"
          autoCapitalize="none"
          autoFocus
          required
        />
        <Field
          name="password"
          type="password"
          label={t({ en: "Password", fr: "Mot de passe" })}
          autoComplete="current-password"
          required
        />
      </Form>
      <p className="hint">
        {t({
          en: "First time here? Open the link that echod printed, or the one that you were sent. For a forgotten password, ask the owner for a new link.",
          fr: "Première visite ? Ouvrez le lien affiché par echod, ou celui que vous avez reçu. En cas de mot de passe oublié, demandez un nouveau lien au propriétaire.",
        })}
      </p>
    </Frame>
  );
}

export function SignInByLink(props: { token: string; onSpent: (refusal?: string) => void }) {
  const sent = useRef<string>(null);
  const spend = useEffectEvent(async (token: string) => {
    try {
      queries.setQueryData(["me"], await body(api.POST("/api/sign-in/link", { body: { token } })));
      props.onSpent();
    } catch (error) {
      props.onSpent((error as Error).message);
    }
  });
  useEffect(() => {
    // It works once, and React may run an effect twice.
    if (sent.current !== props.token) void spend(props.token);
    sent.current = props.token;
  }, [props.token]);
  return <Frame title={t({ en: "Signing you in…", fr: "Connexion…" })} />;
}
