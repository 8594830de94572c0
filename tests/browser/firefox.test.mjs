// The main journey in Firefox. Playwright drives only its own build of it, so this file uses Puppeteer.

import assert from "node:assert/strict";
import test from "node:test";
import puppeteer from "puppeteer-core";
import { PATIENCE, drop, findProgram, loans, serve } from "./support.mjs";

const complete = (page) => page.waitForSelector("html[data-complete]");
const text = (page, selector) => page.$eval(selector, (element) => element.innerText);

test("in Firefox, a dropped file gives its report, and its link opens", async (t) => {
  const server = await serve();
  t.after(server.close);
  const executablePath = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, timeout: PATIENCE });
  t.after(() => browser.close());
  const open = async (url) => {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE);
    await page.goto(url);
    return page;
  };

  const page = await open(server.url);
  await drop(page, "loans.csv", loans());
  await complete(page);
  assert.match(await text(page, "#tab"), /0\.050/);
  const verdict = await text(page, "#tab .finding p");
  await page.click("#tools > .primary");
  const field = await page.waitForSelector(".copy-field input");

  const copy = await open(await field.evaluate((input) => input.value));
  await complete(copy);
  assert.equal(await text(copy, "#tab .finding p"), verdict);
  await copy.click("#tab-calibration");
  await copy.waitForSelector("[data-chart=reliability] canvas[width]");
});
