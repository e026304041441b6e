import { type LucideIcon, Trash2 } from "lucide-react";
import { t } from "@/i18n";
import { createStore } from "@/store";
import { Button, IconButton } from "./Button";
import { Dialog } from "./Dialog";
import { MenuItem } from "./Menu";

interface Confirmation {
  title: string;
  /** What will be lost. */
  text: string;
  /** The button's label. */
  action: string;
}

const asked = createStore<(Confirmation & { resolve: (yes: boolean) => void }) | null>(null);

/** Asks before something that cannot be undone. */
export function confirm(confirmation: Confirmation): Promise<boolean> {
  return new Promise((resolve) => asked.set({ ...confirmation, resolve }));
}

interface DeleteButtonProps {
  question: Confirmation;
  /** From `useAction`. */
  deletion: { mutate: () => void; isPending: boolean };
  label?: string;
}

export const DeleteButton = ({ question, deletion, label }: DeleteButtonProps) => (
  <IconButton
    icon={Trash2}
    label={label ?? question.action}
    isBusy={deletion.isPending}
    onClick={async () => (await confirm(question)) && deletion.mutate()}
  />
);

interface DangerItemProps {
  question: Confirmation;
  onConfirm: () => void;
  icon?: LucideIcon;
}

/** An item of a `Menu` that asks first. */
export const DangerItem = ({ question, onConfirm, icon = Trash2 }: DangerItemProps) => (
  <MenuItem icon={icon} isDanger onSelect={async () => (await confirm(question)) && onConfirm()}>
    {question.action}
  </MenuItem>
);

export function Confirmations() {
  const confirmation = asked.use();
  if (!confirmation) return null;
  const answer = (yes: boolean) => () => {
    asked.set(null);
    confirmation.resolve(yes);
  };
  return (
    <Dialog title={confirmation.title} onClose={answer(false)}>
      <p className="muted">{confirmation.text}</p>
      <div className="form-buttons">
        <Button onClick={answer(false)}>{t({ en: "Cancel", fr: "Annuler" })}</Button>
        <Button variant="danger" onClick={answer(true)}>
          {confirmation.action}
        </Button>
      </div>
    </Dialog>
  );
}
