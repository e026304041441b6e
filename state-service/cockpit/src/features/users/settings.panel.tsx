import { useMe } from "@/api/me";
import { Credentials } from "@/features/engines/Credentials";
import { EmbeddingSetting } from "@/features/memory/browser/EmbeddingSetting";
import { language, setLanguage, t } from "@/i18n";
import { suggestions } from "@/preferences";
import { setTheme, useTheme } from "@/theme";
import { List, Row, Section, Segmented } from "@/ui";
import { Account } from "./Account";
import { ImportExport } from "./ImportExport";
import { LocationSetting } from "./LocationSetting";
import { Security } from "./Security";
import { ServerSettings } from "./ServerSettings";

const THEME = t({ en: "Theme", fr: "Thème" });
const LANGUAGE = t({ en: "Language", fr: "Langue" });

export default function SettingsPanel() {
  const isOwner = useMe().is_owner;
  return (
    <>
      <BrowserSettings />
      <Credentials />
      <Account />
      <Security />
      <ImportExport />
      {isOwner && <ServerSettings />}
    </>
  );
}

function BrowserSettings() {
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
        <LocationSetting />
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
        <EmbeddingSetting />
      </List>
    </Section>
  );
}
