// Splits the everyday worker, in place, into what first reports need and the rest. The first part has every function
// that is called for the first panels of some ordinary file, or for the whole Overview of a plain one.
// Usage: node split_worker.mjs FOLDER    (as Trunk wrote it)

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import vm from "node:vm";
import { ordinaryFiles } from "./ordinary_files.mjs";

const FEATURES = "bulk-memory nontrapping-float-to-int simd sign-ext mutable-globals multivalue reference-types";
const INSTANTIATION = "new WebAssembly.Instance(module, imports)";
const PROFILE_BYTES = 1 << 20;

const folder = process.argv[2];
const [script, binary] = ["worker.js", "worker_bg.wasm"].map((name) => path.join(folder, name));
const glue = readFileSync(script, "utf8");
if (!glue.includes(INSTANTIATION)) throw new Error("wasm-bindgen no longer starts a worker in the way expected.");

/** @param {string[]} options */
function wasmSplit(...options) {
  const features = FEATURES.split(" ").map((name) => `--enable-${name}`);
  return execFileSync("wasm-split", [binary, ...features, ...options], { encoding: "utf8", maxBuffer: Infinity });
}

/** As much of a browser's `File` as the worker uses. */
class File {
  lastModified = 0;
  /**
   * @param {Uint8Array[]} parts
   * @param {string} name
   */
  constructor(parts, name = "") {
    this.bytes = new Uint8Array(Buffer.concat(parts));
    this.name = name;
    this.size = this.bytes.length;
  }
  /** @param {number[]} ends */
  slice(...ends) {
    return new File([this.bytes.subarray(...ends)]);
  }
}

/**
 * Opens some content in a new worker, shows its Overview, and gives the profile of what was called.
 * @param {WebAssembly.Module} module
 * @param {unknown} content
 * @param {boolean} isBrief Whether to stop at the first panels.
 */
async function profile(module, content, isBrief) {
  /** @type {(reply: unknown) => void} */
  let hear = () => {};
  const FileReaderSync = class {
    readAsArrayBuffer = (/** @type {File} */ file) => file.bytes.buffer;
  };
  const scope = Object.assign(globalThis, { File, FileReaderSync, postMessage: (/** @type {unknown} */ reply) => hear(reply) });
  const worker = vm.runInThisContext(`(() => {${glue}; return wasm_bindgen;})()`).initSync({ module });
  const ask = (/** @type {object} */ job) =>
    new Promise((resolve, reject) => {
      let found = new Uint8Array();
      hear = (/** @type {any} */ reply) => {
        if (typeof reply === "string") return reject(new Error(reply));
        if (found.length === 0 && (reply[1] === undefined || (isBrief && reply[1].Panels))) {
          const start = worker.memory.grow(PROFILE_BYTES >> 16) * 2 ** 16;
          found = new Uint8Array(worker.memory.buffer, start, worker.__write_profile(start, PROFILE_BYTES)).slice();
        }
        if (reply[1] === undefined) resolve(found);
      };
      /** @type {Function} */ (Reflect.get(scope, "onmessage"))({ data: [0, job] });
    });
  await ask({ Load: content });
  return ask({ Show: [[], "overview"] });
}

const scratch = mkdtempSync(path.join(tmpdir(), "split-"));
const inScratch = (/** @type {string} */ name) => path.join(scratch, name);
wasmSplit("--instrument", "--output", inScratch("instrumented.wasm"));
const instrumented = new WebAssembly.Module(readFileSync(inScratch("instrumented.wasm")));
const files = ordinaryFiles();
const contents = [...files.map(({ name, bytes }) => ({ Files: [new File([bytes], name)] })), "Rehearsal"];
// What follows the first panels is kept only for the plainest files: it can wait for the second part.
const isBrief = (/** @type {number} */ at) => files[at]?.isPlain === false;
const profiles = contents.map((_, at) => inScratch(`${at}.profile`));
for (const [at, content] of contents.entries()) writeFileSync(profiles[at], await profile(instrumented, content, isBrief(at)));
execFileSync("wasm-split", ["--merge-profiles", ...profiles, "--output", inScratch("all.profile")]);
const uncalled = wasmSplit(`--print-profile=${inScratch("all.profile")}`).match(/(?<=^- ).*/gm) ?? [];
writeFileSync(inScratch("later"), uncalled.join("\n"));
wasmSplit("--split-funcs", `@${inScratch("later")}`, "-o1", binary, "-o2", path.join(folder, "worker_rest.wasm"));
const loader = readFileSync(new URL("../../src/worker/rest.js", import.meta.url), "utf8");
writeFileSync(script, loader + glue.replace(INSTANTIATION, "instantiateFirst(module, imports)"));
rmSync(scratch, { recursive: true });
