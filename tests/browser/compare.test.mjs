// The Compare tab, worked through its controls.

import assert from "node:assert/strict";
import test from "node:test";
import { complete, loans, openTab, pick, twoModels, useSite } from "./support.mjs";

const rig = useSite();

/** Waits until the open tab says this. */
function says(page, text) {
  return page.locator("#tab").getByText(text).first().waitFor();
}

test("two models are compared, and one control makes the rival the subject of every tab", async (t) => {
  const page = await rig.open(t, "#probability=champion&rival=challenger&group=region");
  await pick(page, "models.csv", twoModels());
  await complete(page);
  await says(page, "“challenger” is better than “champion”");
  await page.getByRole("button", { name: "Compare the models" }).click();
  await says(page, "“challenger” is worse for region north (600 cases)");
  await page.getByLabel("Every tab reports on").selectOption("challenger");
  await page.waitForURL(/primary=challenger/);
  await says(page, "Where is “champion” worse?");
  await openTab(page, "Subgroups");
  await says(page, "for region north (600 rows)");
});

test("a column of years offers the tab, and a file with nothing to compare has none", async (t) => {
  const page = await rig.open(t, "#probability=champion&rival=");
  await pick(page, "models.csv", twoModels());
  await complete(page);
  await openTab(page, "Compare", { mayBeLocked: true });
  await page.getByRole("button", { name: "Compare by year" }).click();
  await says(page, "From 2024 to 2025, nothing changed beyond chance");

  const plain = await rig.open(t);
  await pick(plain, "loans.csv", loans());
  await complete(plain);
  assert.equal(await plain.getByRole("tab", { name: "Calibration" }).count(), 1);
  assert.equal(await plain.getByRole("tab", { name: "Compare" }).count(), 0);
});
