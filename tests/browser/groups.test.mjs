// The Subgroups and Monitor tabs, worked through their controls.

import assert from "node:assert/strict";
import test from "node:test";
import { complete, download, useSite } from "./support.mjs";

const rig = useSite();

/** Waits until the open tab says this. */
function says(page, text) {
  return page.locator("#tab").getByText(text).first().waitFor();
}

test("a group is searched for, opened, and seen after the fix for everyone", async (t) => {
  const page = await rig.open(t, "#sample=credit&tab=subgroups");
  await complete(page);
  await says(page, "for age 18-25 and income low (1,532 rows)");
  const table = page.locator('[data-table="groups"]');
  await table.getByRole("searchbox").fill("61+");
  await table.getByRole("button", { name: "age 61+ and income low" }).click();
  await says(page, "For age 61+ and income low");
  await page.getByLabel("After one fix for everyone").check();
  await says(page, "for age 18-25 and income low (758 test rows)");
});

test("the clicks sample is diagnosed, and its metrics follow the limits on screen", async (t) => {
  const page = await rig.open(t, "#sample=clicks&tab=monitor");
  await complete(page);
  await says(page, "The model has grown overconfident");
  await says(page, "A warning is up: the ECE has been high since");
  const limit = page.locator('[data-key="ece-warning"] input:not([type=range])');
  await limit.fill("0.03");
  await limit.press("Enter");
  await page.waitForURL(/ece-warning=0\.03/);
  await complete(page);
  await page.getByText("Run these alerts in production").click();
  await page.getByRole("button", { name: "The latest metrics" }).click();
  const file = await download(page, () => page.locator(".snippet").getByRole("button", { name: "Download" }).click());
  assert.match(file.bytes.toString(), /plumbline_ece_limit\{model="probability",group="all"\} 0\.03\n/);
});
