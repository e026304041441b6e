import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { t } from "@/i18n";
import { IconButton } from "./Button";

interface MenuProps {
  /** A button. By default, three dots named by `label`. */
  trigger?: ReactElement;
  label?: string;
  align?: "start" | "end";
  children: ReactNode;
}

export const Menu = ({ trigger, label, align = "end", children }: MenuProps) => (
  <DropdownMenu.Root modal={false}>
    <DropdownMenu.Trigger asChild>
      {trigger ?? <IconButton icon={Ellipsis} label={label ?? t({ en: "More", fr: "Plus" })} />}
    </DropdownMenu.Trigger>
    <DropdownMenu.Portal>
      <DropdownMenu.Content className="menu" align={align} sideOffset={6} collisionPadding={8}>
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Portal>
  </DropdownMenu.Root>
);

interface MenuItemProps {
  icon?: LucideIcon;
  isDanger?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export const MenuItem = ({ icon: Icon, isDanger, onSelect, children }: MenuItemProps) => (
  <DropdownMenu.Item className={isDanger ? "menu-item danger" : "menu-item"} onSelect={onSelect}>
    {Icon && <Icon />}
    {children}
  </DropdownMenu.Item>
);

export const MenuSeparator = () => <DropdownMenu.Separator className="menu-separator" />;
