import { t } from "@/i18n";
import { createStore } from "@/store";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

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
