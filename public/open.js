// Fetches the file that `#src=` names and feeds it to the app, which may not reach other sites itself.

(() => {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const status = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));
  document.documentElement.dataset.theme = fragment.get("theme") ?? "";

  /** @returns {URL} */
  function source() {
    const src = fragment.get("src");
    const url = src && URL.canParse(src, location.href) ? new URL(src, location.href) : null;
    if (url?.protocol === "https:" || url?.protocol === "http:") return url;
    throw new Error("This link names no file on the web. It should end like #src=https://example.org/predictions.csv");
  }

  /** @param {URL} url */
  async function download(url) {
    const unreachable = () => {
      throw new Error(
        `${url} could not be fetched. Check the address and the connection. The site must use HTTPS and let ` +
          "other sites read the file (Access-Control-Allow-Origin). Otherwise, download it and drop it on Plumbline.",
      );
    };
    const response = await fetch(url, { credentials: "omit" }).catch(unreachable);
    if (!response.ok) throw new Error(`${url} could not be fetched: its site answered ${response.status}.`);
    return response.blob().catch(unreachable);
  }

  /** @param {string} fragment */
  function remember(fragment) {
    try {
      history.replaceState(null, "", `#${fragment}`);
    } catch {
      // A sandbox may forbid it, and has no address bar to keep true.
    }
  }

  /**
   * @param {Blob} data
   * @param {string} name
   */
  function show(data, name) {
    const frame = document.createElement("iframe");
    Object.assign(frame, { title: "Plumbline", src: `index.html?fed${location.hash}` });
    // Any origin will do: in a sandbox the app has none, and the policy lets nothing else into the frame.
    addEventListener("message", ({ source, data: message }) => {
      if (source === null || source !== frame.contentWindow) return;
      if (message?.type === "plumbline:ready") source.postMessage({ type: "plumbline:load", data, name }, "*");
      if (message?.type === "plumbline:view") remember(message.fragment);
      const isHeight = message?.type === "plumbline:height" || message?.subject === "lti.frameResize";
      if (isHeight && parent !== window) parent.postMessage(message, "*");
    });
    document.title = `${name} · Plumbline`;
    status.replaceWith(frame);
  }

  async function start() {
    const url = source();
    status.textContent = `Fetching the data from ${url.host}…`;
    show(await download(url), url.pathname.split("/").pop() || url.host);
  }

  addEventListener("hashchange", () => location.reload());
  start().catch((/** @type {Error} */ error) => {
    Object.assign(status, { role: "alert", textContent: error.message });
    document.documentElement.dataset.state = "error";
  });
})();
