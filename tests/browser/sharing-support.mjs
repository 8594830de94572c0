// What the sharing, embedding and hosting tests have in common.

import { readdirSync } from "node:fs";
import { complete } from "./support.mjs";

/** @typedef {import("playwright-core").Page} Page */

export const SAMPLES = readdirSync(new URL("../../public/samples", import.meta.url)).map((name) => name.split(".")[0]);

/** 600 rows in three groups. In the first, the event is far more common than predicted. */
export function predictions({ column = "region", groups = ["north", "south", "west"] } = {}) {
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const lines = Array.from({ length: 600 }, (_, row) => {
    const probability = 0.1 + 0.1 * (row % 8);
    const luck = (row * 0.618034) % 1;
    const outcome = luck < probability + (row % 3 === 0 ? 0.3 : 0);
    return `${probability.toFixed(1)},${Number(outcome)},${quoted(groups[row % 3])}`;
  });
  return [`probability,outcome,${quoted(column)}`, ...lines].join("\n");
}

/**
 * Opens the Share dialog, lets `choose` change it, and gives the link.
 * @param {Page} page
 * @param {(dialog: import("playwright-core").Locator) => Promise<void>} [choose]
 */
export async function share(page, choose = async () => {}) {
  await page.getByRole("button", { name: "Share", exact: true }).click();
  const field = page.getByLabel("Report link");
  await field.waitFor();
  await choose(page.getByRole("dialog"));
  await page.locator(".outcome:not([inert])").waitFor();
  const link = await field.inputValue();
  await page.keyboard.press("Escape");
  return link;
}

/** @param {import("playwright-core").Locator} dialog */
export function everything(dialog) {
  return dialog.getByRole("button", { name: "Everything" }).click();
}

/**
 * The page inside a dialog's preview, once it is drawn.
 * @param {Page} page
 */
export async function preview(page) {
  await page.locator(".outcome:not([inert])").waitFor();
  const frame = await (await page.locator("iframe.preview").elementHandle()).contentFrame();
  await complete(frame);
  return frame;
}

/** @param {string} link */
export function fragmentOf(link) {
  return new URL(link).hash;
}

/**
 * What the open tab's unfolded panels say.
 * @param {Page | import("playwright-core").Frame} page
 */
export function panels(page) {
  return page.$$eval("#tab section.panel", (panels) =>
    panels.map((panel) => {
      const texts = (selector) => [...panel.querySelectorAll(selector)].map((element) => element.textContent.trim());
      return {
        id: panel.getAttribute("data-panel"),
        title: texts(":scope > :is(h2, h3)").join(),
        statements: texts(".finding > p, .tile dd"),
        rows: texts("tbody tr"),
      };
    }),
  );
}

/**
 * @param {Page} page
 * @param {string} name
 */
export async function exportAs(page, name) {
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await page.getByRole("button", { name }).click();
}
