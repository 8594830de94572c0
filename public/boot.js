// Starts the page. It also takes files from the first moment, before the WebAssembly has arrived:
// whatever is dropped or pasted goes into the file input, where the app finds it.

(() => {
  const root = document.documentElement;
  const fragment = new URLSearchParams(location.hash.slice(1));

  // Set before the first paint, so that a link or an embed never flashes the first screen.
  if (["report", "data", "src"].some((key) => fragment.has(key))) root.dataset.screen = "arriving";
  if (fragment.get("embed") === "yes") root.dataset.embed = "";
  if (fragment.has("theme")) root.dataset.theme = fragment.get("theme") ?? "";

  const input = () => /** @type {HTMLInputElement} */ (document.getElementById("file"));
  const takesFiles = () => input() !== null && !("embed" in root.dataset);

  /** @param {FileList} files */
  function open(files) {
    input().files = files;
    input().dispatchEvent(new Event("change"));
  }

  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("[data-picks-file]")) input().click();
  });

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    root.toggleAttribute("data-dragging", takesFiles());
  });

  addEventListener("dragleave", ({ relatedTarget }) => {
    if (relatedTarget === null) root.removeAttribute("data-dragging");
  });

  addEventListener("drop", (event) => {
    root.removeAttribute("data-dragging");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (takesFiles()) open(event.dataTransfer.files);
  });

  addEventListener("paste", (event) => {
    const { target, clipboardData } = event;
    const isForField = target instanceof Element && target.closest("input[type=text], input[type=search], dialog");
    if (!clipboardData || isForField || !takesFiles()) return;
    event.preventDefault();
    // A spreadsheet offers a picture of the copied cells as well as their text.
    const files = [...clipboardData.files].filter((file) => !file.type.startsWith("image/"));
    const text = clipboardData.getData("text/plain");
    if (files.length === 0 && text.trim() !== "") files.push(new File([text], "Pasted data"));
    const transfer = new DataTransfer();
    files.forEach((file) => transfer.items.add(file));
    open(transfer.files);
  });

  const { dataset, src } = /** @type {HTMLScriptElement} */ (document.currentScript);
  const app = new URL(`${dataset.program}.js`, src);
  const parsed = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

  /**
   * A binary that `embed.js` has compiled in the page around this frame, if that page is of this site.
   * @param {string} name
   */
  async function borrowCompiled(name) {
    try {
      return await Reflect.get(parent, "plumblineCompiled")(new URL(name, src).href);
    } catch {
      return undefined;
    }
  }
  Object.assign(window, { borrowCompiled });

  const compiled = borrowCompiled(`${dataset.program}_bg.wasm`);
  // The Lab's worker is needed at once, so it need not wait for the page's program.
  if (dataset.program === "lab") borrowCompiled("worker-lab_bg.wasm");
  Promise.all([import(app.href), compiled, parsed])
    .then(([module, binary]) => module.default({ module_or_path: binary }))
    .catch((error) => {
      root.dataset.state = "error";
      document.getElementById("not-started")?.removeAttribute("hidden");
      throw error;
    });
})();
