import { t } from "@/i18n";
import { createStore } from "@/store";
import type { BackEnd } from "./messages";

export type Activity =
  | { kind: "idle" }
  | { kind: "in-another-tab" }
  | { kind: "loading"; share: number }
  | { kind: "embedding" }
  | { kind: "stopped"; message: string; cause?: string };

export const activity = createStore<Activity>({ kind: "idle" });

/** What this tab has done since it was opened. */
export const tally = createStore<{ passages: number; backEnd?: BackEnd }>({ passages: 0 });

export const REFUSED = t({
  en: "This browser’s results differed from the server’s, so it has stopped preparing your search. Nothing is lost: the server does the rest.",
  fr: "Les résultats de ce navigateur différaient de ceux du serveur : il a cessé de préparer votre recherche. Rien n’est perdu, le serveur fait le reste.",
});

export const FAILED = t({
  en: "This browser could not prepare your search, and has stopped trying. Nothing is lost: the server does the rest.",
  fr: "Ce navigateur n’a pas pu préparer votre recherche, et a cessé d’essayer. Rien n’est perdu, le serveur fait le reste.",
});
