import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { t } from "@/i18n";
import { IconButton } from "./Button";
import { Form, type FormProps } from "./form";

interface DialogProps {
  title: string;
  onClose: () => void;
  isWide?: boolean;
  children?: ReactNode;
}

/** A menu is gone by the time its dialog closes, so its button takes the focus back. */
function findOpener() {
  const menu = document.activeElement?.closest("[role=menu]");
  const button = document.getElementById(menu?.getAttribute("aria-labelledby") ?? "");
  return button ?? document.activeElement;
}

/** It is open for as long as it is rendered. */
export function Dialog({ title, onClose, isWide, children }: DialogProps) {
  const [opener] = useState(findOpener);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          className={isWide ? "dialog wide" : "dialog"}
          aria-describedby={undefined}
          onOpenAutoFocus={(event) => {
            // Never a button: a key meant for the message box must not approve or delete anything.
            event.preventDefault();
            const dialog = event.currentTarget as HTMLElement;
            (dialog.querySelector<HTMLElement>("input, textarea") ?? dialog).focus();
          }}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <div className="dialog-head">
            <Radix.Title className="grow">{title}</Radix.Title>
            <IconButton icon={X} label={t({ en: "Close", fr: "Fermer" })} onClick={onClose} />
          </div>
          <div className="dialog-body">{children}</div>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A form in a dialog, which closes once it is sent. */
export function FormDialog(props: DialogProps & Omit<FormProps, "onCancel">) {
  const { submit, onSubmit, children, ...dialog } = props;
  return (
    <Dialog {...dialog}>
      <Form
        submit={submit}
        onSubmit={(field) => onSubmit(field).then(dialog.onClose)}
        onCancel={dialog.onClose}
      >
        {children}
      </Form>
    </Dialog>
  );
}
