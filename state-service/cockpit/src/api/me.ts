import { createContext, use } from "react";
import type { Schema } from ".";

export const Me = createContext<Schema<"Me"> | null>(null);

/** The user who is signed in. */
export function useMe() {
  const me = use(Me);
  if (!me) throw new Error("useMe was called before sign-in");
  return me;
}

/** A user who comes from a front end has no login, and can always get another link there. */
export function needsPassword(me: Schema<"Me">): boolean {
  return !me.has_password && me.login !== null;
}
