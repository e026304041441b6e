import { createStore } from "./store";
import { useMedia } from "./ui/useMedia";

export type Theme = "system" | "light" | "dark";

const stored = localStorage.getItem("theme");
const theme = createStore<Theme>(stored === "light" || stored === "dark" ? stored : "system");
document.documentElement.dataset.theme = theme.get();

export const useTheme = theme.use;

export function setTheme(next: Theme) {
  localStorage.setItem("theme", next);
  document.documentElement.dataset.theme = next;
  theme.set(next);
}

/** For what cannot be coloured by the page's CSS variables. */
export function useIsDark(): boolean {
  const isSystemDark = useMedia("(prefers-color-scheme: dark)");
  const chosen = useTheme();
  return chosen === "system" ? isSystemDark : chosen === "dark";
}
