// The course, and the ways in which a lecturer can present a figure.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import axe from "axe-core";
import { complete, eventually, pick, serve, state, useSite } from "./support.mjs";

const rig = useSite();
const TOPICS = JSON.parse(readFileSync(new URL("../lab/topics.json", import.meta.url), "utf8"));

async function figure(page, selector) {
  const element = page.locator(`${selector} plumbline-report`);
  await element.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const frame = await (await element.locator("iframe").elementHandle()).contentFrame();
  await complete(frame);
  return frame;
}

async function tiles(frame) {
  const read = (all) => all.map((tile) => [tile.querySelector("dt").innerText, tile.querySelector(".value").textContent]);
  const number = (text) => parseFloat(text.replace("−", "-").replace(",", "")) / (text.endsWith("%") ? 100 : 1);
  const found = await frame.locator(".tile").evaluateAll(read);
  return (label) => number(found.find(([own]) => own.startsWith(label))[1]);
}

const pictures = (frame) => frame.locator("canvas").evaluateAll((all) => all.map((one) => one.toDataURL()).join());

async function change(frame, key, value) {
  const control = frame.locator(`[data-key="${key}"] :is([type=range], [type=checkbox], select)`);
  if (key === "added") await frame.getByRole("button", { name: "to the empty region" }).press("Enter");
  else if (value === "yes") await control.press("Space");
  else if (Number.isNaN(Number(value))) await control.selectOption(value);
  else await control.fill(value);
  await eventually(async () => frame.url().includes(`${key}=${value}`), `${key} to be ${value}`);
  await complete(frame);
}

/** @param {import("./support.mjs").PageOrFrame} page */
async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ iframes: false, resultTypes: ["violations"] }));
  assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)), []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

/** Opens a page of another site that has this body. */
async function host(t, body) {
  const head = `<!doctype html><meta charset="utf-8"><script src="${rig.server.url}embed.js"></script>`;
  const server = await serve({ files: { "index.html": head + body } });
  t.after(server.close);
  const page = await rig.open(t);
  await page.goto(server.url);
  return page;
}

test("on a phone, every topic is accessible and moves as its text says", async (t) => {
  rig.server.requests.length = 0;
  const page = await rig.open(t, "course/", { viewport: { width: 390, height: 800 } });
  assert.deepEqual(await page.locator("section").evaluateAll((all) => all.map(({ id }) => id).sort()), Object.keys(TOPICS).sort());
  for (const [id, lesson] of Object.entries(TOPICS)) {
    await t.test(id, async () => {
      const frame = await figure(page, `#${id}`);
      const [before, picture] = [await tiles(frame), await pictures(frame)];
      for (const [key, value] of Object.entries(lesson.change)) await change(frame, key, value);
      const after = await tiles(frame);
      assert.ok((await pictures(frame)) !== picture, "the figure did not move");
      for (const [label, verb, other] of lesson.expect) {
        const [from, to] = [before(label), after(label)];
        const claims = {
          rises: () => to > from,
          falls: () => to < from,
          stays: () => to === from,
          holds: () => Math.abs(to - from) < 0.05,
          "starts under": () => from < before(other),
          "ends under": () => to < after(other),
          overtakes: () => from > before(other) && to < after(other),
        };
        assert.ok(claims[verb](), `${label} ${verb}: ${from} to ${to}`);
      }
      await assertAccessible(frame);
      assert.ok(page.workers().length <= 6, "frames far off screen keep their workers");
    });
  }
  assert.equal(rig.server.requests.filter((path) => path.endsWith(".wasm")).length, 2);

  // A frame that was given up comes back as the reader left it.
  assert.equal(await page.locator("#ece iframe").count(), 0);
  assert.match((await figure(page, "#ece")).url(), /bins=30/);
  await page.locator("details").evaluateAll((all) => all.forEach((details) => details.setAttribute("open", "")));
  await assertAccessible(page);
});

test("the keyboard leads from the index through a figure to its embed code, which works elsewhere", async (t) => {
  const page = await rig.open(t, "", { colorScheme: "dark" });
  await page.getByRole("link", { name: "The course" }).press("Enter");
  await page.getByRole("navigation").getByRole("link", { name: "Prediction sets" }).press("Enter");
  const frame = await figure(page, "#prediction-sets");
  await page.keyboard.press("Tab");
  const slider = frame.getByRole("slider");
  await eventually(async () => (await slider.evaluate((own) => own.matches(":focus"))) || page.keyboard.press("Tab"), "focus");
  await page.keyboard.press("ArrowLeft");
  await page.locator("#prediction-sets .embed summary").press("Enter");
  const snippet = await page.locator("#prediction-sets pre").filter({ hasText: "alpha=0.09" }).innerText();
  await assertAccessible(page);
  const other = (await host(t, snippet)).frameLocator("iframe");
  await other.getByText(/A very hard one: \{\w+, \w+, \w+/).waitFor();
});

test("the element shows one panel under the lecturer's words, and holds back the answers", async (t) => {
  const words = 'title="<b>Week 3</b>" question="What is the ECE?" reveal="ask" size="large"';
  const page = await host(
    t,
    `<div id="a"><plumbline-report sample="credit" tab="calibration" panel="worked-ece" take="12" seed="4" controls="bins" ${words}></plumbline-report></div>
     <div id="b"><plumbline-report experiment="forecasts" panel="ece" controls="bins" ${words}></plumbline-report></div>`,
  );
  for (const id of ["#a", "#b"]) {
    const frame = await figure(page, id);
    assert.match(await frame.locator(".lesson").innerText(), /author of this link\s+<b>Week 3<\/b>\s+What is the ECE\?/);
    assert.deepEqual([await frame.locator(".panel").count(), await frame.locator(".control").count()], [1, 1]);
    assert.doesNotMatch(await frame.locator("body").evaluate((body) => body.textContent), /ECE = 0/);
    await frame.locator('[data-table="worked-bins"]').waitFor();
    await frame.getByRole("button", { name: "Reveal" }).click();
    await frame.locator(".finding").filter({ hasText: "ECE = " }).waitFor();
    if (id === "#a") assert.equal(await frame.locator('[data-table="worked-rows"] tbody tr').count(), 12);
  }
  assert.ok(page.workers().length <= 2, "an embed keeps a spare worker");
});

test("a bad panel or setting is answered in the frame with what is allowed", async (t) => {
  for (const [address, allowed] of [
    ["#sample=credit&tab=conformal&embed=yes&panel=x", /no panel called “x”.*conformal-threshold/],
    ["#sample=credit&embed=yes&take=0", /whole number from 1 to/],
    ["lab.html#experiment=marginal&embed=yes&panel=x", /mean, quantile, online/],
    ["lab.html#experiment=marginal&embed=yes&reveal=never", /show or ask/],
    ["lab.html#experiment=marginal&embed=yes&panel=mean&bias=3", /from -0.2 to 0.2/],
  ]) {
    await (await rig.open(t, String(address))).getByRole("alert").filter({ hasText: allowed }).waitFor();
  }
});

test("the Embed dialog gives a lecturer's own small file working controls", async (t) => {
  const teacher = await rig.open(t);
  await pick(teacher, "five.csv", "probability,outcome\n0.1,0\n0.2,0\n0.3,1\n0.7,1\n0.9,1\n");
  await state(teacher, "ready");
  await teacher.getByRole("button", { name: "Embed", exact: true }).click();
  const dialog = teacher.getByRole("dialog");
  await dialog.getByLabel("Live, with the rows").check();
  await dialog.getByLabel("Tab", { exact: true }).selectOption("calibration");
  await dialog.getByLabel("Show", { exact: true }).selectOption({ label: "Panel: The ECE by hand" });
  await dialog.getByLabel("Your question").fill("Try two bins.");
  await dialog.getByLabel("Bins", { exact: true }).check();
  await teacher.frameLocator("iframe.preview").locator('[data-key="bins"]').waitFor();
  const frame = (await host(t, await teacher.getByLabel("Embed code").inputValue())).frameLocator("iframe");
  await frame.getByText("Try two bins.").waitFor();
  await frame.getByRole("slider").fill("2");
  await frame.locator(".finding").filter({ hasText: "ECE = 0.0800 + 0.0800 = 0.1600." }).waitFor();
});

test("the Lab has the same dialog", async (t) => {
  const teacher = await rig.open(t, "lab.html#experiment=marginal&q=0.5");
  await complete(teacher);
  await teacher.getByRole("button", { name: "Embed", exact: true }).click();
  await teacher.getByLabel("Show", { exact: true }).selectOption({ label: "Panel: Make a quantile right" });
  await teacher.getByLabel("Answers", { exact: true }).selectOption("ask");
  await teacher.frameLocator("iframe.preview").getByRole("button", { name: "Reveal" }).press("Enter");
  await teacher.frameLocator("iframe.preview").locator(".finding").filter({ hasText: "makes that 50.0%" }).waitFor();
});

test("the dashboard's abstention slider moves its chart", async (t) => {
  const page = await rig.open(t, "#sample=digits&tab=uncertainty&embed=yes&chart=accuracy-coverage&abstain-for=coverage");
  await complete(page);
  const picture = await pictures(page);
  await change(page, "target-coverage", "0.5");
  assert.ok((await pictures(page)) !== picture);
});
