import katex from "katex";
import { useLayoutEffect, useRef } from "react";
import "katex/dist/katex.min.css";

export default function Formula({ tex, isBlock }: { tex: string; isBlock?: boolean }) {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!holder.current) return;
    try {
      katex.render(tex, holder.current, { displayMode: isBlock, strict: false, maxSize: 20 });
    } catch {
      // A formula that is wrong, or still being written, is shown as it is.
      holder.current.textContent = tex;
    }
  }, [tex, isBlock]);
  return <span ref={holder} className={isBlock ? "formula" : undefined} />;
}
