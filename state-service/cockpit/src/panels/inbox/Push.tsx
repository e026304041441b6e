import { useQuery } from "@tanstack/react-query";
import { BellRing } from "lucide-react";
import { useState } from "react";
import { api, body, nullIf, refresh, useAction } from "@/api";
import { t } from "@/i18n";
import { Button, Field, FormDialog, List, Row, Select } from "@/ui";

const TITLE = t({ en: "Push to your phone", fr: "Relayer vers votre téléphone" });

export function Push() {
  const [isEditing, setEditing] = useState(false);
  const { data: push } = useQuery({
    queryKey: ["push"],
    queryFn: () => body(api.GET("/api/push")).catch(nullIf(404)),
  });
  const stop = useAction(() => api.DELETE("/api/push"), { refresh: ["push"] });
  async function save(field: (name: string) => string) {
    await api.PUT("/api/push", {
      body: { kind: field("kind"), url: field("url"), token: field("token") || null },
    });
    await refresh("push");
  }
  return (
    <List>
      <Row
        icon={BellRing}
        title={TITLE}
        detail={
          push
            ? `${push.kind} · ${push.host}`
            : t({ en: "Through ntfy or a webhook", fr: "Par ntfy ou un webhook" })
        }
        actions={
          push ? (
            <Button onClick={() => stop.mutate()}>{t({ en: "Stop", fr: "Arrêter" })}</Button>
          ) : (
            <Button onClick={() => setEditing(true)}>
              {t({ en: "Set up", fr: "Configurer" })}
            </Button>
          )
        }
      >
        {isEditing && (
          <FormDialog title={TITLE} onSubmit={save} onClose={() => setEditing(false)}>
            <Field
              name="url"
              type="url"
              label={t({ en: "Address", fr: "Adresse" })}
              placeholder="https://ntfy.sh/my-topic"
              required
            />
            <Select name="kind" label={t({ en: "Kind", fr: "Type" })}>
              <option value="ntfy">ntfy</option>
              <option value="webhook">Webhook</option>
            </Select>
            <Field
              name="token"
              type="password"
              autoComplete="new-password"
              label={t({ en: "Token, if it needs one", fr: "Jeton, s’il en faut un" })}
            />
          </FormDialog>
        )}
      </Row>
    </List>
  );
}
