import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Toaster } from "sonner";
import "./ui/styles/index.css";
import "./theme";
import { queries } from "./api";
import { Entry } from "./entry/Entry";
import { language } from "./i18n";
import { Boundary } from "./ui";
import { Confirmations } from "./ui/confirm";

document.documentElement.lang = language;

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <Boundary fallback={null}>
        <Entry />
      </Boundary>
      <Confirmations />
      <Toaster position="top-center" />
    </QueryClientProvider>
  </StrictMode>,
);
