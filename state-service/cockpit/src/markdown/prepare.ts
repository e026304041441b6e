const FENCE = /^\s*(`{3,}|~{3,})/;
const CONTINUATION = /^(\s|[-*+] |\d+[.)] |$)/;

/** Follows a text line by line, and says of each whether it belongs to a fenced block of code. */
function fenceTracker() {
  let open: string | undefined;
  return (line: string): boolean => {
    const wasOpen = open !== undefined;
    const fence = FENCE.exec(line)?.[1];
    if (open === undefined) open = fence;
    else if (fence?.startsWith(open) && line.trim() === fence) open = undefined;
    return wasOpen || open !== undefined;
  };
}

/** Cuts at the blank lines after which nothing can continue what came before. */
export function splitBlocks(text: string): string[] {
  const blocks: string[][] = [];
  const isCode = fenceTracker();
  let followsBlank = true;
  for (const line of text.split("\n")) {
    if (blocks.length === 0 || (followsBlank && !CONTINUATION.test(line))) blocks.push([]);
    blocks.at(-1)?.push(line);
    followsBlank = !isCode(line) && line === "";
  }
  return blocks.map((lines) => lines.join("\n"));
}

const SPANS = new RegExp(
  [
    // Code, an escaped sign, or maths that is already in double dollars: all left alone.
    /``.{1,500}?``|`[^`]{1,500}`|\\[\\$]|\$\$.{1,2000}?\$\$/,
    /\\\((?<round>.{1,2000}?)\\\)/,
    // No space inside either dollar, and no digit after the last, so that prices stay prices.
    /(?<![\w$])\$(?<dollars>[^\s$](?:[^$`]{0,500}[^\s$\\`])?)\$(?![\d$])/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
const DISPLAY = /^(\s*)(?:\$\$([^$]+)\$\$|\\\[(.+)\\\])\s*$/;
const DISPLAY_EDGE = /^(\s*)\\[[\]]\s*$/;

function normaliseLine(line: string): string {
  const display = DISPLAY.exec(line);
  if (display) {
    const [, indent, dollars, square] = display;
    return ["$$", dollars ?? square, "$$"].map((part) => `${indent}${part}`).join("\n");
  }
  if (DISPLAY_EDGE.test(line)) return line.replace(/\\./, () => "$$");
  return line.replace(SPANS, (whole, round?: string, dollars?: string) => {
    const maths = round ?? dollars;
    return maths === undefined ? whole : `$$${maths}$$`;
  });
}

/** Rewrites the ways in which models mark maths as double dollars, the one way that is parsed. */
export function normaliseMaths(text: string): string {
  const isCode = fenceTracker();
  const lines = text.split("\n").map((line) => (isCode(line) ? line : normaliseLine(line)));
  return lines.join("\n");
}
