import {
  answers,
  call,
  expect,
  expectAccessible,
  openPanel,
  photograph,
  say,
  test,
} from "./support";

test("a secret goes in, is never shown again, and its use is listed", async ({
  cockpit,
  gemini,
  site,
}) => {
  const drawer = await openPanel(cockpit, "vault");
  await drawer.getByRole("button", { name: "Add" }).click();
  await cockpit.getByLabel("Name").fill("CRM");
  await cockpit.getByLabel("Value").fill("open-sesame");
  await cockpit.getByLabel("Hosts").fill(site.host);
  await photograph(cockpit, "vault-form");
  await cockpit.getByRole("button", { name: "Save" }).click();
  await expect(drawer.getByRole("listitem")).toContainText("CRM");

  const url = `${site.url}/contacts?token=__ECHO_SECRET_CRM__`;
  gemini.script([call("call_api", { url, method: "GET" })], ["Done."]);
  await say(cockpit, "List my contacts");
  await expect(answers(cockpit)).toContainText("Done.");
  expect(site.requests).toEqual(["GET /contacts?token=open-sesame"]);

  await drawer.getByText("Uses").click();
  await expect(drawer.getByText("Sent")).toBeVisible();
  expect(await cockpit.content()).not.toContain("open-sesame");
  await expectAccessible(cockpit);
  await photograph(cockpit, "vault");
});

test("a short value is erased from the chat once the user agrees", async ({ cockpit, gemini }) => {
  gemini.script(["Noted."]);
  await say(cockpit, "The gate opens with zinnia");
  await expect(answers(cockpit)).toContainText("Noted.");

  const drawer = await openPanel(cockpit, "vault");
  await drawer.getByRole("button", { name: "Add" }).click();
  await cockpit.getByLabel("Name").fill("GATE");
  await cockpit.getByLabel("Value").fill("zinnia");
  await cockpit.getByLabel("Hosts").fill("gate.example.org");
  await cockpit.getByRole("button", { name: "Save" }).click();
  await expect(cockpit.getByText("Its value is also in 1 message")).toBeVisible();
  await photograph(cockpit, "vault-erase");
  await cockpit.getByRole("button", { name: "Erase" }).click();

  await expect(drawer.getByText("was erased from 1 message")).toBeVisible();
  await expect(cockpit.getByText("The gate opens with __ECHO_SECRET_GATE__").first()).toBeVisible();
  await expectAccessible(cockpit);
  await photograph(cockpit, "vault-erased");
});
