import { answers, call, expect, say, test } from "./support";

const QUARTERS = ["Jan–Mar", "Apr–Jun", "Jul–Sep", "Oct–Dec"];
const USE = {
  legend: { top: 10 },
  grid: { top: 48, bottom: 32, left: 56, right: 20 },
  xAxis: { data: QUARTERS },
  yAxis: { name: "kWh" },
  series: [
    { name: "Heating", type: "bar", stack: "all", barWidth: 56, data: [1840, 420, 60, 1480] },
    { name: "Hot water", type: "bar", stack: "all", data: [420, 360, 310, 410] },
    { name: "Appliances", type: "bar", stack: "all", data: [460, 410, 390, 440] },
  ],
};
const EARLIER = [
  "Night trains to Vienna",
  "Reading the new lease",
  "Backups for the home server",
  "A sourdough that rises",
  "Spring planting plan",
];

test.use({ viewport: { width: 1400, height: 940 } });

// With SCREENSHOTS, this takes the picture of docs/cockpit.md.
test("a chat shows a file, a call and a chart beside its gauge", async ({
  cockpit,
  echod,
  gemini,
}) => {
  for (const title of EARLIER) {
    await echod.api("POST", "/api/chats", { title, messages: [{ role: "user", content: title }] });
  }
  gemini.usage = {
    promptTokenCount: 184_300,
    cachedContentTokenCount: 141_900,
    candidatesTokenCount: 610,
  };
  gemini.sideJob = () => JSON.stringify({ title: "A year of electricity", tags: ["home"] });
  const chart = { kind: "chart", title: "Use by quarter", source: JSON.stringify(USE) };
  gemini.script(
    [call("show_visual", chart)],
    [
      "**Heating is 54%** of the year’s 7,000 kWh, and 87% of it falls between October and March. Start there: the rest barely moves with the seasons.",
    ],
  );
  const readings = Array.from({ length: 365 * 24 }, (_, hour) => `${hour},0.43,0.17,0.19`);
  const buffer = Buffer.from(["hour,heating,water,appliances", ...readings].join("\n"));
  await cockpit
    .locator("[type=file]")
    .setInputFiles({ name: "hourly-meter.csv", mimeType: "text/csv", buffer });
  await say(cockpit, "Where does our electricity go?");
  await expect(cockpit.getByRole("heading", { name: "A year of electricity" })).toBeVisible();
  await cockpit.getByRole("button", { name: "Context" }).click();
  await expect(cockpit.getByRole("complementary")).toContainText(/18%.*Cached141,900.*Ready/);
  const drawn = answers(cockpit).frameLocator("iframe").frameLocator("iframe");
  await expect(drawn.getByText("Hot water", { exact: true })).toBeVisible();
  await expect(answers(cockpit).getByRole("link")).toHaveCount(0);

  if (!process.env.SCREENSHOTS) return;
  await cockpit.mouse.move(0, 0);
  await cockpit.waitForTimeout(2000);
  await cockpit.screenshot({ path: `${process.env.SCREENSHOTS}/cockpit.png` });
});
