// The Lab, on its own page and inside a course page of another origin.

import assert from "node:assert/strict";
import { test } from "node:test";
import { complete, download, serve, state, useSite } from "./support.mjs";

const rig = useSite();

const finding = (page, panel) => page.locator(`[data-panel="${panel}"] .finding`);
const says = (page, panel, text) => finding(page, panel).filter({ hasText: text }).waitFor();
const press = (page, name) => page.getByRole("button", { name }).first().click();

async function type(page, key, value) {
  const field = page.locator(`[data-key="${key}"] input[type=text]`);
  await field.fill(value);
  await field.press("Enter");
}

/** Opens a course page with this body, and gives its first frame too. */
async function course(t, body) {
  const listener = "<script>heard = []; addEventListener('message', ({ data }) => heard.push(data))</script>";
  const server = await serve({ files: { "index.html": `<!doctype html>${listener}${body}` } });
  t.after(server.close);
  const page = await rig.open(t);
  await page.goto(server.url);
  return { page, frame: await (await page.locator("iframe").elementHandle()).contentFrame() };
}

test("the dashboard downloads nothing of the Lab, and links to it", async (t) => {
  rig.server.requests.length = 0;
  const page = await rig.open(t);
  await page.waitForLoadState("networkidle");
  await page.waitForFunction(() => performance.getEntriesByType("resource").some(({ name }) => name.endsWith("/worker_bg.wasm")));
  assert.deepEqual(rig.server.requests.filter((path) => path.includes("lab")), []);
  const policy = () => page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const dashboardPolicy = await policy();
  await page.getByRole("link", { name: "The Lab" }).click();
  await says(page, "training", "it is overconfident");
  assert.equal(await policy(), dashboardPolicy);
  assert.deepEqual(page.workers().map((worker) => new URL(worker.url()).protocol), ["blob:"]);
});

test("an embed trains in a sandboxed frame, and opens its predictions in the dashboard", async (t) => {
  const lab = await rig.open(t, "lab.html#epochs=60&seed=4");
  await complete(lab);
  const sentence = await finding(lab, "training").innerText();
  assert.equal(await lab.getByRole("navigation").count(), 1);
  await press(lab, "Embed code");
  const snippet = await lab.locator(".snippet pre").filter({ hasText: "<iframe" }).innerText();

  const { page, frame } = await course(t, snippet.replace("<iframe", '<iframe sandbox="allow-scripts"'));
  await complete(frame);
  assert.equal(await finding(frame, "training").innerText(), sentence);
  assert.equal(await frame.getByRole("navigation").count(), 0);
  await page.waitForFunction(() => window.heard.some((data) => data.subject === "lti.frameResize" && data.height > 900));
  await press(frame, "Use the fitted temperature");
  await says(frame, "temperature", /ECE fell .*AUC stayed/s);
  const ece = (frame) => frame.locator(".tile").filter({ hasText: /^ECE/ }).first().locator(".value").innerText();
  const inLab = await ece(frame);

  await press(frame, "Open in the dashboard");
  await frame.getByRole("tab", { name: "Calibration", selected: true }).waitFor();
  await complete(frame);
  assert.equal(await ece(frame), inLab);
});

test("points are added by pointer and by keyboard, and the dashboard opens in a new tab", async (t) => {
  const page = await rig.open(t, "lab.html#experiment=two-kinds&members=3&passes=4");
  await complete(page);
  const map = page.locator('[data-chart="map-ensemble-epistemic"] .plot');
  const { width, height } = await map.boundingBox();
  await map.click({ position: { x: width - 20, y: height / 2 } });
  await says(page, "ensemble", "You added 25 in the empty region");
  await map.press("End");
  await map.press("Enter");
  await says(page, "ensemble", "You added 50 in the empty region");
  assert.match(page.url(), /added=0\.\d\d,-?0\.\d\d\/0\.97,-0\.97$/);

  const { name, bytes } = await download(page, () => press(page, "Download predictions"));
  assert.equal(name, "simulated-two-kinds-ensemble.csv");
  assert.match(bytes.toString(), /^outcome,member_1,member_2,member_3,region\n/);
  const [dashboard] = await Promise.all([page.waitForEvent("popup"), press(page, "Open in the dashboard")]);
  await dashboard.getByText("binary, 3 members").waitFor();
});

test("a long run shows progress, can be cancelled, and carries on", async (t) => {
  const page = await rig.open(t, "lab.html#width=128&epochs=1000");
  await says(page, "training", "epochs so far");
  await press(page, "Cancel");
  await state(page, "ready");
  await says(page, "training", "epochs so far");
  await press(page, "Carry on");
  await page.getByRole("progressbar").waitFor();
  await page.getByRole("link", { name: "Regression" }).click();
  await says(page, "conformal", "on the far right");
  await page.getByRole("link", { name: "Active learning" }).click();
  await says(page, "curves", "ahead of entropy");
});

test("calibration sets are redrawn, and a bad value loses nothing", async (t) => {
  const page = await rig.open(t, "lab.html#experiment=guarantee");
  await press(page, "Redraw once");
  await says(page, "redraws", "Over 2 calibration sets");
  await press(page, "Redraw 1,000 times");
  await says(page, "redraws", "Over 1,002 calibration sets");
  await page.getByLabel("Adaptive conformal inference").check();
  await says(page, "stream", "ACI covers");

  await type(page, "rows", "3");
  await state(page, "error");
  assert.match(await page.locator(".problem").innerText(), /a whole number from 10 to 1000/);
  assert.match(await finding(page, "redraws").innerText(), /Over 1,002/);
  assert.equal(await page.locator('[data-key="rows"] input[type=text]').inputValue(), "100");
  assert.ok(page.url().endsWith("#experiment=guarantee&draws=1002&aci=yes"));
});
