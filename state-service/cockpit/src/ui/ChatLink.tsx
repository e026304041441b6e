import type { ReactNode } from "react";
import { chatRoute, hrefTo } from "@/route";

interface Props {
  chat?: string | null;
  message?: string | null;
  children: ReactNode;
}

/** Plain text if there is no chat to open. */
export function ChatLink({ chat, message, children }: Props) {
  if (!chat) return <span>{children}</span>;
  return <a href={hrefTo(chatRoute(chat, message ?? undefined))}>{children}</a>;
}
