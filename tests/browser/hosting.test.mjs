import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFile, cp, mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { fragmentOf, panels, predictions, share } from "./sharing-support.mjs";
import { complete, eventually, openTab, pick, serve, site, useSite } from "./support.mjs";

const rig = useSite({ base: "/teaching/plumbline/" });

async function buildOf(folder) {
  const [build, ...others] = await readdir(path.join(folder, "assets"));
  assert.deepEqual(others, []);
  return build;
}

test("the site works from a sub-path, and its links point there", async (t) => {
  const page = await rig.open(t, "#sample=digits");
  await complete(page);
  assert.ok((await share(page)).startsWith(`${rig.server.url}#report=`));
  assert.deepEqual(rig.server.requests.filter((asked) => !asked.startsWith("/teaching/plumbline/")), []);
});

test("once loaded, the page analyses one file after another with the network off", async (t) => {
  const before = rig.server.requests.length;
  const page = await rig.open(t);
  await eventually(async () => rig.server.requests.slice(before).some((asked) => asked.includes("worker-reports_bg")), "the last part");
  await page.waitForLoadState("networkidle");
  await eventually(async () => page.workers().length >= 2, "its worker");
  await page.context().setOffline(true);
  for (const group of ["east", "islands"]) {
    await pick(page, `${group}.csv`, predictions({ groups: [group, "south", "west"] }));
    await page.getByRole("heading", { name: `${group}.csv` }).waitFor();
    await openTab(page, "Subgroups");
    assert.match(JSON.stringify(await panels(page)), new RegExp(group));
  }
  assert.match(await share(page), /#report=/);
  await openTab(page, "Recalibrate");
  await page.getByLabel("Fix", { exact: true }).selectOption("platt");
  await page.getByRole("button", { name: "Python", exact: true }).click();
  await page.getByText("def recalibrate(").waitFor();
});

test("a first report needs only the first part of the worker, and another tab fetches the rest", async (t) => {
  const server = await serve({ files: { [`assets/${await buildOf(site)}/worker_rest.wasm`]: "" } });
  t.after(server.close);
  const page = await rig.open(t);
  await page.goto(server.url);
  await pick(page, "own.csv", predictions());
  await complete(page);
  const line = (_, row) => `${row},${(row * 0.618034) % 1},${Number((row * 0.414214) % 1 < (row * 0.618034) % 1)}`;
  await pick(page, "large.csv", ["id,probability,outcome", ...Array.from({ length: 150_000 }, line)].join("\n"));
  await page.getByText("150,000 rows").first().waitFor();
  await complete(page);
  await page.getByRole("tab", { name: "Conformal" }).click();
  await page.getByText("could not be downloaded").waitFor();
  assert.ok(server.requests.some((asked) => asked.endsWith("worker_rest.wasm")));
});

test("the reader of a snapshot downloads no analysis", async (t) => {
  const live = await rig.open(t, "#sample=digits");
  await complete(live);
  const link = await share(live);
  await live.close();
  const before = rig.server.requests.length;
  await complete(await rig.open(t, fragmentOf(link)));
  const programs = rig.server.requests.slice(before).filter((asked) => asked.endsWith(".wasm"));
  assert.deepEqual(programs.map((asked) => path.basename(asked)), ["app_bg.wasm", "worker-reports_bg.wasm"]);
});

test("a redeploy over a warm cache mixes no old file in", async (t) => {
  const scratch = await mkdtemp(path.join(tmpdir(), "plumbline-"));
  t.after(() => rm(scratch, { recursive: true }));
  const [hosted, flat] = [path.join(scratch, "hosted"), path.join(scratch, "flat")];
  await cp(site, hosted, { recursive: true });
  const server = await serve({ folder: hosted, headers: { "cache-control": "max-age=31536000" } });
  t.after(server.close);
  const page = await rig.open(t);
  await page.goto(`${server.url}#sample=digits`);
  await complete(page);

  // The next build differs only in its worker, which a browser would otherwise keep.
  const old = await buildOf(site);
  await cp(path.join(site, "assets", old), flat, { recursive: true });
  const index = await readFile(path.join(site, "index.html"), "utf8");
  await writeFile(path.join(flat, "index.html"), index.replaceAll(`assets/${old}/`, ""));
  await cp(new URL("../../public/service-worker.js", import.meta.url), path.join(flat, "service-worker.js"));
  await appendFile(path.join(flat, "worker.js"), "\n// The next build.\n");
  execFileSync(fileURLToPath(new URL("../../scripts/lib/arrange.py", import.meta.url)), [flat, hosted]);
  const next = await buildOf(hosted);
  assert.notEqual(next, old);

  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  await page.reload();
  await complete(page);
  assert.ok(server.requests.includes(`/assets/${next}/worker.js`));
  assert.ok(asked.some((url) => url.endsWith(`${next}/app_bg.wasm`)));
  assert.deepEqual(asked.filter((url) => url.includes(old)), []);
});
