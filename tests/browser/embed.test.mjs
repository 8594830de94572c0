// The host page is on a second loopback port, and so has another origin.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fragmentOf, predictions, preview } from "./sharing-support.mjs";
import { complete, openTab, pick, serve, state, useSite } from "./support.mjs";

const rig = useSite();

/** Serves a course page with this body, which keeps in `heard` every message that it gets. */
async function host(t, body) {
  const listener = "<script>heard = []; addEventListener('message', ({ data }) => heard.push(data))</script>";
  const server = await serve({ files: { "index.html": `<!doctype html>${listener}${body}`, "p.csv": predictions() } });
  t.after(server.close);
  const page = await rig.open(t);
  await page.goto(server.url);
  return page;
}

async function frameIn(parent, index = 0) {
  return (await parent.locator("iframe").nth(index).elementHandle()).contentFrame();
}

function iframe(path, attributes = "") {
  return `<iframe src="${rig.server.url}${path}" width="900" height="300" ${attributes}></iframe>`;
}

async function hear(page, wanted) {
  const find = (wanted) => window.heard.find((data) => Object.entries(wanted).every(([key, value]) => data[key] === value));
  return (await page.waitForFunction(find, wanted)).jsonValue();
}

function send(page, message) {
  return page.evaluate((message) => frames[0].postMessage(message, "*"), message);
}

const rowsIn = (figures) => figures.find(({ figure }) => figure === "data.rows").value;

for (const [kind, attributes] of Object.entries({ plain: "", sandboxed: 'sandbox="allow-scripts"' })) {
  test(`several ${kind} frames show what the teacher chose, and report their height`, async (t) => {
    const chart = iframe("#sample=credit&embed=yes&tab=calibration&chart=reliability&controls=bins&theme=dark", attributes);
    const page = await host(t, chart + iframe("#sample=digits&embed=yes&controls=tabs", attributes));
    const [first, second] = [await frameIn(page), await frameIn(page, 1)];
    await Promise.all([complete(first), complete(second)]);
    assert.equal(await first.locator("figure.chart").count(), 1);
    assert.equal(await first.locator(".control").count(), 1);
    assert.equal(await first.getByRole("tab").count(), 0);
    assert.equal(await first.locator("html").getAttribute("data-theme"), "dark");
    await openTab(second, "Calibration");
    assert.equal(await second.locator(".control").count(), 0);
    await page.waitForFunction(() => window.heard.some((data) => data.subject === "lti.frameResize" && data.height > 400));
  });

  test(`a ${kind} frame takes data and settings, and gives figures`, async (t) => {
    const page = await host(t, iframe("#embed=yes", attributes));
    await hear(page, { type: "plumbline:ready" });
    await send(page, { type: "plumbline:load", id: 1, data: predictions(), figures: true });
    assert.equal(rowsIn((await hear(page, { type: "plumbline:figures", id: 1 })).figures), 600);
    await send(page, { type: "plumbline:settings", id: 2, settings: { where: "region=west" }, figures: true });
    assert.equal(rowsIn((await hear(page, { type: "plumbline:figures", id: 2 })).figures), 200);
    await send(page, { type: "plumbline:settings", id: 3, settings: { bins: "many" } });
    assert.match((await hear(page, { type: "plumbline:error", id: 3 })).message, /bins/);
    const misshapen = [{ settings: "bins=5" }, { settings: { bins: {} } }, { type: "plumbline:load", data: [[0.2, 0]] }];
    for (const [index, fields] of misshapen.entries()) {
      await send(page, { type: "plumbline:settings", id: 4 + index, ...fields });
      assert.match((await hear(page, { type: "plumbline:error", id: 4 + index })).message, /must be/);
    }
    await send(page, { type: "plumbline:load", data: `${predictions().trim()}\noops,1,west` });
    await (await frameIn(page)).getByText("1 row skipped").waitFor();
  });

  test(`a ${kind} frame shows a file from a third site`, async (t) => {
    const third = await serve({ files: { "p.csv": predictions() } });
    t.after(third.close);
    const page = await host(t, iframe(`open.html#src=${third.url}p.csv&embed=yes&tab=subgroups`, attributes));
    const app = await frameIn(await frameIn(page));
    await complete(app);
    assert.match(await app.locator("#tab").textContent(), /north/);
    assert.deepEqual(third.requests, ["/p.csv"]);
    await hear(page, { subject: "lti.frameResize" });
  });
}

test("the parent hears nothing of a file that the reader opened", async (t) => {
  const page = await host(t, iframe(""));
  const app = await frameIn(page);
  await hear(page, { type: "plumbline:ready" });
  await pick(app, "private.csv", predictions());
  await complete(app);
  await send(page, { type: "plumbline:settings", id: 1, settings: { where: "region=west" }, figures: true });
  assert.match((await hear(page, { type: "plumbline:error", id: 1 })).message, /no data/);
  const steered = `${rig.server.url}#file=private.csv&where=region%3Dwest`;
  await app.evaluate(() => addEventListener("hashchange", () => (document.body.dataset.heard = "")));
  await page.evaluate((url) => frames[0].location.replace(url), steered);
  await app.waitForSelector("body[data-heard]");
  await complete(app);
  assert.match(await app.locator(".summary").innerText(), /600 rows/);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(window.heard)), /private|figures/);
});

test("a sibling frame is not heard", async (t) => {
  const page = await host(t, `${iframe("#embed=yes")}<iframe srcdoc="sibling"></iframe>`);
  await hear(page, { type: "plumbline:ready" });
  const load = { type: "plumbline:load", id: "sibling", data: "not a table", figures: true };
  await (await frameIn(page, 1)).evaluate((load) => parent.frames[0].postMessage(load, "*"), load);
  await send(page, { ...load, id: "parent" });
  await hear(page, { type: "plumbline:error", id: "parent" });
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(window.heard)), /sibling/);
});

test("the element fetches its file, grows to fit and gives figures", async (t) => {
  const element = '<plumbline-report src="p.csv" tab="subgroups" settings="bins=4"></plumbline-report>';
  const page = await host(t, `<script src="${rig.server.url}embed.js"></script>${element}`);
  const update = (settings) =>
    page.$eval("plumbline-report", (/** @type {any} */ report, settings) => report.update(settings), settings);
  assert.equal(rowsIn(await update({})), 600);
  assert.equal(rowsIn(await update({ where: ["region=north", "region=west"] })), 400);
  await assert.rejects(update({ bins: 0 }), /bins/);
  await page.waitForFunction(() => document.querySelector("plumbline-report").getBoundingClientRect().height > 600);

  const figures = await page.$eval("plumbline-report", async (/** @type {any} */ report) => {
    await report.load("probability,outcome\n0.2,0\n0.9,1\n", { name: "two.csv" });
    return report.update({ bins: 5 });
  });
  assert.ok(Math.abs(figures.find(({ figure }) => figure === "calibration.brier").value - 0.025) < 1e-12);
});

test("the element works from an inlined script, once it is told the site", async (t) => {
  const script = readFileSync(new URL("../../public/embed.js", import.meta.url), "utf8");
  const elements = [`site="${rig.server.url}"`, ""].map((site) => `<plumbline-report src="p.csv" ${site}></plumbline-report>`);
  const page = await host(t, `<meta charset="utf-8"><script>${script}</script>${elements.join("")}`);
  assert.equal(rowsIn(await page.$eval("plumbline-report", (/** @type {any} */ report) => report.update())), 600);
  assert.match(await page.locator("plumbline-report").nth(1).getByRole("alert").textContent(), /site="https/);
});

test("an embed of one chart carries nothing else", async (t) => {
  const teacher = await rig.open(t, "#tab=calibration");
  await pick(teacher, "loans.csv", predictions());
  await complete(teacher);
  await teacher.getByRole("button", { name: "Embed", exact: true }).click();
  await teacher.getByRole("dialog").getByLabel("Show", { exact: true }).selectOption("reliability");
  await teacher.locator('iframe.preview[src*="chart=reliability"]').waitFor();
  const [report] = fragmentOf((await preview(teacher)).url()).match(/report=[^&]+/);
  const reader = await rig.open(t, `#${report}`);
  await complete(reader);
  assert.equal(await reader.locator("figure.chart").count(), 1);
  assert.equal(await reader.locator("#tab :is(.finding, .tile, table)").count(), 0);
});

test("a link to a hosted file opens through the outer page, and survives a reload", async (t) => {
  const other = await serve({ files: { "p.csv": predictions() } });
  t.after(other.close);
  const page = await rig.open(t, `#src=${other.url}p.csv`);
  await page.waitForURL(/open\.html/);
  await complete(await frameIn(page));
  await openTab(await frameIn(page), "Subgroups");
  await page.waitForURL(/tab=subgroups/);
  await page.reload();
  await (await frameIn(page)).getByRole("tab", { name: "Subgroups", selected: true }).waitFor();

  const missing = await rig.open(t, `open.html#src=${other.url}missing.csv`);
  await state(missing, "error");
  assert.match(await missing.getByRole("alert").textContent(), /answered 404/);
});

test("the Embed dialog's snippet works on another site", async (t) => {
  const teacher = await rig.open(t, "#sample=credit&tab=calibration");
  await complete(teacher);
  await teacher.getByRole("button", { name: "Embed", exact: true }).click();
  await teacher.getByRole("dialog").getByLabel("Show", { exact: true }).selectOption("reliability");
  await teacher.frameLocator("iframe.preview").locator("[data-chart=reliability]").waitFor();
  const app = await frameIn(await host(t, await teacher.getByLabel("Embed code").inputValue()));
  await complete(app);
  assert.equal(await app.locator("figure.chart").count(), 1);
});
