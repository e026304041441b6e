// Measures a real model: REAL_MODEL=folder [WEBGPU=1] npm test memory-browser-real
import { expect } from "./support";
import {
  addBacklog,
  embedded,
  lowestCosine,
  openSetting,
  recordVectors,
  test,
  WITH_WEBGPU,
} from "./support/embedding";

const { REAL_MODEL, WEBGPU } = process.env;
const SENTENCES = [
  "The boiler's next service is on 12 March, and the plumber comes at nine.",
  "Ma sœur arrive de Nantes par le train de jeudi soir.",
  "We agreed to move the quarterly review to the small meeting room.",
  "Le devis du traiteur dépasse le budget prévu de quatre cents euros.",
  "Walnuts and pecans both give me a rash.",
];

/** Of one to five sentences, which is still one window. */
const TEXTS = Array.from({ length: WEBGPU ? 32 : 200 }, (_, text) => {
  const sentence = (_: unknown, place: number) => SENTENCES[(text * 2 + place) % SENTENCES.length];
  return `Note ${text}. ${Array.from({ length: 1 + (text % 5) }, sentence).join(" ")}`;
});

test.skip(!REAL_MODEL, "REAL_MODEL names no model's folder");
test.use({ model: REAL_MODEL, ...(WEBGPU && { launchOptions: WITH_WEBGPU }) });
test.setTimeout(600_000);

test("a real model's vectors are the server's", async ({ cockpit, echod }) => {
  await addBacklog(echod, TEXTS);
  const vectors = recordVectors(cockpit);
  const setting = await openSetting(cockpit);
  const firstLease = cockpit.waitForResponse("**/api/search/leases", { timeout: 0 });
  const turnedOn = performance.now();
  await setting.getByLabel("On", { exact: true }).check();
  await firstLease;
  const loaded = performance.now();
  await expect.poll(() => embedded(echod), { timeout: 0, intervals: [250] }).toBe(TEXTS.length);
  const seconds = (performance.now() - loaded) / 1000;

  const cosine = await lowestCosine(echod, TEXTS, vectors);
  console.log(await setting.getByText(/prepared here/).textContent());
  console.log(`Loaded in ${((loaded - turnedOn) / 1000).toFixed(1)} s`);
  console.log(`${(TEXTS.length / seconds).toFixed(2)} texts a second, lowest cosine ${cosine}`);
  expect(cosine).toBeGreaterThan(0.999);
});
