export type Language = "en" | "fr";

const chosen = localStorage.getItem("language") ?? navigator.language;

/** It holds until the next load, so `t` may be called anywhere, even at the top of a module. */
export const language: Language = chosen.startsWith("fr") ? "fr" : "en";

/** The browser's own region decides how dates and numbers look, if it speaks the language. */
export const locale = navigator.languages.find((tag) => tag.startsWith(language)) ?? language;

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export function t<Text>(texts: Record<Language, Text>): Text {
  return texts[language];
}

export function setLanguage(next: Language) {
  localStorage.setItem("language", next);
  location.reload();
}
