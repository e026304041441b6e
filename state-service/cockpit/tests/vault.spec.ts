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
