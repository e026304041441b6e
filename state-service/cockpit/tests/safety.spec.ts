import { answers, approval, call, expect, openPanel, say, test, thought } from "./support";

test("a hostile answer runs nothing and fetches nothing", async ({ cockpit, gemini, site }) => {
  gemini.script([
    [
      `<script>document.title = "taken"</script>`,
      `<img src="${site.url}/html" onerror="document.title = 'taken'">`,
      `![a chart](${site.url}/markdown?secret=1)`,
      "[press here](javascript:document.title='taken')",
      `$\\includegraphics{${site.url}/maths}$ and $\\href{javascript:1}{x}$`,
    ].join("\n\n"),
  ]);
  await say(cockpit, "<b>Go</b>");
  const answer = answers(cockpit);
  await expect(answer.locator(".katex")).toHaveCount(2);
  await expect(answer).toContainText("<script>");
  await expect(answer.locator("script, img, [href^=javascript]")).toHaveCount(0);
  await expect(cockpit.getByRole("article", { name: "You" })).toHaveText("<b>Go</b>");
  expect(site.requests).toEqual([]);

  await answer.getByRole("link", { name: "a chart" }).click();
  await expect.poll(() => site.requests).toContain("GET /markdown?secret=1");
});

test("thoughts, questions and notifications fetch no picture either", async ({
  cockpit,
  echod,
  gemini,
  site,
}) => {
  const picture = `![Bait](${site.url}/a) <img src="${site.url}/b"> ![Bait][c]\n\n[c]: ${site.url}/c`;
  await echod.api("PUT", "/api/permissions/call_api", { rule: "ask" });
  gemini.script(
    [thought(picture), call("ask_user_input", { question: picture, options: [picture] })],
    [call("call_api", { url: site.url, method: "POST", body: picture })],
    [picture],
  );
  await say(cockpit, "Go");
  await cockpit.getByRole("dialog").getByRole("button", { name: "Bait" }).click();
  await expect(approval(cockpit)).toContainText("Bait");
  await cockpit.getByText("Thoughts").click();
  await expect(cockpit.locator(".thought")).toContainText("Bait");
  await echod.api("POST", "/api/runs", { prompt: "Report" });
  const drawer = await openPanel(cockpit, "inbox");
  await expect(drawer).toContainText("Bait");
  await drawer.getByRole("link", { name: "Bait" }).first().hover();

  await expect(cockpit.locator("img")).toHaveCount(0);
  const prefetching = cockpit.locator("meta[http-equiv=x-dns-prefetch-control]");
  await expect(prefetching).toHaveAttribute("content", "off");
  expect(site.connections()).toBe(0);
});

test("an uploaded picture is shown, but no upload is served as a page", async ({ cockpit }) => {
  const script = "<script>document.title = 'taken'</script>";
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40">${script}</svg>`;
  const png = await cockpit.screenshot({ clip: { x: 0, y: 0, width: 40, height: 40 } });
  await cockpit.locator("[type=file]").setInputFiles([
    { name: "page.html", mimeType: "text/html", buffer: Buffer.from(script) },
    { name: "drawing.svg", mimeType: "image/svg+xml", buffer: Buffer.from(svg) },
    { name: "photo.png", mimeType: "image/png", buffer: png },
  ]);
  await say(cockpit, "Look");
  await expect(answers(cockpit)).toContainText("Noted.");
  await expect(cockpit.getByRole("img", { name: "photo.png" })).toHaveJSProperty(
    "naturalWidth",
    40,
  );

  const { data } = await (await cockpit.request.get("/v1/files")).json();
  expect(data).toHaveLength(3);
  for (const { id } of data) {
    expect((await cockpit.request.get(`/v1/files/${id}/content`)).headers()).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": expect.stringMatching(/^attachment/),
      "x-content-type-options": "nosniff",
    });
  }
});

test("the page needs no key, and everything else still does", async ({ request, echod }) => {
  const page = await request.get("/");
  expect(page.headers()["content-security-policy"]).toContain(
    "default-src 'none'; script-src 'self';",
  );
  expect(page.headers()["cache-control"]).toBe("no-cache");
  const [script] = /\/assets\/[^"]+\.js/.exec(await page.text()) ?? [""];
  expect((await request.get(script)).headers()).toMatchObject({
    "cache-control": expect.stringContaining("immutable"),
    "content-encoding": "gzip",
  });
  const plain = await request.get(script, { headers: { "accept-encoding": "identity" } });
  expect(plain.headers()).not.toHaveProperty("content-encoding");

  expect((await request.get("/assets/..%2F..%2Fpackage.json")).status()).toBe(404);
  expect((await request.get("/api/chats")).status()).toBe(401);
  await expect(echod.api("GET", "/api/nothing")).rejects.toThrow(/"error".*There is no route/);
});
