// The main journeys, alike in each engine that ENGINES names. `scripts/test-engines` names all three.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { ENGINES } from "./engines-support.mjs";
import { drop, eventually, loans, serve } from "./support.mjs";

for (const engine of (process.env.ENGINES ?? "firefox").split(" ")) {
  describe(engine, () => {
    /** @type {import("./engines-support.mjs").Driver} */
    let browser;
    let server;
    before(async () => {
      server = await serve();
      browser = await ENGINES[engine]();
    });
    after(async () => {
      server.close();
      await browser.close();
    });

    const text = (selector) => browser.evaluate((selector) => document.querySelector(selector)?.innerText, selector);
    const says = (selector, words) => eventually(async () => words.test((await text(selector)) ?? ""), `${words} in ${selector}`);
    const sees = (selector) => eventually(() => browser.evaluate((selector) => !!document.querySelector(selector), selector), selector);
    const complete = () => sees("html[data-state=ready][data-complete]");
    const fragment = () => browser.evaluate(() => location.hash);
    const back = () => browser.evaluate(() => history.back());

    async function open(url) {
      await browser.goto("about:blank");
      await browser.goto(new URL(url, server.url).href);
    }

    async function openTab(tab) {
      await browser.click(`#tab-${tab}`);
      await sees(`#tab-${tab}[aria-selected=true]`);
      await complete();
    }

    async function set(key, value) {
      const field = `[data-key=${key}] input[type=text]`;
      await browser.evaluate((field) => (document.querySelector(field).value = ""), field);
      await browser.enter(field, value);
    }

    test("a dropped file gives its report, and its link opens", async () => {
      await open("");
      await drop(browser, "loans.csv", loans());
      await complete();
      assert.match(await text("#tab"), /0\.050/);
      const verdict = await text("#tab .finding p");
      await browser.click("#tools > .primary");
      await sees(".copy-field input");

      await open(await browser.evaluate(() => /** @type {HTMLInputElement} */ (document.querySelector(".copy-field input")).value));
      await complete();
      assert.equal(await text("#tab .finding p"), verdict);
      await openTab("calibration");
      await sees("[data-chart=reliability] canvas[width]");
    });

    test("every tab of a sample is drawn, with ink on its first chart", async () => {
      await open("#sample=clicks");
      await complete();
      const tabs = await browser.evaluate(() => [...document.querySelectorAll("[role=tab]:not(.locked)")].map(({ id }) => id.slice(4)));
      assert.ok(tabs.length >= 7, tabs.join());
      for (const tab of tabs) {
        await openTab(tab);
        const isInked = await browser.evaluate(() => {
          const canvas = document.querySelector("canvas");
          return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
        });
        assert.ok(isInked, tab);
      }
    });

    test("a setting is applied, a bad one is refused, and Back keeps the good one", async () => {
      await open("#sample=credit");
      await complete();
      await openTab("conformal");
      await set("alpha", "0.05");
      await says("#tab", /95%/);
      await set("alpha", "many");
      await says(".problem", /cannot be “many”/);
      await back();
      await sees("#tab-overview[aria-selected=true]");
      await complete();
      assert.equal(await fragment(), "#sample=credit&alpha=0.05");
    });

    test("Back tells two files of one name apart, and a reload knows a file by its content", async (t) => {
      const folder = await mkdtemp(path.join(tmpdir(), "plumbline-"));
      t.after(() => rm(folder, { recursive: true }));
      await writeFile(path.join(folder, "copy.csv"), loans());
      await open("#bins=7");
      await drop(browser, "loans.csv", loans());
      await says(".summary", /4,000 rows/);
      await drop(browser, "loans.csv", loans(800));
      await says(".summary", /800 rows/);
      await back();
      await says(".summary", /4,000 rows/);
      await browser.reload();
      await says(".remark", /Open loans\.csv again/);
      await browser.upload(path.join(folder, "copy.csv"));
      await complete();
      assert.equal(await fragment(), "#file=copy.csv&bins=7");
    });

    test("Parquet is read by the second worker", async () => {
      await open("");
      await browser.upload(fileURLToPath(new URL("../table/fixtures/scores.snappy.parquet", import.meta.url)));
      await says(".summary", /60 rows/);
    });

    test("the Lab trains", async () => {
      await open("lab.html#epochs=60&seed=4");
      await complete();
      await sees("[data-panel=training] canvas[width]");
    });

    for (const address of ["#sample=credit&embed=yes", "lab.html#experiment=guarantee&embed=yes", "open.html#embed=yes&src=FILE"]) {
      test(`${address.split("&")[0]} runs in a sandboxed frame, and still reaches no other site`, async (t) => {
        const files = { "p.csv": loans() };
        const host = await serve({ files });
        t.after(host.close);
        const src = server.url + address.replace("FILE", `${host.url}p.csv`);
        files["index.html"] = `<!doctype html><iframe sandbox="allow-scripts" width="900" height="700" src="${src}"></iframe>`;
        await open(host.url);
        await browser.enterFrame();
        if (address.startsWith("open")) await sees("iframe").then(browser.enterFrame);
        await complete();
        await sees("canvas[width]");
        const reach = (url) => fetch(url).then(() => "reached", () => "barred");
        assert.equal(await browser.evaluate(reach, `${host.url}probe.txt`), "barred");
        assert.equal(await browser.evaluate(reach, `${server.url}index.html`), "reached");
        assert.ok(host.requests.includes("/") && !host.requests.includes("/probe.txt"));
      });
    }
  });
}
