import { useQuery } from "@tanstack/react-query";
import { api, body, type Schema } from "@/api";
import { useMe } from "@/api/me";
import { percent, pluralise } from "@/format";
import { t } from "@/i18n";
import { embedsFor } from "@/preferences";
import { Meter, Notice, Row, Segmented, TechnicalDetails, useMedia } from "@/ui";
import { type Activity, activity, tally } from "./status";

type Progress = Schema<"SearchProgress">;

const TITLE = t({ en: "Help prepare search", fr: "Aider à préparer la recherche" });

const PURPOSE = t({
  en: "After a large import, this computer helps the server make your texts searchable by meaning. It downloads 100 MB or more, and uses more power meanwhile.",
  fr: "Après un gros import, cet ordinateur aide le serveur à préparer la recherche par le sens dans vos textes. Il télécharge 100 Mo ou plus, et consomme davantage pendant ce temps.",
});

const UNAVAILABLE = {
  off: t({
    en: "Not available: search by meaning is turned off on this server.",
    fr: "Indisponible : la recherche par le sens est désactivée sur ce serveur.",
  }),
  remote: t({
    en: "Not available: another service prepares search by meaning for this server.",
    fr: "Indisponible : un autre service prépare la recherche par le sens pour ce serveur.",
  }),
  phone: t({
    en: "Only on a computer: it would drain a phone’s battery.",
    fr: "Seulement sur un ordinateur : cela viderait la batterie d’un téléphone.",
  }),
};

const BACK_ENDS = {
  webgpu: t({ en: "the graphics card (WebGPU)", fr: "la carte graphique (WebGPU)" }),
  wasm: t({ en: "the processor (WebAssembly)", fr: "le processeur (WebAssembly)" }),
};

export function EmbeddingSetting() {
  const { id } = useMe();
  const isOn = embedsFor.use() === id;
  const isPhone = useMedia("(hover: none) and (pointer: coarse)");
  const current = activity.use();
  const { data: progress } = useQuery({
    queryKey: ["search-progress"],
    queryFn: () => body(api.GET("/api/search/progress")),
    refetchInterval: isOn && 3000,
  });
  if (!progress) return null;
  if (progress.model !== "in_process") {
    return <Row title={TITLE} detail={UNAVAILABLE[progress.model]} />;
  }
  if (isPhone && !isOn) return <Row title={TITLE} detail={UNAVAILABLE.phone} />;
  return (
    <Row
      title={TITLE}
      detail={PURPOSE}
      actions={
        <Segmented
          label={TITLE}
          value={isOn ? "on" : "off"}
          onChange={(choice) => embedsFor.set(choice === "on" ? id : "")}
          options={[
            ["on", t({ en: "On", fr: "Oui" })],
            ["off", t({ en: "Off", fr: "Non" })],
          ]}
        />
      }
    >
      {isOn && <Status current={current} progress={progress} />}
      {current.kind === "stopped" && (
        <Notice tone="warning">
          {current.message}
          {current.cause && <TechnicalDetails text={current.cause} />}
        </Notice>
      )}
    </Row>
  );
}

function describe(current: Activity, readyShare: number): string {
  const ready = percent(Math.floor(100 * readyShare) / 100);
  switch (current.kind) {
    case "loading":
      return t({
        en: `Downloading the search model: ${percent(current.share)}.`,
        fr: `Téléchargement du modèle de recherche : ${percent(current.share)}.`,
      });
    case "embedding":
      return t({
        en: `At work. Your search is ${ready} ready. You can close the tab at any time.`,
        fr: `En cours. Votre recherche est prête à ${ready}. Vous pouvez fermer l’onglet à tout moment.`,
      });
    case "in-another-tab":
      return t({
        en: `Another tab is taking care of it. Your search is ${ready} ready.`,
        fr: `Un autre onglet s’en occupe. Votre recherche est prête à ${ready}.`,
      });
    default:
      return t({
        en: `Nothing to do here for now. Your search is ${ready} ready.`,
        fr: `Rien à faire ici pour l’instant. Votre recherche est prête à ${ready}.`,
      });
  }
}

function Status({ current, progress }: { current: Activity; progress: Progress }) {
  const { passages, backEnd } = tally.use();
  const readyShare = progress.passages === 0 ? 1 : progress.embedded / progress.passages;
  const label = describe(current, readyShare);
  const done = pluralise(
    passages,
    t({ en: ["text prepared", "texts prepared"], fr: ["texte préparé", "textes préparés"] }),
  );
  return (
    <div className="stack">
      <p className="hint">{label}</p>
      <Meter share={current.kind === "loading" ? current.share : readyShare} label={label} />
      {backEnd && (
        <p className="hint">
          {t({
            en: `${done} here, on ${BACK_ENDS[backEnd]}.`,
            fr: `${done} ici, avec ${BACK_ENDS[backEnd]}.`,
          })}
        </p>
      )}
    </div>
  );
}
