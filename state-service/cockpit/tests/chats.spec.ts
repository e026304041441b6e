import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import {
  answers,
  expect,
  expectAccessible,
  messageBox,
  openPanel,
  photograph,
  say,
  test,
} from "./support";

async function choose(page: Page, item: string) {
  await page.getByRole("button", { name: /^Options (of this chat|de cette discussion)/ }).click();
  await page.getByRole("menuitem", { name: item }).click();
}

test("a chat made through /v1 is listed, found, filed, exported, deleted and imported", async ({
  cockpit,
  echod,
  gemini,
}) => {
  gemini.script(["Take the **night train** to Vienna."]);
  const messages = [{ role: "user", content: "How do I get to Austria?" }];
  await echod.api("POST", "/v1/chat/completions", { model: "echo", messages });
  await expect
    .poll(async () => (await echod.api("GET", "/api/search?q=vienna")).hits)
    .not.toEqual([]);
  await cockpit.reload();
  const sidebar = cockpit.getByRole("navigation", { name: "Chats" });
  await expect(sidebar.getByRole("link")).toContainText("Austria");

  await cockpit.keyboard.press("Control+k");
  await cockpit.keyboard.type("vienna");
  await expect(cockpit.getByRole("dialog").locator("mark")).toHaveText("Vienna");
  await expect(cockpit.getByRole("dialog")).not.toContainText("Untitled");
  await expectAccessible(cockpit);
  await photograph(cockpit, "search");
  await cockpit.keyboard.press("Enter");
  await expect(answers(cockpit)).toContainText("night train");

  await choose(cockpit, "Rename");
  await cockpit.getByLabel("Title").fill("Vienna by rail");
  await cockpit.getByLabel("Folder").fill("Travel");
  await cockpit.getByLabel("Tags").fill("train, summer");
  await cockpit.keyboard.press("Enter");
  await expect(cockpit.getByRole("button", { name: "Options of this chat" })).toBeFocused();
  await sidebar.getByText("Travel").click();
  await expect(sidebar.getByRole("link")).toHaveText("Vienna by rail");
  await expect(cockpit.getByRole("main")).toContainText("summer");

  async function exported(format: string) {
    const [file] = await Promise.all([cockpit.waitForEvent("download"), choose(cockpit, format)]);
    return file.path();
  }
  expect(await readFile(await exported("Markdown"), "utf8")).toMatch(
    /^# Vienna by rail.*\*\*night train/s,
  );
  const json = await exported("JSON");

  await choose(cockpit, "Delete");
  await cockpit.getByRole("button", { name: "Delete" }).click();
  await expect(sidebar).toContainText("Your chats will appear here.");
  await (await openPanel(cockpit, "settings")).locator("[type=file]").setInputFiles(json);
  await sidebar.getByText("Travel").click();
  await sidebar.getByRole("link", { name: "Vienna by rail" }).click();
  await expect(answers(cockpit)).toContainText("night train");
});

test("an old chat stays in its folder, and is found by its tag", async ({ cockpit, echod }) => {
  const add = (title: string) =>
    echod.api("POST", "/api/chats", { title, messages: [{ role: "user", content: "Hello" }] });
  const { id } = await add("The oldest");
  await echod.api("PATCH", `/api/chats/${id}`, { folder: "Archive", tags: ["Taxes"] });
  for (let number = 0; number < 100; number++) await add(`Chat ${number}`);
  await cockpit.reload();
  await cockpit.getByText("Archive").click();
  await expect(cockpit.getByRole("link", { name: "The oldest" })).toBeVisible();
  await cockpit.keyboard.press("Control+k");
  await cockpit.keyboard.type("taxes");
  await expect(cockpit.getByRole("dialog").getByRole("link")).toContainText(["The oldest"]);
});

test("an incognito chat is not listed", async ({ cockpit, echod }) => {
  await cockpit.getByRole("button", { name: "Incognito" }).click();
  await photograph(cockpit, "incognito");
  await say(cockpit, "Between us");
  await expect(answers(cockpit)).toContainText("Noted.");
  await cockpit.reload();
  await expect(cockpit.getByRole("main").getByText("Incognito")).toBeVisible();
  expect((await echod.api("GET", "/api/chats")).chats).toEqual([]);
});

test("a chat is compacted after a preview, and continued in another", async ({
  cockpit,
  echod,
  gemini,
}) => {
  const turn = (number: number) => [
    { role: "user", content: `Question ${number}` },
    { role: "assistant", content: "A long answer. ".repeat(100) },
  ];
  const { id } = await echod.api("POST", "/api/chats", {
    title: "Long",
    messages: [1, 2, 3, 4, 5, 6].flatMap(turn),
  });
  gemini.sideJob = () => "Six questions were settled.";
  await cockpit.goto(`/#chat=${id}`);
  await say(cockpit, "One more");
  await expect(answers(cockpit).last()).toContainText("Noted.");
  await cockpit.getByRole("button", { name: "Context" }).click();
  const drawer = cockpit.getByRole("complementary");
  await expect(drawer).toContainText(/Cached3,100Prompt2,100Output240Checkpoints0/);
  await expect(drawer).toContainText("Ready");
  await expectAccessible(cockpit);
  await photograph(cockpit, "context");

  await drawer.getByRole("button", { name: "Preview" }).click();
  await expect(cockpit.locator(".checkpoint")).toHaveText("Six questions were settled.");
  await photograph(cockpit, "compaction");
  await cockpit.getByRole("button", { name: "Compact", exact: true }).click();
  await expect(drawer).toContainText("Checkpoints1");

  await drawer.getByRole("button", { name: "Continue" }).click();
  await expect(cockpit).not.toHaveURL(new RegExp(id));
  await say(cockpit, "Where were we?");
  await expect(answers(cockpit).last()).toContainText("Noted.");
  expect(gemini.requests.at(-1)).toContain("Six questions were settled.");
});

test.describe("in French", () => {
  test.use({ locale: "fr-FR", colorScheme: "dark" });

  test("the PDF holds the whole chat, with its accents and tables", async ({
    cockpit,
    echod,
  }, info) => {
    const table =
      "| Dépense | Coût |\n|---|--:|\n| Œufs à Noël | 12,50 € |\n| Crème brûlée | 8,00 € |";
    const filler = Array.from({ length: 40 }, (_, number) => ({
      role: number % 2 ? "assistant" : "user",
      content: `Échange numéro ${number}`,
    }));
    const messages = [
      { role: "user", content: "Où ça en est ?" },
      {
        role: "assistant",
        content: `${table}\n\nSoit $x^2$ :\n\n\`\`\`python\nprint("été")\n\`\`\``,
      },
      ...filler,
    ];
    const { id } = await echod.api("POST", "/api/chats", { title: "Fêtes d’été", messages });
    await cockpit.goto(`/#chat=${id}`);
    await expect(messageBox(cockpit)).toHaveAttribute("placeholder", "Écrire à ECHO");
    await expectAccessible(cockpit);
    // A headless browser has no dialog; `pdf` below is the same engine.
    await cockpit.evaluate(() => {
      window.print = () => document.body.setAttribute("data-printed", "");
    });
    await choose(cockpit, "PDF");
    await expect(cockpit.locator("[data-printed]")).toHaveCount(1);
    const path = info.outputPath("chat.pdf");
    await cockpit.pdf({ path });

    const text = execFileSync("pdftotext", ["-layout", path, "-"], { encoding: "utf8" });
    expect(text).toContain("Fêtes d’été");
    expect(text).toMatch(/Dépense +Coût\s+Œufs à Noël +12,50 €\s+Crème brûlée +8,00 €/);
    expect(text).toContain('print("été")');
    expect(text.match(/Échange numéro/g)).toHaveLength(40);
    expect(text).not.toContain("Nouvelle discussion");
  });
});
