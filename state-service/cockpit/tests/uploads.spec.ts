import { answers, expect, expectAccessible, openPanel, photograph, say, test } from "./support";

test("a file from Open WebUI is found behind newer ones, and deleted", async ({
  cockpit,
  echod,
  request,
}) => {
  const authorization = `Bearer ${echod.key}`;
  await request.put("/owui/process", {
    headers: { authorization, "x-filename": "37e5ee8a-d8fa-49d1-bd1d-c7490af413ed_lease.txt" },
    data: "Due in May.",
  });
  for (let number = 1; number <= 50; number++) {
    const file = {
      name: `scan-${number}.txt`,
      mimeType: "text/plain",
      buffer: Buffer.from(`Page ${number}`),
    };
    await request.post("/v1/files", { headers: { authorization }, multipart: { file } });
  }
  const drawer = await openPanel(cockpit, "uploads");
  const rows = drawer.getByRole("listitem");
  await expect(rows).toHaveCount(50);
  await expectAccessible(cockpit);
  await photograph(cockpit, "uploads");
  await drawer.getByRole("button", { name: "Show older files" }).click();
  await rows.filter({ hasText: "lease.txt" }).getByRole("button", { name: "Delete" }).click();
  await cockpit.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(cockpit.getByText("lease.txt")).toHaveCount(0);
  await expect(rows).toHaveCount(50);
  expect((await echod.api("GET", "/v1/files")).data).toHaveLength(50);
});

test("taking a file off a message leaves it in the chat that has it", async ({ cockpit }) => {
  const file = { name: "lease.txt", mimeType: "text/plain", buffer: Buffer.from("Due in May.") };
  await cockpit.locator("[type=file]").setInputFiles(file);
  await say(cockpit, "When is it due?");
  await expect(answers(cockpit)).toContainText("Noted.");

  await cockpit.locator("[type=file]").setInputFiles(file);
  await expect(cockpit.locator(".composer").getByText("11 bytes")).toBeVisible();
  await cockpit.getByRole("button", { name: "Remove lease.txt" }).click();
  await say(cockpit, "Thanks");
  await expect(answers(cockpit)).toContainText(["Noted.", "Noted."]);
  await expect(await openPanel(cockpit, "files")).toContainText("lease.txt");
});
