// The page never loses the user's place: not to Back, a refused file or a reload, and not on a phone.

import assert from "node:assert/strict";
import test from "node:test";
import { assertInView, complete, loans, openTab, pick, serve, state, useSite } from "./support.mjs";

const rig = useSite();
const PHONE = { viewport: { width: 390, height: 700 } };
const PEOPLE = "name,town\nAda,Leeds\nBo,York\n";

const summary = (page) => page.locator(".summary").innerText();
const press = (page, name) => page.getByRole("button", { name, exact: true }).press("Enter");
const focused = (page, selector) => page.waitForFunction((selector) => document.activeElement.matches(selector), selector);

async function withLoans(t, fragment, options) {
  const page = await rig.open(t, fragment, options);
  await pick(page, "loans.csv", loans());
  await complete(page);
  return page;
}

async function type(page, key, value) {
  const field = page.locator(`[data-key="${key}"] input[type=text]`);
  await field.fill(value);
  await field.press("Enter");
}

async function back(page) {
  await page.evaluate(() => new Promise((resolve) => (addEventListener("popstate", () => setTimeout(resolve)), history.back())));
}

test("the focus outlives unticking the only probability column", async (t) => {
  const page = await rig.open(t);
  await pick(page, "risks.csv", loans().replace("probability", "prob"));
  await complete(page);
  await page.locator("#columns-button").click();
  await page.locator('.columns [data-key="probability"] input:checked').press("Space");
  await state(page, "error");
  await page.waitForTimeout(500);
  assert.notEqual(await page.evaluate(() => document.activeElement.tagName), "BODY");
});

test("Back returns to the first of two files of one name, with its own settings", async (t) => {
  const page = await withLoans(t, "#outcome=late");
  await openTab(page, "Calibration");
  await pick(page, "loans.csv", loans(800));
  await page.locator(".summary", { hasText: "800 rows" }).waitFor();
  await back(page);
  await complete(page);
  assert.match(await summary(page), /4,000 rows[^]*“late”/);
});

test("Back changes the tab and keeps the settings", async (t) => {
  const page = await withLoans(t);
  await openTab(page, "Conformal");
  await type(page, "alpha", "0.05");
  await page.waitForURL(/alpha=0\.05/);
  await back(page);
  await page.getByRole("tab", { name: "Overview", selected: true }).waitFor();
  await complete(page);
  assert.match(page.url(), /#file=loans\.csv&alpha=0\.05$/);
});

test("after a refused file, Back still knows the good one", async (t) => {
  const page = await withLoans(t);
  await pick(page, "people.csv", PEOPLE);
  await state(page, "error");
  await page.getByRole("link", { name: "Plumbline" }).click();
  await state(page, "empty");
  await back(page);
  assert.notEqual(await page.getAttribute("html", "data-state"), "empty");
  await complete(page);
  assert.match(await summary(page), /loans\.csv\s+4,000 rows/);
});

test("another outcome does not inherit the positive class", async (t) => {
  const page = await withLoans(t, "#outcome=outcome&positive=0");
  await press(page, "Columns");
  await page.getByLabel("Outcome", { exact: true }).selectOption("late");
  await page.waitForURL(/outcome=late/);
  assert.match(page.url(), /#file=loans\.csv&outcome=late$/);
  assert.match(await page.locator(".remark").innerText(), /The positive class, “0”, was cleared/);
});

test("on a phone, a warning limit above the critical one is refused where the reader is looking", async (t) => {
  const page = await rig.open(t, "#sample=clicks&tab=monitor", PHONE);
  await complete(page);
  await type(page, "ece-warning", "0.2");
  await page.waitForSelector("html:is([data-state=error], [data-complete])", { state: "attached" });
  assert.equal(await page.getAttribute("html", "data-state"), "error");
  assert.ok((await page.evaluate(() => scrollY)) > 300);
  await assertInView(page.getByRole("alert").getByText("must not be above"));
  await focused(page, "[data-key=ece-warning] input");
  await press(page, "Set both to 0.2");
  await page.waitForURL(/ece-critical=0\.2&ece-warning=0\.2/);
  await focused(page, "[data-key=ece-warning] input");
});

test("on a phone, a refused file is reported in view, and so is the notice after a reload", async (t) => {
  const page = await withLoans(t, "#tab=calibration", PHONE);
  await page.evaluate(() => scrollTo(0, 600));
  await pick(page, "people.csv", PEOPLE);
  await state(page, "error");
  await assertInView(page.locator(".problem strong"));
  await page.reload();
  await assertInView(page.getByText("Open loans.csv again"));
  await page.evaluate(() => scrollTo(0, 600));
  await assertInView(page.getByText("Open loans.csv again"));
});

test("on a phone, every tab is in sight", async (t) => {
  const page = await withLoans(t, "", { viewport: { width: 320, height: 700 } });
  const tabs = await page.getByRole("tab").all();
  assert.ok(tabs.length >= 7);
  for (const tab of tabs) await assertInView(tab);
});

test("the focus goes to a new report, to a problem, and back again", async (t) => {
  const page = await rig.open(t);
  await page.getByRole("link", { name: /A good average hides a group/ }).press("Enter");
  await complete(page);
  await focused(page, ".summary h1");

  await page.getByRole("tab", { name: "Overview" }).focus();
  await pick(page, "people.csv", PEOPLE);
  await focused(page, ".problem");
  await press(page, "Dismiss");
  await focused(page, "#tab-overview");

  await press(page, "Columns");
  await page.locator("[data-key=group] input:checked").first().press("Space");
  await press(page, "Reset all settings");
  await focused(page, ".columns");
});

test("the filter finds any value, empty cells and a range", async (t) => {
  const rows = loans(4000, 400).split("\n").map((line, row) => `${line},${row === 0 ? "age" : row % 10 === 0 ? "" : row % 100}`);
  const page = await rig.open(t, "#outcome=outcome");
  await pick(page, "loans.csv", rows.join("\n"));
  await complete(page);
  await press(page, "Columns");
  const keeps = (count) => page.locator(".summary").getByText(new RegExp(`^${count} rows used`)).waitFor();

  await page.getByLabel("Filter by").selectOption("branch");
  await page.getByLabel("Search its values").fill("399");
  await page.getByLabel("b399 (8 rows)").check();
  await keeps("8");
  await page.getByLabel("branch = b399").click();
  await keeps("4,000");

  await page.getByLabel("Filter by").selectOption("age");
  for (const [label, end] of [["From", "31"], ["Up to and including", "39"]]) {
    await page.getByLabel(label, { exact: true }).fill(end);
    await page.keyboard.press("Enter");
  }
  await keeps("360");
  await page.getByLabel("Empty cells (400 rows)").check();
  await keeps("760");
  assert.match(page.url(), /where=age%3D31\.\.39&where=age%3D$/);
});

/** A course page with one frame, above a long text. */
async function course(t, address, height) {
  const frame = `<iframe src="${rig.server.url}${address}" width="900" height="${height}"></iframe>`;
  const host = await serve({ files: { "index.html": `<!doctype html>${frame}<p style="height: 5000px">` } });
  t.after(host.close);
  const page = await rig.open(t);
  await page.goto(host.url);
  return { page, frame: await (await page.locator("iframe").elementHandle()).contentFrame() };
}

test("in a frame as tall as its report, a message appears in the part that is in sight", async (t) => {
  const { page, frame } = await course(t, "#sample=clicks&tab=monitor&embed=yes", 4000);
  await complete(frame);
  await type(frame, "ece-warning", "many");
  await state(frame, "error");
  assert.ok((await page.evaluate(() => scrollY)) > 300);
  await assertInView(frame.locator(".problem strong"));
});

test("a frame that is scrolled away frees its worker, and works again on return", async (t) => {
  const { page, frame } = await course(t, "#sample=credit&tab=conformal&embed=yes", 600);
  await complete(frame);
  const freed = Promise.any(page.workers().map((worker) => new Promise((resolve) => worker.once("close", resolve))));
  await page.evaluate(() => scrollTo(0, 3000));
  await freed;
  await type(frame, "alpha", "0.05");
  await frame.getByText("95%").first().waitFor();
});

test("the Lab stops training while it is scrolled away", async (t) => {
  const { page, frame } = await course(t, "lab.html#width=128&epochs=1000&embed=yes", 600);
  await frame.getByText("epochs so far").first().waitFor();
  await page.evaluate(() => scrollTo(0, 3000));
  await state(frame, "ready");
  assert.equal(await frame.getAttribute("html", "data-complete"), null);
  await page.evaluate(() => scrollTo(0, 0));
  await state(frame, "working");
});
