import { type MouseEvent, useRef } from "react";
import { useAction } from "@/api";

export type Reply = (text: string) => Promise<void>;

/** Returns the props of a button that replies with a text. One reply goes at a time. */
export function useReply(reply: Reply) {
  // A ref, since two presses can come before the buttons are drawn as disabled.
  const isSending = useRef(false);
  const sending = useAction((text: string) =>
    reply(text).finally(() => {
      isSending.current = false;
    }),
  );
  return (text: string) => ({
    disabled: sending.isPending,
    onClick(event: MouseEvent) {
      // The second half of a double click could land on the next question's button.
      if (isSending.current || event.detail > 1) return;
      isSending.current = true;
      sending.mutate(text);
    },
  });
}
