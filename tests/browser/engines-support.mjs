// One small way to drive Chromium, Firefox and WebKit. Playwright drives only its own builds of the last two,
// so the first two go through Puppeteer, and WebKitGTK through its WebDriver server.

import { spawn } from "node:child_process";
import puppeteer from "puppeteer-core";
import { PATIENCE, eventually, findChromium, findProgram, serve } from "./support.mjs";

/**
 * `enterFrame` makes the first frame the target of `evaluate`, `click` and `enter`, until the next `goto`.
 * @typedef {object} Driver
 * @property {(url: string) => Promise<unknown>} goto
 * @property {(code: (argument: any) => any, argument?: any) => Promise<any>} evaluate
 * @property {(selector: string) => Promise<unknown>} click
 * @property {(selector: string, text: string) => Promise<unknown>} enter Types over the selection, then Enter.
 * @property {(file: string) => Promise<unknown>} upload
 * @property {() => Promise<unknown>} reload
 * @property {() => Promise<unknown>} enterFrame
 * @property {() => Promise<unknown>} close
 */

/**
 * @param {import("puppeteer-core").LaunchOptions} options
 * @returns {Promise<Driver>}
 */
async function throughPuppeteer(options) {
  const browser = await puppeteer.launch({ ...options, timeout: PATIENCE, defaultViewport: { width: 1280, height: 900 } });
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  let target = page.mainFrame();
  return {
    goto: (url) => (target = page.mainFrame()).goto(url),
    evaluate: (code, argument) => target.evaluate(code, argument),
    click: (selector) => target.click(selector),
    enter: (selector, text) => target.type(selector, text).then(() => page.keyboard.press("Enter")),
    upload: async (file) => (await page.$("input#file")).uploadFile(file),
    reload: () => page.reload(),
    enterFrame: async () => (target = await eventually(async () => target.childFrames()[0], "a frame")),
    close: () => browser.close(),
  };
}

/** @returns {Promise<Driver>} */
async function throughWebDriver() {
  // The server cannot pick a free port itself.
  const placeholder = await serve();
  placeholder.close();
  const server = spawn(findProgram("WebKitWebDriver"), [`--port=${new URL(placeholder.url).port}`], { stdio: "ignore" });
  let base = placeholder.url;
  const call = async (/** @type {string} */ path, /** @type {object} */ body = {}, method = "POST") => {
    const response = await fetch(base + path, { method, body: method === "POST" ? JSON.stringify(body) : undefined });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
  try {
    await eventually(() => call("status", {}, "GET"), "WebKitWebDriver");
    base += `session/${(await call("session", { capabilities: {} })).sessionId}`;
    await call("/window/rect", { width: 1280, height: 960 });
  } catch (error) {
    server.kill();
    throw error;
  }
  const element = async (value) => `/element/${Object.values(await call("/element", { using: "css selector", value }))[0]}`;
  const ENTER = "\uE007";
  return {
    goto: (url) => call("/url", { url }),
    evaluate: (code, argument) => call("/execute/sync", { script: `return (${code})(arguments[0])`, args: [argument ?? null] }),
    click: async (selector) => call(`${await element(selector)}/click`),
    enter: async (selector, text) => call(`${await element(selector)}/value`, { text: text + ENTER }),
    upload: async (file) => call(`${await element("input#file")}/value`, { text: file }),
    reload: () => call("/refresh"),
    enterFrame: () => call("/frame", { id: 0 }),
    close: () => call("", {}, "DELETE").finally(() => server.kill()),
  };
}

/** @type {Record<string, () => Promise<Driver>>} */
export const ENGINES = {
  // Chromium's own sandbox will not start as root.
  chromium: () => throughPuppeteer({ executablePath: findChromium(), args: process.getuid?.() === 0 ? ["--no-sandbox"] : [] }),
  firefox: () => throughPuppeteer({ browser: "firefox", executablePath: process.env.FIREFOX ?? findProgram("firefox-esr", "firefox") }),
  webkit: throughWebDriver,
};
