import type { LucideIcon } from "lucide-react";
import { type ComponentType, lazy } from "react";

export interface PanelInfo {
  title: string;
  /** One short line, for the drawer's list. */
  summary: string;
  icon: LucideIcon;
  /** A `chat` panel is about the open chat. The others are the user's. */
  group: "chat" | "assistant" | "connections" | "account";
  /** Within its group, from low to high. */
  order?: number;
  isWide?: boolean;
  isOwnerOnly?: boolean;
}

export interface PanelProps {
  /** The open chat, which a `chat` panel always has. Otherwise it may be empty. */
  chat: string;
  /** What `openPanel(name, item)` was given. */
  item?: string;
}

export interface ViewProps {
  chat: string;
  id: string;
}

export interface CardProps {
  chat: string;
  /** As the model wrote them: check each before using it. */
  args: Record<string, unknown>;
  /** Absent while the call runs. */
  result?: { text: string; is_error: boolean };
}

type Module<Props> = { default: ComponentType<Props> };

function byName<Props>(modules: Record<string, () => Promise<Module<Props>>>, name: RegExp) {
  const entries = Object.entries(modules);
  return new Map(entries.map(([path, load]) => [name.exec(path)?.[1], lazy(load)]));
}

const FOLDER = /panels\/([^/]+)/;
const STEM = /([^/.]+)\.\w+\.tsx$/;

const infos = import.meta.glob<PanelInfo>("./panels/*/info.ts", { eager: true, import: "default" });
const bodies = byName(import.meta.glob<Module<PanelProps>>("./panels/*/Panel.tsx"), FOLDER);

export const panels = Object.entries(infos)
  .flatMap(([path, info]) => {
    const name = FOLDER.exec(path)?.[1];
    const Body = bodies.get(name);
    return name && Body ? [{ order: 50, ...info, name, Body }] : [];
  })
  .sort((a, b) => a.order - b.order);

export const views = byName(import.meta.glob<Module<ViewProps>>("./panels/*/*.view.tsx"), STEM);

export const cards = byName(import.meta.glob<Module<CardProps>>("./panels/*/*.card.tsx"), STEM);
