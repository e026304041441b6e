import { Upload } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { t } from "@/i18n";

/** Takes the files that are dropped anywhere on the page. */
export function DropZone({ onFiles }: { onFiles: (files: FileList) => void }) {
  const [isOver, setOver] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files") || event.defaultPrevented) return;
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") onFiles(event.dataTransfer.files);
  });
  useEffect(() => {
    const listeners = new AbortController();
    addEventListener("dragover", onDrag, listeners);
    addEventListener("drop", onDrag, listeners);
    addEventListener("dragleave", (event) => event.relatedTarget ?? setOver(false), listeners);
    return () => listeners.abort();
  }, []);
  if (!isOver) return null;
  return (
    <div className="drop-zone">
      <Upload />
      {t({ en: "Drop to attach", fr: "Déposez pour joindre" })}
    </div>
  );
}
