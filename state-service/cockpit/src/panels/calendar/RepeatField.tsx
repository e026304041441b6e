import { useState } from "react";
import { t } from "@/i18n";
import { Field, Select } from "@/ui";

const USUAL = new Map([
  ["", t({ en: "Once", fr: "Une fois" })],
  ["FREQ=HOURLY", t({ en: "Every hour", fr: "Chaque heure" })],
  ["FREQ=DAILY", t({ en: "Every day", fr: "Chaque jour" })],
  ["FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", t({ en: "Every weekday", fr: "Du lundi au vendredi" })],
  ["FREQ=WEEKLY", t({ en: "Every week", fr: "Chaque semaine" })],
  ["FREQ=MONTHLY", t({ en: "Every month", fr: "Chaque mois" })],
  ["FREQ=YEARLY", t({ en: "Every year", fr: "Chaque année" })],
]);

export const describeRule = (rule?: string | null) => USUAL.get(rule ?? "") ?? rule;

/** Gives its form the field `rrule`. */
export function RepeatField({ rule }: { rule?: string | null }) {
  const [choice, setChoice] = useState(USUAL.has(rule ?? "") ? (rule ?? "") : "other");
  return (
    <>
      <Select
        name={choice === "other" ? undefined : "rrule"}
        label={t({ en: "Repeat", fr: "Répétition" })}
        value={choice}
        onChange={(event) => setChoice(event.target.value)}
      >
        {[...USUAL].map(([value, label]) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
        <option value="other">{t({ en: "Another rule…", fr: "Une autre règle…" })}</option>
      </Select>
      {choice === "other" && (
        <Field
          name="rrule"
          label={t({ en: "Rule (RFC 5545)", fr: "Règle (RFC 5545)" })}
          placeholder="FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"
          defaultValue={rule ?? ""}
          required
        />
      )}
    </>
  );
}
