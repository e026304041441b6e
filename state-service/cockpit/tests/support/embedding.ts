import { mkdir, writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import config from "../../playwright.config";
import { test as base, openPanel } from ".";
import { LETTERS, writeTinyBert } from "./bert";
import type { startEchod } from "./echod";

type Echod = Awaited<ReturnType<typeof startEchod>>;

interface Options {
  /** A model's folder, or how to make a tiny one. */
  model: string | { architecture: string; pooling: string };
}

/** echod's clock stands still, so it embeds nothing until a lease is refused or given back. */
export const test = base.extend<Options>({
  model: [{ architecture: "bert", pooling: "mean" }, { option: true }],
  async settings({ model }, use, info) {
    const hasClock = process.env.ECHOD?.endsWith("echod-under-test");
    info.skip(!hasClock, "Set ECHOD to echod-under-test, whose clock can be stopped");
    await mkdir(info.outputDir, { recursive: true });
    const clock = info.outputPath("clock");
    await writeFile(clock, new Date().toISOString());
    const folder = typeof model === "string" ? model : info.outputPath("model");
    if (typeof model !== "string") await writeTinyBert(folder, model.architecture, model.pooling);
    await use({ ECHO_EMBEDDINGS: folder, CLOCK_FILE: clock });
  },
});

const usual = config.use?.launchOptions;

/** Chromium with WebGPU on SwiftShader, which computes on the processor. */
export const WITH_WEBGPU = {
  ...usual,
  args: [
    ...(usual?.args ?? []).filter((flag) => flag !== "--disable-gpu"),
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
  ],
};

/** Texts of 2 to 41 of the tiny model's words, so that some are padded and some have two windows. */
export const TINY_TEXTS = Array.from({ length: 40 }, (_, text) => {
  const letter = (_: unknown, place: number) => LETTERS[(text * 7 + place * text) % LETTERS.length];
  return Array.from({ length: text + 2 }, letter).join(" ");
});

export async function addBacklog(echod: Echod, texts: string[]) {
  for (const text of texts) await echod.api("POST", "/api/memories", { text });
}

export const embedded = async (echod: Echod): Promise<number> =>
  (await echod.api("GET", "/api/search/progress")).embedded;

export async function openSetting(page: Page) {
  const drawer = await openPanel(page, "settings");
  const title = /Help prepare search|Aider à préparer la recherche/;
  return drawer.getByRole("listitem").filter({ hasText: title });
}

/** Notes every number that the page sends as vectors. */
export function recordVectors(page: Page) {
  const numbers: number[] = [];
  page.on("request", (request) => {
    const bytes = request.method() === "PUT" && request.postDataBuffer();
    if (bytes) numbers.push(...new Float32Array(new Uint8Array(bytes).buffer));
  });
  return numbers;
}

/** The lowest cosine between the first vectors of `numbers` and the server's, for one-window texts. */
export async function lowestCosine(echod: Echod, texts: string[], numbers: number[]) {
  const { data } = await echod.api("POST", "/v1/embeddings", { input: texts });
  const cosine = ({ embedding }: { embedding: number[] }, text: number) =>
    embedding.reduce(
      (sum, own, column) => sum + own * numbers[text * embedding.length + column],
      0,
    );
  return Math.min(...data.map(cosine));
}
