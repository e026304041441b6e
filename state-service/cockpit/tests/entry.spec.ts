import {
  answers,
  expect,
  expectAccessible,
  GEMINI_KEY,
  messageBox,
  OWNER,
  openPanel,
  photograph,
  say,
  test,
} from "./support";

test.describe("with no engine", () => {
  test.use({ settings: { GEMINI_API_KEY: "" } });

  test("the printed link leads through a password and an engine to a first answer", async ({
    page,
    echod,
    gemini,
  }) => {
    await page.goto(echod.link);
    await page.getByLabel("call you").fill(OWNER.name);
    await page.getByLabel("Password").fill(OWNER.password);
    expect(page.url()).not.toContain("link=");
    await expectAccessible(page);
    await photograph(page, "first-run");
    await page.getByRole("button", { name: "Continue" }).click();

    await expect(page.getByRole("radio")).toHaveCount(4);
    await page.getByLabel("API key").fill("a-wrong-key");
    await page.getByRole("button", { name: "Test and use it" }).click();
    await expect(page.getByRole("alert")).toContainText("The test failed");
    await expectAccessible(page);
    await photograph(page, "engine");
    await page.getByLabel("API key").fill(GEMINI_KEY);
    await page.getByRole("button", { name: "Test and use it" }).click();

    await expect(messageBox(page)).toBeFocused();
    await expectAccessible(page);
    await photograph(page, "welcome");
    gemini.script(["Hello to you."]);
    await say(page, "Hello");
    await expect(answers(page)).toContainText("Hello to you.");

    await page.getByRole("button", { name: OWNER.name }).click();
    await page.getByRole("menuitem", { name: "Sign out" }).click();
    await expect(page.getByRole("heading", { name: "Sign in to ECHO" })).toBeVisible();
    await page.goto(echod.link);
    await expect(page.getByRole("alert")).toContainText("link");
    await expectAccessible(page);
    await photograph(page, "sign-in");
    await page.getByLabel("Login").fill(OWNER.login);
    await page.getByLabel("Password").fill(OWNER.password);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("link", { name: "A title" })).toBeVisible();
  });

  test("a message that cannot be answered stays on screen, with the cause", async ({ cockpit }) => {
    await cockpit.getByRole("button", { name: "Later" }).click();
    await say(cockpit, "Anyone there?");
    await expect(answers(cockpit)).toContainText(/no engine yet.*create a key/s);
    await expect(cockpit.getByRole("article", { name: "You" })).toHaveText("Anyone there?");
  });
});

test("an invited user sees nothing of the owner", async ({ cockpit, browser, echod }) => {
  await echod.api("POST", "/api/memories", { text: "The safe is behind the painting" });
  await say(cockpit, "My plans for the merger");
  await expect(answers(cockpit)).toContainText("Noted.");
  const ownersChat = cockpit.url();

  const users = await openPanel(cockpit, "users");
  await users.getByRole("button", { name: "Invite" }).click();
  await cockpit.getByLabel("Their login").fill("guest");
  await cockpit.keyboard.press("Enter");
  const link = await cockpit.getByText("#link=").innerText();
  await photograph(cockpit, "invitation");

  const guest = await browser.newPage({ baseURL: echod.url });
  await guest.goto(link);
  await guest.getByLabel("Password").fill("another password");
  await guest.keyboard.press("Enter");
  await expect(guest.getByText("Your chats will appear here.")).toBeVisible();
  await guest.goto(ownersChat);
  await expect(guest.getByText("There is no such chat")).toBeVisible();
  await expect(await openPanel(guest, "memory")).toContainText("Nothing here yet");
  const panels = await openPanel(guest, "users");
  await expect(panels.getByRole("link", { name: "Settings" })).toBeVisible();
  await expect(panels.getByRole("link", { name: "Users" })).toHaveCount(0);

  await guest.keyboard.press("Control+k");
  await guest.getByRole("searchbox").fill("merger");
  await expect(guest.getByText("Nothing found")).toBeVisible();
  await guest.close();
});
