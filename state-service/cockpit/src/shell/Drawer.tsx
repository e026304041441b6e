import { ArrowLeft, MessageSquareDashed, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useMe } from "@/api/me";
import { type PanelInfo, panels } from "@/extensions";
import { t } from "@/i18n";
import { hrefTo, openPanel, useRoute } from "@/route";
import { Boundary, Empty, IconButton } from "@/ui";
import "./drawer.css";

const GROUPS: [PanelInfo["group"], string][] = [
  ["chat", t({ en: "This chat", fr: "Cette discussion" })],
  ["assistant", t({ en: "Your assistant", fr: "Votre assistante" })],
  ["connections", t({ en: "Connections and trust", fr: "Connexions et confiance" })],
  ["account", t({ en: "Account", fr: "Compte" })],
];

export function usePanels() {
  const isOwner = useMe().is_owner;
  return panels.filter((panel) => isOwner || !panel.isOwnerOnly);
}

export function Drawer() {
  const { chat = "", panel: name, item } = useRoute();
  const panel = usePanels().find((panel) => panel.name === name);
  const title = panel?.title ?? t({ en: "Panels", fr: "Panneaux" });
  const [opener] = useState(document.activeElement);
  const heading = useRef<HTMLHeadingElement>(null);

  useEffect(() => {
    if (name) heading.current?.focus();
  }, [name]);

  function close() {
    openPanel(undefined);
    requestAnimationFrame(() => opener instanceof HTMLElement && opener.focus());
  }

  return (
    <aside
      className={panel?.isWide ? "drawer wide" : "drawer"}
      aria-label={title}
      onKeyDown={(event) => event.key === "Escape" && !event.defaultPrevented && close()}
    >
      <div className="drawer-head">
        {panel && (
          <IconButton
            icon={ArrowLeft}
            label={t({ en: "All panels", fr: "Tous les panneaux" })}
            onClick={() => openPanel("all")}
          />
        )}
        <h2 ref={heading} tabIndex={-1} className="grow truncate">
          {title}
        </h2>
        <IconButton
          icon={X}
          label={t({ en: "Close the panel", fr: "Fermer le panneau" })}
          onClick={close}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="drawer-body" tabIndex={0} key={panel?.group === "chat" ? name + chat : name}>
        {!panel ? (
          <PanelList hasChat={chat !== ""} />
        ) : panel.group === "chat" && !chat ? (
          <Empty
            icon={MessageSquareDashed}
            title={t({ en: "Open a chat first", fr: "Ouvrez d’abord une discussion" })}
          />
        ) : (
          <Boundary>
            <panel.Body chat={chat} item={item} />
          </Boundary>
        )}
      </div>
    </aside>
  );
}

function PanelList({ hasChat }: { hasChat: boolean }) {
  const available = usePanels().filter((panel) => hasChat || panel.group !== "chat");
  return GROUPS.map(([group, label]) => {
    const members = available.filter((panel) => panel.group === group);
    if (members.length === 0) return null;
    return (
      <nav key={group} aria-label={label} className="panel-group">
        <h3 className="eyebrow">{label}</h3>
        {members.map(({ name, icon: Icon, title, summary }) => (
          <a key={name} className="panel-tile" href={hrefTo({ panel: name, item: undefined })}>
            <Icon />
            <strong>{title}</strong>
            <span>{summary}</span>
          </a>
        ))}
      </nav>
    );
  });
}
