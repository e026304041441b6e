import { Check, Mic, X } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { request, useAction } from "@/api";
import { t } from "@/i18n";
import { IconButton } from "@/ui";
import { type Recording, record } from "./record";

const LONGEST_SECONDS = 300;

const NO_MICROPHONE = t({
  en: "The microphone cannot be used. Allow it in the browser, which needs HTTPS or localhost.",
  fr: "Le micro est inaccessible. Autorisez-le dans le navigateur, en HTTPS ou sur localhost.",
});

async function transcribe(recording: Recording): Promise<string> {
  const form = new FormData();
  form.set("model", "whisper-1");
  form.set("file", await recording.finish(), "dictation.wav");
  const answer = await request("/v1/audio/transcriptions", { method: "POST", body: form });
  const { text } = await answer.json();
  if (!text.trim()) throw new Error(t({ en: "Nothing was heard.", fr: "Rien n’a été entendu." }));
  return text.trim();
}

export function Dictate({ onText }: { onText: (text: string) => void }) {
  const [recording, setRecording] = useState<Recording>();
  const start = useAction(() => record().catch(() => Promise.reject(new Error(NO_MICROPHONE))), {
    onDone: setRecording,
  });
  const transcription = useAction(transcribe, { onDone: onText });
  const isBusy = start.isPending || transcription.isPending;

  useEffect(() => recording?.cancel, [recording]);

  function finish() {
    if (recording) transcription.mutate(recording);
    setRecording(undefined);
  }

  return (
    <>
      {recording && <Clock onLimit={finish} />}
      {recording && (
        <IconButton
          icon={X}
          label={t({ en: "Discard the recording", fr: "Abandonner l’enregistrement" })}
          onClick={() => setRecording(undefined)}
        />
      )}
      <IconButton
        icon={recording ? Check : Mic}
        label={
          recording
            ? t({ en: "Finish dictating", fr: "Terminer la dictée" })
            : t({ en: "Dictate", fr: "Dicter" })
        }
        isBusy={isBusy}
        onClick={() => (recording ? finish() : isBusy || start.mutate())}
      />
    </>
  );
}

function Clock({ onLimit }: { onLimit: () => void }) {
  const [seconds, setSeconds] = useState(0);
  const tick = useEffectEvent(() =>
    seconds < LONGEST_SECONDS ? setSeconds(seconds + 1) : onLimit(),
  );
  useEffect(() => {
    const timer = setInterval(tick, 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <span className="recording" role="timer">
      {Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, "0")}
    </span>
  );
}
