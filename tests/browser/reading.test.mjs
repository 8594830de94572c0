// Questions about a file are buttons that work, and the line above the report says what was read.

import assert from "node:assert/strict";
import { test } from "node:test";
import { complete, loans, pick, state, useSite } from "./support.mjs";

const rig = useSite();

test("a code for missing outcomes is asked about, and the answer is accounted for", async (t) => {
  const page = await rig.open(t);
  const rows = Array.from({ length: 100 }, (_, row) => `${row}.5,${row % 10 ? row + (row % 3) : -9999}`);
  await pick(page, "rain.csv", ["forecast,observed", ...rows].join("\n"));
  await state(page, "error");
  assert.doesNotMatch(await page.getByRole("alert").innerText(), /--[a-z]/);
  await page.getByRole("button", { name: "“-9999” means that there is no value" }).click();
  await complete(page);
  await page.getByText("90 rows used, 0 skipped, 10 waiting for an outcome (100 read)").waitFor();
  await page.getByText("Checking “forecast” against “observed”.").waitFor();
});

test("outcomes in a second file are joined by their key", async (t) => {
  const page = await rig.open(t);
  const cases = loans(400).split("\n").slice(1).map((line, id) => [`loan ${id}`, ...line.split(",")]);
  const file = (/** @type {string} */ name, /** @type {string[]} */ lines) => ({
    name,
    mimeType: "text/csv",
    buffer: Buffer.from(lines.join("\n")),
  });
  await page.setInputFiles("input[type=file]", [
    file("scores.csv", ["id,probability", ...cases.map(([id, p]) => `${id},${p}`)]),
    file("outcomes.csv", ["id,outcome", ...cases.map(([id, , y]) => `${id},${y}`).slice(80).reverse()]),
  ]);
  await complete(page);
  await page.getByText("320 rows used, 0 skipped, 80 waiting for an outcome (400 read)").waitFor();
});

test("a file in another encoding is read again when its encoding is chosen", async (t) => {
  const page = await rig.open(t);
  await pick(page, "loans.csv", Buffer.from(loans(400).replace("branch", "Büro"), "latin1"));
  await complete(page);
  await page.getByRole("button", { name: /windows-1252|Western/i }).click();
  await page.getByText("grouped by “Büro”").waitFor();
});
