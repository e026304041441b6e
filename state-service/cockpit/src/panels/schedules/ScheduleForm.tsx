import { api, byId, refresh, type Schema } from "@/api";
import { t, timeZone } from "@/i18n";
import { Field, FormDialog, Select, TextArea } from "@/ui";
import { addDays, today } from "../calendar/days";
import { RepeatField } from "../calendar/RepeatField";

const MODELS = ["echo", "echo-zephyr", "echo-apollo", "echo-prometheus", "echo-local"];
/** Proposed for a new schedule. One that exists keeps all its runs until its user says otherwise. */
const RUNS_KEPT = 100;

interface Props {
  schedule: Partial<Schema<"ScheduleView">>;
  outdates: string[];
  onClose: () => void;
}

export function ScheduleForm({ schedule, outdates, onClose }: Props) {
  const { id, name, prompt, start, rrule, folder, model, keep_runs, zone = timeZone } = schedule;
  async function save(field: (name: string) => string) {
    const names = ["name", "prompt", "start", "rrule", "folder", "model"];
    const texts = Object.fromEntries(names.map((name) => [name, field(name)]));
    const body = { ...texts, keep_runs: Number(field("keep_runs")) };
    await (id
      ? api.PATCH("/api/schedules/{id}", { ...byId(id), body })
      : api.POST("/api/schedules", { body }));
    await refresh(...outdates);
  }
  const title = id
    ? t({ en: "Edit a schedule", fr: "Modifier une tâche" })
    : t({ en: "New schedule", fr: "Nouvelle tâche" });
  return (
    <FormDialog title={title} onSubmit={save} onClose={onClose}>
      <Field name="name" label={t({ en: "Name", fr: "Nom" })} defaultValue={name} required />
      <TextArea
        name="prompt"
        label={t({ en: "Prompt", fr: "Demande" })}
        defaultValue={prompt}
        required
      />
      <Field
        name="start"
        type="datetime-local"
        label={t({ en: `First run (${zone})`, fr: `Première exécution (${zone})` })}
        defaultValue={start?.slice(0, 16) ?? `${addDays(today(), 1)}T08:00`}
        required
      />
      <RepeatField rule={rrule} />
      <Select name="model" label={t({ en: "Model", fr: "Modèle" })} defaultValue={model}>
        {MODELS.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </Select>
      <Field
        name="folder"
        label={t({ en: "Folder of its chats", fr: "Dossier de ses discussions" })}
        placeholder={t({ en: "Its own name", fr: "Son propre nom" })}
        defaultValue={folder ?? ""}
      />
      <Field
        name="keep_runs"
        type="number"
        min={1}
        max={1_000_000}
        label={t({ en: "Runs to keep", fr: "Exécutions à garder" })}
        placeholder={t({ en: "All", fr: "Toutes" })}
        hint={t({
          en: "Older runs are deleted for good, with their notifications. One that you wrote in or renamed always stays. Leave empty to keep all.",
          fr: "Les plus anciennes sont supprimées pour de bon, avec leurs notifications. Celle où vous avez écrit, ou que vous avez renommée, reste toujours. Laissez vide pour tout garder.",
        })}
        defaultValue={id ? (keep_runs ?? "") : RUNS_KEPT}
      />
    </FormDialog>
  );
}
