import { call, expect, expectAccessible, gate, photograph, say, test } from "./support";

const LETTER = "# Letter\n\nDear Ada,\n\nThe **engine** works.\n\nRegards\n";
const write = (text: string) => call("codex", { action: "write", path: "letter.md", text });

test("both hands edit a document at once, and a version is restored", async ({
  cockpit,
  gemini,
}) => {
  gemini.script([write(LETTER)], ["Here it is."]);
  await say(cockpit, "Write to Ada");
  await cockpit.getByRole("button", { name: "Open", exact: true }).click();
  const drawer = cockpit.getByRole("complementary");
  const editor = drawer.getByRole("textbox", { name: "letter.md" });

  const thinking = gate();
  gemini.script([thinking.closed, write(LETTER.replace("Regards", "Yours"))], ["Warmer now."]);
  await say(cockpit, "End it more warmly");
  await editor.getByText("Dear Ada,").click();
  await cockpit.keyboard.press("End");
  await cockpit.keyboard.type(" my friend,");
  thinking.open();
  await expect(cockpit.getByText("Warmer now.")).toBeVisible();
  await cockpit.keyboard.press("Control+s");
  await expect(editor).toContainText(/Dear Ada, my friend,.*Yours/);

  gemini.sideJob = () => "Dear friend,";
  await editor.getByText("Dear Ada,").click({ clickCount: 3 });
  await drawer.getByRole("button", { name: "Quick edit" }).click();
  await cockpit.getByRole("menuitem", { name: "Make it shorter" }).click();
  await expect(editor).toContainText("# LetterDear friend,The");
  await expectAccessible(cockpit);
  await photograph(cockpit, "codex");
  await say(cockpit, "What did I change?");
  await expect.poll(() => gemini.requests.at(-1)).toContain("+Dear Ada, my friend,");

  await drawer.getByText("History").click();
  await drawer.getByText("Create letter.md").click();
  await expect(drawer.getByText("+Regards")).toBeVisible();
  await photograph(cockpit, "codex-history");
  await drawer.getByRole("button", { name: "Restore this version" }).click();
  await expect(editor).toContainText(/Dear Ada,The.*Regards/);
});
