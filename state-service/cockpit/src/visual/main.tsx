// The page behind a visual's link. The cockpit shows this same page in an answer.

import { QueryClientProvider, useQuery } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import "@/ui/styles/index.css";
import { queries, request } from "@/api";
import { language } from "@/i18n";
import { setTheme } from "@/theme";
import { Loaded } from "@/ui/states";
import { loadScripts, type Visual } from "./page";
import { Viewer } from "./Viewer";
import "./visual.css";

document.documentElement.lang = language;

addEventListener("storage", ({ key, newValue: theme }) => {
  if (key === "theme") setTheme(theme === "light" || theme === "dark" ? theme : "system");
});

async function load() {
  const visual: Visual = await (await request(`${location.pathname}/source`)).json();
  document.title = visual.title;
  return { visual, scripts: await loadScripts(visual) };
}

function Page() {
  const query = useQuery({ queryKey: ["visual"], queryFn: load, staleTime: "static" });
  return <Loaded query={query}>{(loaded) => <Viewer {...loaded} />}</Loaded>;
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Page />
  </QueryClientProvider>,
);
