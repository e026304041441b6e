import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download, Plus } from "lucide-react";
import { useState } from "react";
import { api, body, request, type Schema, useAction } from "@/api";
import type { PanelProps } from "@/extensions";
import { t } from "@/i18n";
import {
  Button,
  IconButton,
  LinkButton,
  List,
  Loaded,
  Notice,
  PickFile,
  SearchBox,
  Section,
} from "@/ui";
import { useDebounced } from "@/ui/useDebounced";
import { addMonths, type CalendarEvent, gridOf, isOn, showDay, today } from "./days";
import { EventForm } from "./EventForm";
import { EventRow } from "./EventRow";
import "./calendar.css";

export default function Calendar({ chat }: PanelProps) {
  const [day, setDay] = useState(today);
  const [typed, setTyped] = useState("");
  const [isAdding, setAdding] = useState(false);
  const words = useDebounced(typed.trim());
  const grid = gridOf(day);
  const query = words ? { from: grid[0], query: words } : { from: grid[0], to: grid.at(-1) };
  // Under the chat's key, so that what a turn adds is shown.
  const key = ["chat", chat, "calendar"];
  const found = useQuery({
    queryKey: [...key, query],
    queryFn: () => body(api.GET("/api/calendar/events", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t({ en: "Add", fr: "Ajouter" })}
    </Button>
  );
  const title = words
    ? t({ en: "Over the next year", fr: "Sur un an" })
    : showDay(day, { dateStyle: "full" });
  return (
    <>
      <SearchBox
        label={t({ en: "Search events", fr: "Chercher un événement" })}
        value={typed}
        onChange={setTyped}
      />
      {!words && <Month day={day} events={found.data?.events ?? []} onPick={setDay} />}
      <Section title={title} action={add}>
        <Loaded query={found}>
          {({ events, truncated }) => {
            const shown = words ? events : events.filter((event) => isOn(event, day));
            return (
              <>
                {shown.length === 0 ? (
                  <p className="hint">{t({ en: "Nothing is planned.", fr: "Rien de prévu." })}</p>
                ) : (
                  <List>
                    {shown.map((event) => (
                      <EventRow
                        key={event.id + event.occurrence}
                        event={event}
                        withDay={Boolean(words)}
                        outdates={key}
                      />
                    ))}
                  </List>
                )}
                {truncated && (
                  <Notice>
                    {t({
                      en: "This period has more events than are shown.",
                      fr: "Cette période a plus d’événements qu’il n’en est montré.",
                    })}
                  </Notice>
                )}
              </>
            );
          }}
        </Loaded>
      </Section>
      <Exchange outdates={key} />
      {isAdding && <EventForm day={day} outdates={key} onClose={() => setAdding(false)} />}
    </>
  );
}

interface MonthProps {
  day: string;
  events: CalendarEvent[];
  onPick: (day: string) => void;
}

function Month({ day, events, onPick }: MonthProps) {
  const grid = gridOf(day);
  return (
    <div className="stack">
      <div className="row">
        <h3 className="grow calendar-month">{showDay(day, { month: "long", year: "numeric" })}</h3>
        <Button variant="quiet" onClick={() => onPick(today())}>
          {t({ en: "Today", fr: "Aujourd’hui" })}
        </Button>
        <IconButton
          icon={ChevronLeft}
          label={t({ en: "Previous month", fr: "Mois précédent" })}
          onClick={() => onPick(addMonths(day, -1))}
        />
        <IconButton
          icon={ChevronRight}
          label={t({ en: "Next month", fr: "Mois suivant" })}
          onClick={() => onPick(addMonths(day, 1))}
        />
      </div>
      <div className="calendar-grid">
        {grid.slice(0, 7).map((cell) => (
          <span key={cell} className="eyebrow">
            {showDay(cell, { weekday: "short" })}
          </span>
        ))}
        {grid.map((cell) => (
          <button
            key={cell}
            type="button"
            className={cell.slice(0, 7) === day.slice(0, 7) ? undefined : "muted"}
            aria-label={showDay(cell, { dateStyle: "full" })}
            aria-pressed={cell === day}
            aria-current={cell === today() ? "date" : undefined}
            data-busy={events.some((event) => !event.cancelled && isOn(event, cell))}
            onClick={() => onPick(cell)}
          >
            {Number(cell.slice(8))}
          </button>
        ))}
      </div>
    </div>
  );
}

function Exchange({ outdates }: { outdates: string[] }) {
  const send = useAction(
    async (file: File): Promise<Schema<"CalendarImport">> =>
      (await request("/api/calendar/import", { method: "POST", body: file })).json(),
    { refresh: outdates },
  );
  const report = send.data;
  return (
    <div className="stack">
      <div className="row">
        <PickFile
          label={t({ en: "Import .ics", fr: "Importer un .ics" })}
          accept=".ics,text/calendar"
          isBusy={send.isPending}
          onPick={send.mutate}
        />
        <LinkButton icon={Download} href="/api/calendar/export">
          {t({ en: "Export", fr: "Exporter" })}
        </LinkButton>
      </div>
      {report && (
        <Notice tone={report.skipped.length > 0 ? "warning" : "good"}>
          {t({
            en: `Added: ${report.added}. Updated: ${report.updated}. Unchanged: ${report.unchanged}. Left out: ${report.skipped.length + report.not_events}.`,
            fr: `Ajoutés : ${report.added}. Mis à jour : ${report.updated}. Inchangés : ${report.unchanged}. Écartés : ${report.skipped.length + report.not_events}.`,
          })}
          {report.skipped.map((line, index) => (
            <p key={index}>{line}</p>
          ))}
        </Notice>
      )}
    </div>
  );
}
