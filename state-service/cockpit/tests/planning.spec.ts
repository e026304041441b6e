import { call, expect, expectAccessible, gate, openPanel, photograph, say, test } from "./support";

test.use({ timezoneId: "Europe/Paris" });

test("a plan is approved with a click, and ticks while the model works", async ({
  cockpit,
  gemini,
}) => {
  const steps = ["Book the van", "Pack the books", "Hand in the keys"];
  gemini.script(
    [call("plan", { action: "propose", goal: "Move house", steps })],
    ["Here is a plan."],
  );
  await say(cockpit, "Help me move");
  await cockpit.getByRole("button", { name: "Approve" }).click();
  await expect(cockpit.getByText("Under way")).toBeVisible();

  const working = gate();
  const ticks = [
    { step: 1, status: "done" },
    { step: 2, status: "active" },
  ];
  gemini.script([call("plan", { action: "tick", ticks })], [working.closed, "The van is booked."]);
  await say(cockpit, "Go ahead");
  await expect(cockpit.getByRole("button", { name: "Book the van: Done" })).toHaveCount(1);
  working.open();
  await expect(cockpit.getByText("The van is booked.")).toBeVisible();
  await expectAccessible(cockpit);
  await photograph(cockpit, "plan");
});

test("a series is added, one date of it is moved, and a file is imported", async ({ cockpit }) => {
  await cockpit.clock.setFixedTime("2027-03-02T09:00:00Z");
  const drawer = await openPanel(cockpit, "calendar");
  await drawer.getByRole("button", { name: "Add" }).click();
  await cockpit.getByLabel("Title").fill("Choir");
  await cockpit.getByLabel("Repeat").selectOption("Every week");
  await cockpit.getByLabel("Reminders").fill("30");
  await photograph(cockpit, "calendar-form");
  await cockpit.getByRole("button", { name: "Save" }).click();

  await drawer.getByRole("button", { name: "Tuesday, March 9" }).click();
  await drawer.getByRole("listitem").getByRole("button", { name: "More" }).click();
  await cockpit.getByRole("menuitem", { name: "Edit this date" }).click();
  await cockpit.getByLabel("Start").fill("2027-03-23T18:00");
  await cockpit.getByLabel("End", { exact: true }).fill("2027-03-23T19:30");
  await cockpit.getByRole("button", { name: "Save" }).click();
  await expect(drawer.getByText("Nothing is planned.")).toBeVisible();

  await drawer.locator("input[type=file]").setInputFiles("../agenda/tests/fixtures/outlook.ics");
  await expect(drawer.getByText("Added: 3.")).toBeVisible();
  await drawer.getByRole("button", { name: "Tuesday, March 23" }).click();
  await expect(drawer.getByRole("listitem")).toHaveText([
    /Choir9:00/,
    /Réunion d'équipe10:00/,
    /Choir6:00/,
  ]);
  await expectAccessible(cockpit);
  await photograph(cockpit, "calendar");
});

test("a schedule is added and run, and its chat opens", async ({ cockpit, gemini }) => {
  const drawer = await openPanel(cockpit, "schedules");
  await drawer.getByRole("button", { name: "Add" }).click();
  await cockpit.getByLabel("Name").fill("Morning digest");
  await cockpit.getByLabel("Prompt").fill("What is in my calendar today?");
  await cockpit.getByLabel("Repeat").selectOption("Every weekday");
  await cockpit.getByRole("button", { name: "Save" }).click();
  await expect(drawer.getByRole("listitem")).toContainText("Every weekday · next on");

  gemini.script(["Only the choir."]);
  await drawer.getByRole("button", { name: "More" }).click();
  await cockpit.getByRole("menuitem", { name: "Run now" }).click();
  await drawer.getByText("Prompt and runs").click();
  await expect(drawer.getByText("Done")).toBeVisible();
  await drawer.getByRole("listitem").getByRole("link").click();
  await expect(cockpit.getByRole("article", { name: "ECHO" })).toContainText("Only the choir.");
  await expectAccessible(cockpit);
  await photograph(cockpit, "schedules");
});
