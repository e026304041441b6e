import { ShieldCheck } from "lucide-react";
import type { PanelInfo } from "@/extensions";
import { t } from "@/i18n";

export default {
  title: t({ en: "Permissions", fr: "Autorisations" }),
  summary: t({ en: "Which tools need your yes", fr: "Les outils soumis à votre accord" }),
  icon: ShieldCheck,
  group: "connections",
  order: 20,
} satisfies PanelInfo;
