import { FileText, Image } from "lucide-react";
import type { ReactNode } from "react";
import "./files.css";

interface FileChipProps {
  name: string;
  mime: string;
  detail?: ReactNode;
  /** Makes it a link that saves the file. */
  href?: string;
  children?: ReactNode;
}

export function FileChip({ name, mime, detail, href, children }: FileChipProps) {
  const Frame = href ? "a" : "div";
  return (
    <Frame className="file-chip" href={href}>
      <span className="file-icon">{mime.startsWith("image/") ? <Image /> : <FileText />}</span>
      <span className="grow">
        <span className="file-name truncate">{name}</span>
        {detail}
      </span>
      {children}
    </Frame>
  );
}
