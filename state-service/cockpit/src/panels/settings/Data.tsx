import { Download } from "lucide-react";
import { request, type Schema, useAction } from "@/api";
import { counted } from "@/format";
import { t } from "@/i18n";
import { LinkButton, List, PickFile, Row, Section, toast } from "@/ui";

async function importChats(file: File) {
  const headers = { "Content-Type": "application/json" };
  const answer = await request("/api/chats", { method: "POST", headers, body: file });
  const imported: Schema<"Imported"> = await answer.json();
  const words = t({
    en: ["chat imported", "chats imported"],
    fr: ["discussion importée", "discussions importées"],
  });
  toast.success(counted("ids" in imported ? imported.ids.length : 1, words), {
    description: "warning" in imported ? imported.warning : undefined,
  });
}

export function Data() {
  const importing = useAction(importChats, { refresh: ["chats"] });
  return (
    <Section title={t({ en: "Your data", fr: "Vos données" })}>
      <List>
        <Row
          title={t({ en: "Import chats", fr: "Importer des discussions" })}
          detail={t({
            en: "A JSON export of ChatGPT, Open WebUI or ECHO",
            fr: "Un export JSON de ChatGPT, d’Open WebUI ou d’ECHO",
          })}
          actions={
            <PickFile
              label={t({ en: "Import", fr: "Importer" })}
              accept=".json,.jsonl"
              isBusy={importing.isPending}
              onPick={importing.mutate}
            />
          }
        />
        <Row
          title={t({ en: "Export everything", fr: "Tout exporter" })}
          detail={t({
            en: "A zip, without any secret value",
            fr: "Un zip, sans aucune valeur secrète",
          })}
          actions={
            <LinkButton icon={Download} href="/api/export">
              {t({ en: "Export", fr: "Exporter" })}
            </LinkButton>
          }
        />
      </List>
    </Section>
  );
}
