import { PanelLeft } from "lucide-react";
import { Dialog } from "radix-ui";
import { lazy, useEffect, useState } from "react";
import { useActivity } from "@/api/activity";
import { useMe } from "@/api/me";
import { Chat } from "@/chat/Chat";
import { t } from "@/i18n";
import { embedsFor } from "@/preferences";
import { NARROW, openChat, useRoute } from "@/route";
import { Boundary, IconButton, useMedia } from "@/ui";
import { Drawer, usePanels } from "./Drawer";
import { SearchDialog } from "./SearchDialog";
import { Sidebar } from "./Sidebar";
import "./shell.css";

const BrowserEmbedding = lazy(() => import("@/features/memory/browser/BrowserEmbedding"));

const CHATS = t({ en: "Chats", fr: "Discussions" });

/** The three columns: the chats, the open chat, and the drawer. */
export function Shell() {
  const route = useRoute();
  const isNarrow = useMedia(NARROW);
  const isWideScreen = useMedia("(min-width: 1240px)");
  const isWidePanel = usePanels().some((panel) => panel.name === route.panel && panel.isWide);
  const isEmbedding = embedsFor.use() === useMe().id;
  const [isCollapsed, setCollapsed] = useState(false);
  const [isSearching, setSearching] = useState(false);
  // The mobile sidebar is tied to the route it was opened on, so any navigation closes it.
  const [sheetRoute, setSheetRoute] = useState<typeof route>();
  const canDock = !isNarrow && !isWidePanel && (isWideScreen || !route.panel);
  const isDocked = canDock && !isCollapsed;
  const closeSheet = () => setSheetRoute(undefined);

  useActivity();
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (!(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
      const key = `${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
      if (key === "k") setSearching(true);
      else if (key === "shift+o") openChat();
      else return;
      event.preventDefault();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const opener = !isDocked && (
    <IconButton
      icon={PanelLeft}
      label={t({ en: "Show the chats", fr: "Afficher les discussions" })}
      onClick={() => (canDock ? setCollapsed(false) : setSheetRoute(route))}
    />
  );

  return (
    <div className="shell">
      <button
        type="button"
        className="skip button primary"
        onClick={() => document.getElementById("composer")?.focus()}
      >
        {t({ en: "Skip to the message box", fr: "Aller à la zone de message" })}
      </button>
      {isDocked && (
        <Sidebar onSearch={() => setSearching(true)} onHide={() => setCollapsed(true)} />
      )}
      <Dialog.Root open={!isDocked && sheetRoute === route} onOpenChange={closeSheet}>
        <Dialog.Portal>
          <Dialog.Overlay className="overlay" />
          <Dialog.Content className="sheet" aria-describedby={undefined}>
            <Dialog.Title className="unseen">{CHATS}</Dialog.Title>
            <Sidebar onSearch={() => setSearching(true)} onHide={closeSheet} />
          </Dialog.Content>
        </Dialog.Portal>
      </Dialog.Root>
      <main inert={isNarrow && route.panel !== undefined}>
        <Chat sidebarButton={opener} />
      </main>
      {route.panel && <Drawer />}
      {isSearching && <SearchDialog onClose={() => setSearching(false)} />}
      {isEmbedding && (
        <Boundary fallback={null}>
          <BrowserEmbedding />
        </Boundary>
      )}
    </div>
  );
}
