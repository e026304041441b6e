import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { ChatFile } from "@/api/chats";
import { bytes } from "@/format";
import { t } from "@/i18n";
import { IconButton, Meter, toast } from "@/ui";
import { Dictate } from "@/voice/Dictate";
import { FileChip } from "../FileChip";
import { DropZone } from "./DropZone";
import { ModelMenu } from "./ModelMenu";
import { useUploads } from "./useUploads";
import "./composer.css";

const PROMPT = t({ en: "Message ECHO", fr: "Écrire à ECHO" });
const LONGEST_DRAFT = 200_000;

const hasKeyboard = () => matchMedia("(pointer: fine)").matches;

/** On a touch screen, Enter makes a new line, since there is no Shift to hold. */
export const isSendKey = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && hasKeyboard();

interface ComposerProps {
  /** What is typed is kept under this name for as long as the tab lives. */
  draftName: string;
  isIncognito: boolean;
  isRunning: boolean;
  isReady: boolean;
  onSend: (text: string, files: ChatFile[]) => Promise<void>;
  onStop: () => void;
}

export function Composer(props: ComposerProps) {
  const { draftName, isIncognito, isRunning, isReady, onSend, onStop } = props;
  const [text, setText] = useState(() => sessionStorage.getItem(`draft ${draftName}`) ?? "");
  const { uploads, setUploads, addAll, remove } = useUploads(isIncognito);
  const box = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const files = uploads.flatMap((upload) => upload.stored ?? []);
  const isComplete = files.length === uploads.length && (text.trim() !== "" || files.length > 0);
  const canSend = isComplete && isReady && !isRunning;

  useEffect(() => {
    if (hasKeyboard()) box.current?.focus();
  }, []);
  useEffect(() => {
    const isKept = text !== "" && !isIncognito && text.length < LONGEST_DRAFT;
    if (isKept) sessionStorage.setItem(`draft ${draftName}`, text);
    else sessionStorage.removeItem(`draft ${draftName}`);
  }, [draftName, text, isIncognito]);
  useLayoutEffect(() => {
    if (!box.current) return;
    box.current.style.height = "auto";
    if (text) box.current.style.height = `${box.current.scrollHeight}px`;
  }, [text]);

  function send() {
    if (!canSend) return;
    setText("");
    setUploads([]);
    onSend(text.trim(), files).catch((error) => {
      toast.error(error.message);
      setText((typedSince) => text + typedSince);
      setUploads((addedSince) => [...uploads, ...addedSince]);
    });
  }

  return (
    <div className="column composer-frame">
      <DropZone onFiles={addAll} />
      <div className={isIncognito ? "composer incognito" : "composer"}>
        {uploads.length > 0 && (
          <div className="files">
            {uploads.map((upload) => {
              const { name, type, size } = upload.file;
              const progress = <Meter share={upload.progress} label={name} />;
              return (
                <FileChip
                  key={upload.key}
                  name={name}
                  mime={type}
                  detail={upload.stored ? bytes(size) : progress}
                >
                  <IconButton
                    icon={X}
                    label={t({ en: `Remove ${name}`, fr: `Retirer ${name}` })}
                    onClick={() => remove(upload)}
                  />
                </FileChip>
              );
            })}
          </div>
        )}
        <textarea
          ref={box}
          id="composer"
          rows={1}
          aria-label={PROMPT}
          placeholder={PROMPT}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (!isSendKey(event)) return;
            event.preventDefault();
            send();
          }}
          onPaste={(event) => {
            // A spreadsheet puts a picture of its cells beside their text, which is what is meant.
            const { files, types } = event.clipboardData;
            if (files.length === 0 || (types.includes("text/html") && types.includes("text/plain")))
              return;
            event.preventDefault();
            addAll(files);
          }}
        />
        <div className="composer-tools">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              if (target.files) addAll(target.files);
              target.value = "";
            }}
          />
          <IconButton
            icon={Paperclip}
            label={t({ en: "Attach files", fr: "Joindre des fichiers" })}
            onClick={() => picker.current?.click()}
          />
          <ModelMenu />
          <span className="grow" />
          <Dictate
            onText={(heard) => {
              setText((typed) => `${typed.trimEnd()} ${heard}`.trim());
              box.current?.focus();
            }}
          />
          <IconButton
            className={isRunning ? "send stop" : "send"}
            icon={isRunning ? Square : ArrowUp}
            label={isRunning ? t({ en: "Stop", fr: "Arrêter" }) : t({ en: "Send", fr: "Envoyer" })}
            disabled={!isRunning && !canSend}
            onClick={() => (isRunning ? onStop() : send())}
          />
        </div>
      </div>
    </div>
  );
}
