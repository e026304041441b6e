import { expect, test } from "@playwright/test";
import { normaliseMaths, splitBlocks } from "../src/markdown/prepare";

test("maths is recognised in each of its spellings", () => {
  expect(normaliseMaths("So $x^2$ and \\(y\\).")).toBe("So $$x^2$$ and $$y$$.");
  for (const display of ["$$a$$", "\\[a\\]", "\\[\na\n\\]"]) {
    expect(normaliseMaths(display)).toBe("$$\na\n$$");
  }
});

test("prices and code are not maths", () => {
  for (const text of [
    "From $5 to $10.",
    "$5-$10",
    "5 $ ou 10 $",
    "`$a$`",
    "```sh\necho $a$b\n```",
  ]) {
    expect(normaliseMaths(text)).toBe(text);
  }
});

test("a growing answer is never cut inside code or a list", () => {
  const blocks = ["Steps:\n\n1. a\n\n2. b\n\n   more\n", "```\nx\n\ny\n```\n", "End"];
  expect(splitBlocks(blocks.join("\n"))).toEqual(blocks);
});

test("on random text, cutting loses nothing, and only the marks of maths change", () => {
  const pieces = [
    "$",
    "$$",
    "\\(",
    "\\)",
    "\\[",
    "\\]",
    "`",
    "```",
    "\n",
    "\n\n",
    " ",
    "- ",
    "a",
    "7",
  ];
  const letters = (text: string) => text.replace(/[^a7`]/g, "");
  let seed = 1;
  const pick = () => {
    seed = (seed * 48271) % 2147483647;
    return pieces[seed % pieces.length];
  };
  for (let round = 0; round < 200; round++) {
    const text = Array.from({ length: 30 }, pick).join("");
    expect(splitBlocks(text).join("\n")).toBe(text);
    expect(letters(normaliseMaths(text))).toBe(letters(text));
  }
});
