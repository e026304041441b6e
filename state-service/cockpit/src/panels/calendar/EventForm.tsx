import { useState } from "react";
import { api, refresh } from "@/api";
import { splitList } from "@/format";
import { t } from "@/i18n";
import { Field, FormDialog, Segmented, TextArea } from "@/ui";
import type { CalendarEvent } from "./days";
import { RepeatField } from "./RepeatField";

interface Props {
  /** Absent for a new one, which starts on `day`. */
  event?: CalendarEvent;
  day: string;
  outdates: string[];
  onClose: () => void;
}

export function EventForm({ event, day, outdates, onClose }: Props) {
  const [kind, setKind] = useState(event?.all_day ? "date" : "datetime-local");
  const shown = (time: string) =>
    kind === "date" ? time.slice(0, 10) : `${time}T09:00`.slice(0, 16);
  const before: Record<string, string | undefined> = {
    title: event?.title,
    start: event && shown(event.start),
    end: event && shown(event.end),
    location: event?.location,
    description: event?.description,
    rrule: event?.rrule ?? "",
    reminders: event?.reminders.join(", "),
  };

  /** Only what was changed is sent, so that the rest of an imported event stays as it came. */
  async function save(field: (name: string) => string) {
    const isRetimed =
      event?.all_day !== (kind === "date") ||
      field("start") !== before.start ||
      field("end") !== before.end;
    const changed = (name: string) => (field(name) === before[name] ? undefined : field(name));
    const minutes = changed("reminders");
    const body = {
      title: changed("title"),
      start: isRetimed ? field("start") : undefined,
      end: (isRetimed && field("end")) || undefined,
      location: changed("location"),
      description: changed("description"),
      rrule: event?.occurrence ? undefined : changed("rrule"),
      reminders: minutes === undefined ? undefined : splitList(minutes).map(Number),
    };
    if (event) {
      const params = {
        path: { id: event.id },
        query: { occurrence: event.occurrence ?? undefined },
      };
      await api.PATCH("/api/calendar/events/{id}", { params, body });
    } else {
      await api.POST("/api/calendar/events", { body });
    }
    await refresh(...outdates);
  }

  const title = event
    ? t({ en: "Edit an event", fr: "Modifier un événement" })
    : t({ en: "New event", fr: "Nouvel événement" });
  return (
    <FormDialog title={title} onSubmit={save} onClose={onClose}>
      <Field
        name="title"
        label={t({ en: "Title", fr: "Titre" })}
        defaultValue={before.title}
        required
      />
      <Segmented
        label={t({ en: "Length", fr: "Durée" })}
        value={kind}
        onChange={setKind}
        options={[
          ["datetime-local", t({ en: "At a time", fr: "À heure fixe" })],
          ["date", t({ en: "All day", fr: "Toute la journée" })],
        ]}
      />
      <div className="calendar-period" key={kind}>
        <Field
          name="start"
          type={kind}
          label={t({ en: "Start", fr: "Début" })}
          defaultValue={shown(day)}
          required
        />
        <Field
          name="end"
          type={kind}
          label={t({ en: "End", fr: "Fin" })}
          defaultValue={before.end}
        />
      </div>
      {!event?.occurrence && <RepeatField rule={event?.rrule} />}
      <Field
        name="reminders"
        label={t({ en: "Reminders, in minutes before", fr: "Rappels, en minutes avant" })}
        placeholder="10, 1440"
        pattern=" *-?\d+( *, *-?\d+)* *"
        defaultValue={before.reminders}
      />
      <Field
        name="location"
        label={t({ en: "Place", fr: "Lieu" })}
        defaultValue={before.location}
      />
      <TextArea name="description" label="Description" rows={2} defaultValue={before.description} />
    </FormDialog>
  );
}
