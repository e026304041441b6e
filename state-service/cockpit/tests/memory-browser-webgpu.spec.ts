import { expect } from "./support";
import {
  addBacklog,
  embedded,
  lowestCosine,
  openSetting,
  recordVectors,
  TINY_TEXTS,
  test,
  WITH_WEBGPU,
} from "./support/embedding";

test.use({ launchOptions: WITH_WEBGPU });

test("WebGPU gives the backlog the server's vectors", async ({ cockpit, echod }) => {
  await addBacklog(echod, TINY_TEXTS);
  const vectors = recordVectors(cockpit);
  const setting = await openSetting(cockpit);
  await setting.getByLabel("On", { exact: true }).check();
  await expect(setting).toContainText("40 texts prepared here, on the graphics card (WebGPU)", {
    timeout: 120_000,
  });
  expect(await embedded(echod)).toBe(40);
  expect(await lowestCosine(echod, TINY_TEXTS.slice(0, 29), vectors)).toBeGreaterThan(0.9995);
});

test("WebAssembly takes over if WebGPU fails", async ({ cockpit, context, echod }) => {
  await addBacklog(echod, TINY_TEXTS);
  let hasFailed = false;
  await context.route("**/assets/webgpu-*", (route) => {
    hasFailed = true;
    return route.abort();
  });
  await cockpit.clock.install();
  const setting = await openSetting(cockpit);
  await setting.getByLabel("On", { exact: true }).check();
  await expect(async () => {
    await cockpit.clock.fastForward(15_000);
    await expect(setting).toContainText("40 texts prepared here, on the processor", {
      timeout: 1000,
    });
  }).toPass({ timeout: 120_000 });
  expect(hasFailed).toBe(true);
});
