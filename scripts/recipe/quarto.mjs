// Renders the manual's Quarto page with the command given, and checks it from another origin than Plumbline's.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFile, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { PATIENCE, launch, serve } from "../../tests/browser/support.mjs";

const recipe = (await readFile("docs/teaching.md", "utf8")).match(/^````markdown\n(.*?)^````/ms)?.[1];
assert.ok(recipe, "the manual has no Quarto page");

const folder = await mkdtemp(path.join(tmpdir(), "quarto-"));
const [plumbline, course, browser] = await Promise.all([serve(), serve({ folder: path.join(folder, "_site") }), launch()]);
try {
  await writeFile(path.join(folder, "_quarto.yml"), "project:\n  type: website\n");
  await writeFile(path.join(folder, "index.qmd"), recipe.replaceAll("SITE/", plumbline.url));
  await copyFile("public/samples/credit.csv", path.join(folder, "predictions.csv"));
  const [program, ...words] = process.argv.slice(2);
  execFileSync(program, [...words, "render", folder], { stdio: "inherit" });

  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  await page.goto(course.url);
  const [own, lab] = [0, 1].map((index) => page.frameLocator("plumbline-report iframe").nth(index));
  await own.getByRole("button", { name: "Reveal" }).click();
  const ece = own.locator(".tile .value").first();
  const before = await ece.innerText();
  await own.getByRole("slider").fill("2");
  await ece.filter({ hasNotText: before }).waitFor();
  await lab.getByRole("slider").fill("0.5");
  await lab.locator(".finding").filter({ hasText: "× 0.5⌉ = 20" }).waitFor();
  console.log("Both figures work in the Quarto site.");
} finally {
  await browser.close();
  plumbline.close();
  course.close();
  await rm(folder, { recursive: true });
}
