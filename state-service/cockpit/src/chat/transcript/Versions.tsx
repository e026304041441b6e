import { ChevronLeft, ChevronRight } from "lucide-react";
import { t } from "@/i18n";
import { navigate } from "@/route";
import { IconButton } from "@/ui";

/** Moves between the branches that part at a message. */
export function Versions({ id, versions = [] }: { id: string; versions?: string[] }) {
  if (versions.length < 2) return null;
  const at = versions.indexOf(id);
  const stepTo = (message?: string) => ({
    disabled: message === undefined,
    onClick: () => navigate({ message }, "replace"),
  });
  return (
    <span className="versions">
      <IconButton
        icon={ChevronLeft}
        label={t({ en: "Previous version", fr: "Version précédente" })}
        {...stepTo(versions[at - 1])}
      />
      {at + 1} / {versions.length}
      <IconButton
        icon={ChevronRight}
        label={t({ en: "Next version", fr: "Version suivante" })}
        {...stepTo(versions[at + 1])}
      />
    </span>
  );
}
