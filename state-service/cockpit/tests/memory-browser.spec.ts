import {
  expect,
  expectAccessible,
  inBothLanguages,
  saveScreenshots,
  test as withoutModel,
} from "./support";
import {
  addBacklog,
  embedded,
  lowestCosine,
  openSetting,
  recordVectors,
  TINY_TEXTS,
  test,
} from "./support/embedding";

const LEASE = "**/api/search/leases/*";

for (const model of [
  { architecture: "bert", pooling: "mean" },
  { architecture: "bert", pooling: "max" },
  { architecture: "xlm-roberta", pooling: "cls" },
]) {
  test.describe(`${model.architecture} with ${model.pooling} pooling`, () => {
    test.use({ model });
    test("WebAssembly gives the backlog the server's vectors", async ({ cockpit, echod }) => {
      await addBacklog(echod, TINY_TEXTS);
      const vectors = recordVectors(cockpit);
      const setting = await openSetting(cockpit);
      await setting.getByLabel("On", { exact: true }).check();
      await expect(setting).toContainText("40 texts prepared here, on the processor (WebAssembly)");
      expect(await embedded(echod)).toBe(40);
      expect(await lowestCosine(echod, TINY_TEXTS.slice(0, 29), vectors)).toBeGreaterThan(0.9995);
    });
  });
}

test("nothing is loaded until the user asks, and only the worker may compile", async ({
  cockpit,
  echod,
}) => {
  await addBacklog(echod, TINY_TEXTS);
  const urls: string[] = [];
  cockpit.on("request", (request) => urls.push(request.url()));
  const page = await cockpit.reload();
  const setting = await openSetting(cockpit);
  await expect(setting.getByLabel("Off")).toBeChecked();
  expect(urls.filter((url) => /encoder|leases|worker-|BrowserEmbedding/.test(url))).toEqual([]);

  const started = cockpit.waitForEvent("worker");
  await setting.getByLabel("On", { exact: true }).check();
  const script = await fetch((await started).url());
  expect(script.headers.get("content-security-policy")).toBe(
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'",
  );
  expect(page?.headers()["content-security-policy"]).not.toContain("eval");
});

test("the server takes over when the tab closes", async ({ cockpit, echod }) => {
  await addBacklog(echod, TINY_TEXTS);
  const setting = await openSetting(cockpit);
  // The worker is never given the batch, so the tab closes while it holds the lease.
  await cockpit.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (request) {
      if (request.kind === "embed") document.title = "Holding a lease";
      else post.call(this, request);
    };
  });
  await setting.getByLabel("On", { exact: true }).check();
  await expect(cockpit).toHaveTitle("Holding a lease");
  expect(await embedded(echod)).toBe(0);
  await cockpit.close();
  await expect.poll(() => embedded(echod)).toBe(40);
});

test("one tab works at a time, and any tab turns it off", async ({ cockpit, context }) => {
  const first = await openSetting(cockpit);
  await first.getByLabel("On", { exact: true }).check();
  await expect(first).toContainText("Nothing to do here");
  const heldLocks = () => cockpit.evaluate(async () => (await navigator.locks.query()).held);
  await expect.poll(heldLocks).toHaveLength(1);

  const other = await context.newPage();
  await other.goto("/");
  const second = await openSetting(other);
  await expect(second).toContainText("Another tab is taking care of it");
  await second.getByLabel("Off").check();
  await expect(first.getByLabel("Off")).toBeChecked();
  await expect.poll(heldLocks).toHaveLength(0);
});

inBothLanguages((t) => {
  test("the page shows its progress, and stops if it is refused", async ({ cockpit, echod }) => {
    await addBacklog(echod, TINY_TEXTS);
    let spoil = () => {};
    const spoiled = new Promise<void>((resolve) => {
      spoil = resolve;
    });
    let batches = 0;
    await cockpit.route(LEASE, async (route) => {
      const bytes = route.request().postDataBuffer();
      if (!bytes || ++batches === 1) return route.continue();
      await spoiled;
      const opposite = new Float32Array(new Uint8Array(bytes).buffer).map((number) => -number);
      await route.continue({ postData: Buffer.from(opposite.buffer) });
    });
    const setting = await openSetting(cockpit);
    await setting.getByLabel(t("On", "Oui"), { exact: true }).check();
    await expect(setting).toContainText(t("2 texts prepared", "2 textes préparés"));
    await expect(setting).toContainText(t("search is 5% ready", "prête à 5 %"));
    await expectAccessible(cockpit);
    await saveScreenshots(cockpit, "embedding");

    spoil();
    await expect(setting).toContainText(t("differed from the server’s", "différaient de ceux"));
    await expect(setting.getByLabel(t("Off", "Non"), { exact: true })).toBeChecked();
    await expect.poll(() => embedded(echod)).toBe(40);
    expect(batches).toBe(2);
    await saveScreenshots(cockpit, "embedding-refused");
  });
});

test("the page gives up after three failures in a row", async ({ cockpit, echod }) => {
  await addBacklog(echod, TINY_TEXTS);
  let attempts = 0;
  await cockpit.route("**/api/search/encoder", (route) => {
    attempts += 1;
    return route.abort();
  });
  await cockpit.clock.install();
  const setting = await openSetting(cockpit);
  await setting.getByLabel("On", { exact: true }).check();
  await expect(async () => {
    await cockpit.clock.fastForward(15_000);
    await expect(setting).toContainText("has stopped trying", { timeout: 200 });
  }).toPass();
  expect(attempts).toBe(3);
});

withoutModel("the page says why it cannot help", async ({ cockpit, echod, site }) => {
  const setting = await openSetting(cockpit);
  await expect(setting).toContainText("search by meaning is turned off");
  await expect(setting.getByRole("radio")).toHaveCount(0);

  await echod.restart("SIGKILL", { ECHO_EMBEDDINGS: "any", ECHO_EMBEDDINGS_BASE_URL: site.url });
  await expect(() => cockpit.reload()).toPass();
  await expect(setting).toContainText("another service prepares search");
});

test.describe("on a phone", () => {
  test.use({ hasTouch: true, isMobile: true, viewport: { width: 390, height: 780 } });
  test("there is no switch", async ({ cockpit }) => {
    const setting = await openSetting(cockpit);
    await expect(setting).toContainText("Only on a computer");
    await expect(setting.getByRole("radio")).toHaveCount(0);
  });
});
