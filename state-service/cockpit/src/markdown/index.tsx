import { memo, useMemo } from "react";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { remarkCitations } from "./citations";
import { elements } from "./elements";
import { normaliseMaths, splitBlocks } from "./prepare";
import "./markdown.css";

/** No raw HTML is rendered, so nothing in the text can become an element of its own choosing. */
const Blocks = memo(({ text }: { text: string }) => (
  <ReactMarkdown
    remarkPlugins={[remarkGfm, [remarkMath, { singleDollarTextMath: false }], remarkCitations]}
    components={elements}
  >
    {normaliseMaths(text)}
  </ReactMarkdown>
));

/** Safe for hostile text. While it `isGrowing`, only its last block is parsed again. */
export function Markdown({ text, isGrowing }: { text: string; isGrowing?: boolean }) {
  const blocks = useMemo(() => (isGrowing ? splitBlocks(text) : [text]), [text, isGrowing]);
  return (
    <div className="markdown">
      {blocks.map((block, index) => (
        <Blocks key={index} text={block} />
      ))}
    </div>
  );
}
