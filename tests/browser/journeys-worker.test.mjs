// The worker's life: Cancel, death, and its confinement to this origin.

import assert from "node:assert/strict";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { assertInView, complete, loans, openTab, pick, serve, state, useSite } from "./support.mjs";

const rig = useSite();

/**
 * Opens a report, with the page's workers in reach: while `holds` names a job, requests for it are
 * held back and their workers are listed in `held`. That makes a job slow without a huge file or a race.
 * `withholdsPanels` does the same to a worker's replies, from its first panels on.
 */
async function withWorkersInReach(t) {
  const page = await rig.open(t);
  await page.addInitScript(() => {
    Object.assign(window, { held: [], holds: null });
    window.Worker = class extends Worker {
      set onmessage(listener) {
        super.onmessage = (event) => {
          if (window.withholdsPanels && event.data[1]?.Panels) window.held.push(this);
          if (!window.withholdsPanels || !window.held.includes(this)) listener?.call(this, event);
        };
      }
      postMessage(message) {
        if (message[1]?.[window.holds]) window.held.push(this);
        else super.postMessage(message);
      }
      terminate() {
        this.isEnded = true;
        super.terminate();
      }
    };
  });
  await page.reload();
  await pick(page, "loans.csv", loans());
  await complete(page);
  return page;
}

const hold = (page, job) => page.evaluate((name) => (window.holds = name), job);
const isEnded = (page) => page.evaluate(() => window.held[0].isEnded === true);

test("cancelling a load ends its worker and keeps the report", async (t) => {
  const page = await withWorkersInReach(t);
  await hold(page, "Load");
  await pick(page, "next.csv", loans(40));
  await state(page, "working");
  await page.getByRole("button", { name: "Cancel" }).click();
  await complete(page);
  assert.ok(await isEnded(page));
  await openTab(page, "Calibration");
  assert.match(await page.locator(".summary").innerText(), /loans\.csv\s+4,000 rows/);
});

test("cancelling a new file once it has been read keeps the last report, and says so", async (t) => {
  const page = await withWorkersInReach(t);
  const before = await page.locator("#tab").innerText();
  await page.evaluate(() => (window.withholdsPanels = true));
  await pick(page, "next.csv", loans(800));
  await page.waitForFunction(() => window.held.length > 0);
  await page.getByRole("button", { name: "Cancel" }).click();
  await state(page, "ready");
  assert.equal(await page.locator("#tab").innerText(), before);
  await assertInView(page.getByRole("status").getByText("next.csv was not opened"));
  await page.evaluate(() => (window.withholdsPanels = false));
  await page.getByRole("button", { name: "Carry on" }).click();
  await page.getByRole("heading", { name: "next.csv" }).waitFor();
});

test("a cancelled change is reported in view, and its control shows the value in force", async (t) => {
  const page = await withWorkersInReach(t);
  await openTab(page, "Calibration");
  await hold(page, "Show");
  const field = page.locator("[data-key=bins] input[type=text]");
  await field.fill("7");
  await field.press("Enter");
  await page.evaluate(() => scrollTo(0, 600));
  await page.getByRole("button", { name: "Cancel" }).press("Enter");
  await assertInView(page.getByText(/^Stopped/));
  assert.match(await page.locator(".stopped").innerText(), /the change to “bins” was not applied/);
  assert.equal(await field.inputValue(), "15");
  await page.keyboard.press("Tab");
  await hold(page, null);
  await page.keyboard.press("Enter");
  await page.waitForURL(/bins=7/);
});

test("cancelling an analysis keeps the rows, and it can be carried on", async (t) => {
  const page = await withWorkersInReach(t);
  await hold(page, "Show");
  await page.getByRole("tab", { name: "Calibration" }).click();
  await page.getByRole("button", { name: "Cancel" }).click();
  await state(page, "ready");
  assert.equal(await page.getAttribute("html", "data-complete"), null);
  await hold(page, "Load");
  await page.getByRole("button", { name: "Carry on" }).click();
  await complete(page);
  assert.ok(!(await isEnded(page)));
  assert.match(await page.locator("#tab").innerText(), /0\.050/);
});

test("a worker that dies is reported, and another takes over the file", async (t) => {
  const page = await withWorkersInReach(t);
  // A failed allocation ends in this trap.
  await page.workers()[0].evaluate(() => {
    self.onmessage = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await page.getByRole("tab", { name: "Calibration" }).click();
  await state(page, "error");
  assert.match(await page.locator(".problem").innerText(), /ran out of memory/);
  await page.getByRole("button", { name: "Try again" }).click();
  await complete(page);
  assert.match(await page.locator("#tab").innerText(), /0\.050/);
});

test("a CSV needs only this origin, and not the heavy readers", async (t) => {
  const page = await rig.open(t);
  const urls = [];
  page.context().on("request", (request) => urls.push(request.url()));
  await page.reload();
  // A locked tab runs nothing, so it takes two files to put every tab to work.
  const worked = new Set();
  for (const name of ["ensemble.csv", "clicks.csv.gz"]) {
    await page.setInputFiles("input[type=file]", fileURLToPath(new URL(`../../public/samples/${name}`, import.meta.url)));
    await page.getByRole("heading", { name }).waitFor();
    for (const tab of await page.locator("[role=tab]:not(.locked)").allInnerTexts()) {
      if (!worked.has(tab)) await openTab(page, tab);
      worked.add(tab);
    }
  }
  assert.deepEqual((await page.getByRole("tab").allInnerTexts()).filter((tab) => !worked.has(tab)), []);
  assert.ok(urls.some((url) => url.endsWith("/worker_bg.wasm")));
  assert.deepEqual(urls.filter((url) => !url.replace(/^blob:/, "").startsWith(rig.server.url)), []);
  assert.deepEqual(urls.filter((url) => url.includes("formats")), []);
});

test("neither the page nor its workers can reach another origin", async (t) => {
  const other = await serve({ files: { "probe.txt": "reached" } });
  t.after(other.close);
  const page = await withWorkersInReach(t);
  assert.ok(page.workers().length > 0);
  const reach = (url) => fetch(url).then(() => "reached", () => "barred");
  for (const realm of /** @type {{evaluate: Function}[]} */ ([page, ...page.workers()])) {
    assert.equal(await realm.evaluate(reach, `${other.url}probe.txt`), "barred");
    assert.equal(await realm.evaluate(reach, `${rig.server.url}index.html`), "reached");
  }
  assert.deepEqual(other.requests, []);
});
