// Bringing a file and reading its report, as a user does.

import assert from "node:assert/strict";
import test from "node:test";
import { complete, download, drop, loans, openTab, pick, state, useSite } from "./support.mjs";

const rig = useSite();
const report = (page) => page.locator("#tab").innerText();
const title = (page) => page.getByRole("heading", { level: 1 }).innerText();

async function withLoans(t, fragment) {
  const page = await rig.open(t, fragment);
  await pick(page, "loans.csv", loans());
  await complete(page);
  return page;
}

test("the first screen is there without JavaScript", async (t) => {
  const page = await rig.open(t, "", { javaScriptEnabled: false });
  assert.match(await page.locator("main").innerText(), /Your file stays on this device/);
  assert.equal(await page.getAttribute("html", "data-state"), "empty");
});

test("a dropped file gives its report, with the chart painted", async (t) => {
  const page = await rig.open(t);
  await drop(page, "loans.csv", loans());
  await state(page, "ready");
  const inked = await page.locator("canvas").first().evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  });
  assert.ok(inked);
  assert.match(await page.locator(".summary").innerText(), /loans\.csv\s+4,000 rows used, 0 skipped · binary/);
  assert.match(await report(page), /0\.050/, "the ECE that the rows were built to have");
});

test("a file dropped before the WebAssembly has arrived is not lost", async (t) => {
  const page = await rig.open(t);
  const held = new Promise((resolve) => page.route("**/app_bg.wasm", resolve));
  await page.reload();
  await drop(page, "loans.csv", loans());
  await (await held).continue();
  await complete(page);
  assert.equal(await title(page), "loans.csv");
});

test("cells pasted from a spreadsheet give the same report as the file", async (t) => {
  const page = await withLoans(t);
  const expected = await report(page);
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, loans().replaceAll(",", "\t"));
  await complete(page);
  assert.equal(await title(page), "Pasted data");
  assert.equal(await report(page), expected);
});

test("a wrong guess is corrected in the Columns panel", async (t) => {
  const page = await withLoans(t);
  await page.getByRole("button", { name: "Columns", exact: true }).click();
  await page.getByLabel("Outcome", { exact: true }).selectOption("late");
  await complete(page);
  assert.match(await page.locator(".reading").innerText(), /late/);
  assert.match(await report(page), /0\.300/, "late is 1 in every second row, against 20% and 80%");
  assert.match(page.url(), /outcome=late/);
});

test("a bad file is explained, and the report on screen stays alive", async (t) => {
  const page = await withLoans(t);
  const before = await report(page);
  for (const [name, content] of [["empty.csv", ""], ["people.csv", "name,town\nAda,Leeds\nBo,York\n"]]) {
    await pick(page, name, content);
    await state(page, "error");
    assert.ok((await page.locator(".problem").innerText()).includes(name));
    assert.equal(await report(page), before);
  }
  await page.getByRole("button", { name: "Dismiss" }).click();
  await openTab(page, "Calibration");
  assert.equal(await title(page), "loans.csv");
});

test("a file that gives no report can be mended from the message", async (t) => {
  const page = await rig.open(t, "#outcome=absent");
  await pick(page, "loans.csv", loans());
  await state(page, "error");
  await page.getByRole("button", { name: "Choose columns" }).click();
  await page.getByLabel("Outcome", { exact: true }).selectOption("outcome");
  await complete(page);
  assert.match(await report(page), /0\.050/);
});

test("a refused setting is rolled back", async (t) => {
  const page = await withLoans(t, "#tab=calibration&bins=10");
  const field = page.locator("[data-key=bins] input[type=text]");
  await field.fill("many");
  await field.press("Enter");
  await state(page, "error");
  assert.match(await page.locator(".problem").innerText(), /“bins” cannot be “many”/);
  assert.equal(await field.inputValue(), "10");
});

test("a slider keeps its grip while results stream in", async (t) => {
  const page = await withLoans(t, "#tab=conformal");
  const [before, slider] = [await report(page), page.locator("[data-key=alpha] input[type=range]")];
  const { x, y, width, height } = await slider.boundingBox();
  await page.mouse.move(x + width / 4, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 5 });
  await complete(page);
  await page.mouse.move(x + width + 20, y + height / 2, { steps: 5 });
  await page.mouse.up();
  await complete(page);
  assert.equal(await slider.inputValue(), await slider.getAttribute("max"));
  assert.ok(await slider.evaluate((input) => input === document.activeElement));
  const target = `${Math.round(100 * (1 - Number(await slider.inputValue())))}%`;
  assert.ok((await page.locator("#tab .finding").first().innerText()).includes(target), target);
  assert.notEqual(await report(page), before);
});

test("Back and reload keep a sample's view", async (t) => {
  const page = await rig.open(t, "#sample=credit&tab=conformal&alpha=0.05");
  await complete(page);
  const conformal = await report(page);
  assert.match(conformal, /95%/);
  await openTab(page, "Subgroups");
  await page.goBack();
  await page.getByRole("tab", { name: "Conformal", selected: true }).waitFor();
  await complete(page);
  assert.equal(await report(page), conformal);
  await page.reload();
  await complete(page);
  assert.equal(await report(page), conformal);
});

test("after a reload, the same file takes up its settings again and another does not", async (t) => {
  const page = await withLoans(t, "#outcome=late");
  const files = /** @type {const} */ ([["loans.csv", 4000, true], ["renamed.csv", 4000, true], ["renamed.csv", 800, false]]);
  for (const [name, rows, keeps] of files) {
    await page.reload();
    await page.getByText(/Open \w+\.csv again/).waitFor();
    await pick(page, name, loans(rows));
    await complete(page);
    assert.equal(new URL(page.url()).hash, `#file=${name}${keeps ? "&outcome=late" : ""}`);
  }
  await page.getByRole("button", { name: "Use the earlier settings" }).click();
  await page.waitForURL(/outcome=late/);
});

test("a long table is paged, searched, sorted and downloaded whole", async (t) => {
  const page = await rig.open(t, "#tab=subgroups&group=branch");
  await pick(page, "loans.csv", loans(40_000, 400));
  await complete(page);
  const table = page.locator(".table", { has: page.getByText(/^1–15 of 40\d$/) }).first();
  const id = await table.getAttribute("data-table");
  const same = page.locator(`[data-table="${id}"]`);
  await same.getByRole("button", { name: "Next" }).click();
  await same.getByText(/^16–30 of/).waitFor();
  await same.getByRole("searchbox").fill("b39");
  await same.locator("button.sort").first().click();
  const names = await same.locator("tbody th").allInnerTexts();
  assert.deepEqual(names.map((name) => name.match(/b\d+$/)[0]).slice(0, 3), ["b39", "b390", "b391"]);
  const { bytes } = await download(page, () => same.getByRole("button", { name: /^CSV/ }).click());
  assert.equal(new Set(bytes.toString().match(/\bb\d+\b/g)).size, 400);
});

test("a chart reads out under the pointer, and downloads as PNG and SVG", async (t) => {
  const page = await withLoans(t);
  const chart = page.locator(".chart").first();
  const { width, height } = await chart.locator("canvas").boundingBox();
  await chart.locator("canvas").hover({ position: { x: 0.8 * width, y: 0.25 * height } });
  assert.match(await chart.locator(".read-out").innerText(), /80\.0%[^]*75\.0%/);
  const png = await download(page, () => chart.getByRole("button", { name: /^PNG/ }).click());
  assert.equal(png.bytes.toString("latin1", 1, 4), "PNG");
  const svg = await download(page, () => chart.getByRole("button", { name: /^SVG/ }).click());
  assert.ok(svg.bytes.includes(await chart.locator(".chart-title").innerText()));
});

test("a tab that does not apply says why, and its sample shows it at work", async (t) => {
  const page = await withLoans(t, "#tab=monitor");
  await page.getByRole("link", { name: /See it on a sample/ }).click();
  await page.locator("#tab canvas").first().waitFor();
  assert.match(page.url(), /#sample=.*tab=monitor/);
});
