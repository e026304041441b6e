import { answers, expect, openPanel, photograph, say, test } from "./support";

test("a place reaches the model, unless it is too long for a header", async ({
  cockpit,
  gemini,
}) => {
  const drawer = await openPanel(cockpit, "settings");
  await drawer.getByRole("button", { name: "Set", exact: true }).click();
  const field = cockpit.getByLabel("Where you are");
  await field.fill("京".repeat(29));
  await field.press("Enter");
  await expect(cockpit.getByRole("alert")).toContainText("too long");
  await photograph(cockpit, "place");
  await field.fill("Łódź, Polska");
  await field.press("Enter");
  await expect(drawer).toContainText("Łódź, Polska");

  await cockpit.reload();
  await say(cockpit, "Will it rain?");
  await expect(answers(cockpit)).toContainText("Noted.");
  expect(gemini.requests[0]).toContain("Łódź, Polska");
});
