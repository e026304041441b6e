import { useMe } from "@/api/me";
import { Credentials } from "@/engine/Credentials";
import { language, setLanguage, t } from "@/i18n";
import { suggestions } from "@/preferences";
import { setTheme, useTheme } from "@/theme";
import { List, Row, Section, Segmented } from "@/ui";
import { Account } from "./Account";
import { Data } from "./Data";
import { Place } from "./Place";
import { Server } from "./Server";

const THEME = t({ en: "Theme", fr: "Thème" });
const LANGUAGE = t({ en: "Language", fr: "Langue" });

export default function Settings() {
  const isOwner = useMe().is_owner;
  return (
    <>
      <Browser />
      <Credentials />
      <Account />
      <Data />
      {isOwner && <Server />}
    </>
  );
}

function Browser() {
  return (
    <Section title={t({ en: "In this browser", fr: "Dans ce navigateur" })}>
      <List>
        <Row
          title={THEME}
          actions={
            <Segmented
              label={THEME}
              value={useTheme()}
              onChange={setTheme}
              options={[
                ["system", "Auto"],
                ["light", t({ en: "Light", fr: "Clair" })],
                ["dark", t({ en: "Dark", fr: "Sombre" })],
              ]}
            />
          }
        />
        <Row
          title={LANGUAGE}
          actions={
            <Segmented
              label={LANGUAGE}
              value={language}
              onChange={setLanguage}
              options={[
                ["en", "English"],
                ["fr", "Français"],
              ]}
            />
          }
        />
        <Place />
        <Row
          title="Suggestions"
          detail={t({
            en: "One small request after each answer",
            fr: "Une petite requête après chaque réponse",
          })}
          actions={
            <Segmented
              label="Suggestions"
              value={suggestions.use()}
              onChange={suggestions.set}
              options={[
                ["on", t({ en: "On", fr: "Oui" })],
                ["off", t({ en: "Off", fr: "Non" })],
              ]}
            />
          }
        />
      </List>
    </Section>
  );
}
