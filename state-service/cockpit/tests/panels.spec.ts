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

test("a memory is traced to its source, edited, restored and purged", async ({
  cockpit,
  echod,
  gemini,
}) => {
  await echod.api("POST", "/api/memories", { text: "Prefers metric units", level: 5 });
  gemini.script([call("save_memory", { text: "Is allergic to walnuts", level: 3 })], ["Saved."]);
  await say(cockpit, "Mind my allergy");
  await expect(answers(cockpit)).toContainText("Saved.");
  const drawer = await openPanel(cockpit, "memory");
  const rows = drawer.getByRole("listitem");
  await expect(rows).toHaveCount(2);
  await rows.last().getByText("Source").click();
  await expect(rows.getByRole("link", { name: "Saved by ECHO" })).toHaveAttribute("href", /chat=/);
  await expectAccessible(cockpit);
  await photograph(cockpit, "memory");

  async function choose(item: string) {
    await rows.getByRole("button", { name: "Options" }).click();
    await cockpit.getByRole("menuitem", { name: item }).click();
  }
  await drawer.getByRole("searchbox").fill("ALLERG");
  await expect(rows).toHaveCount(1);
  await choose("Edit");
  await cockpit.getByLabel("What to remember").fill("Is allergic to pecans");
  await cockpit.getByLabel("Grade").selectOption("4");
  await cockpit.getByRole("button", { name: "Save" }).click();
  await expect(rows).toContainText(/pecans.*Major/);
  await drawer.getByLabel("Replaced").check();
  await expect(rows).toContainText("walnuts");
  await choose("Restore");
  await drawer.getByLabel("Active").check();
  await expect(rows).toContainText("walnuts");

  await choose("Purge");
  await photograph(cockpit, "purge");
  await cockpit.getByRole("button", { name: "Purge" }).click();
  await expect(drawer).toContainText("No memory matches");
  await say(cockpit, "What do you know?");
  await expect(answers(cockpit).last()).toContainText("Noted.");
  expect(gemini.requests.at(-1)).not.toContain("walnuts");
});

test("a denied tool does not run", async ({ cockpit, gemini, site }) => {
  const drawer = await openPanel(cockpit, "permissions");
  await drawer.getByLabel("call_api").selectOption("deny");
  await expect(drawer.getByLabel("call_api")).toHaveAttribute("data-rule", "deny");
  gemini.script([call("call_api", { url: site.url, method: "GET" })]);
  await say(cockpit, "Fetch it");
  await expect(answers(cockpit).getByRole("img", { name: "Failed" })).toBeVisible();
  expect(site.requests).toEqual([]);
});

test("a key works until it is revoked", async ({ cockpit, request }) => {
  const drawer = await openPanel(cockpit, "keys");
  await drawer.getByRole("button", { name: "New key" }).click();
  await cockpit.getByLabel("What it is for").fill("Editor");
  await cockpit.keyboard.press("Enter");
  const key = await cockpit.getByRole("dialog").locator("code").innerText();
  await cockpit.keyboard.press("Escape");
  const status = async () =>
    (await request.get("/v1/models", { headers: { authorization: `Bearer ${key}` } })).status();
  expect(await status()).toBe(200);
  await drawer.getByRole("button", { name: "Revoke" }).click();
  await cockpit.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect.poll(status).toBe(401);
});

test("a background run's question is answered from the inbox", async ({
  cockpit,
  echod,
  gemini,
}) => {
  gemini.script(
    [call("ask_user_input", { question: "Which week?" })],
    ["The **report** is ready."],
  );
  await echod.api("POST", "/api/runs", { prompt: "Write the weekly report" });
  const drawer = await openPanel(cockpit, "inbox");
  await drawer.getByRole("button", { name: "Reply" }).click();
  await cockpit.getByRole("textbox", { name: "Your reply" }).fill("Last week");
  await cockpit.getByRole("dialog").getByRole("button", { name: "Reply" }).click();
  await expect(drawer).toContainText("The report is ready.");
  await photograph(cockpit, "inbox-full");
});

test("every panel opens without a fault, and is accessible in both themes", async ({ cockpit }) => {
  test.slow();
  await say(cockpit, "Hello");
  await expect(answers(cockpit)).toContainText("Noted.");
  const drawer = await openPanel(cockpit, "all");
  await expect(drawer.getByRole("link", { name: "Usage" })).toBeVisible();
  const links = await drawer
    .getByRole("link")
    .evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  for (const name of [
    "all",
    ...links.map((link) => new URLSearchParams(link ?? "").get("panel") ?? ""),
  ]) {
    await openPanel(cockpit, name);
    await expect(drawer.getByRole("status", { name: "Loading" })).toHaveCount(0);
    await expect(drawer.getByRole("alert")).toHaveCount(0);
    for (const colorScheme of ["dark", "light"] as const) {
      await cockpit.emulateMedia({ colorScheme });
      await expectAccessible(cockpit);
    }
    await photograph(cockpit, `panel-${name}`);
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test("the chats slide in, and nothing is wider than the screen", async ({ cockpit, gemini }) => {
    gemini.script([`${"w".repeat(200)}\n\n\`\`\`\n${"code ".repeat(60)}\n\`\`\``]);
    await say(cockpit, "x".repeat(200));
    await expect(answers(cockpit)).toContainText("code");
    const overflows = (element: Element) => element.scrollWidth > element.clientWidth;
    expect(await cockpit.getByRole("region", { name: "Conversation" }).evaluate(overflows)).toBe(
      false,
    );
    await cockpit.getByRole("button", { name: "Show the chats" }).tap();
    await expectAccessible(cockpit);
    await photograph(cockpit, "sheet");
    await cockpit.getByRole("button", { name: "New chat" }).tap();
    await expect(cockpit.getByRole("dialog")).toHaveCount(0);
    await expect(answers(cockpit)).toHaveCount(0);
  });
});
