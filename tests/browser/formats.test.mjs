// Each file format in the page, and a file past a limit.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { complete, loans, openTab, pick, state, useSite } from "./support.mjs";

const rig = useSite();
const FIXTURES = fileURLToPath(new URL("../table/fixtures/", import.meta.url));

/**
 * Opens fixtures together, and returns the line that says what was read.
 * @param {import("playwright-core").Page} page
 * @param {string[]} names
 */
async function choose(page, ...names) {
  await page.setInputFiles("input[type=file]", names.map((name) => FIXTURES + name));
  const summary = page.locator(".summary", { hasText: names.join(", ") });
  await summary.waitFor();
  await complete(page);
  return summary.innerText();
}

test("every format of one table gives the same Overview", async (t) => {
  const page = await rig.open(t);
  await choose(page, "scores.csv");
  const expected = await page.locator("#tab").innerText();
  assert.match(expected, /Brier score/);
  const others = readdirSync(FIXTURES).filter((name) => name.startsWith("scores.") && name !== "scores.csv");
  assert.equal(others.length, 13);
  for (const name of others) {
    assert.match(await choose(page, name), /60 rows/, name);
    assert.equal(await page.locator("#tab").innerText(), expected, name);
  }
});

test("logits and labels in two files make one report", async (t) => {
  assert.match(await choose(await rig.open(t), "logits.npy", "labels.npy"), /4 rows[^]*3 classes/);
});

test("a file past a limit, or a pickle, gets a message and leaves the page working", async (t) => {
  const page = await rig.open(t);
  await pick(page, "loans.csv", loans());
  await complete(page);

  await pick(page, "wide.csv", `${"1,".repeat(25_000)}1\n`.repeat(2));
  await state(page, "error");
  assert.match(await page.locator(".problem").innerText(), /limit of 25,000 columns\. Keep only the columns you need/);
  await page.setInputFiles("input[type=file]", `${FIXTURES}pickled.npy`);
  await page.locator(".problem", { hasText: "can run code" }).waitFor();

  await openTab(page, "Calibration");
  assert.match(await page.locator(".summary").innerText(), /loans\.csv\s+4,000 rows/);
  assert.match(await page.locator("#tab").innerText(), /0\.050/);
});
