// Defines <plumbline-report>, which shows a report or an experiment in a frame that grows to fit it.
// Other sites load this file by its address, so what it accepts may only grow.

/**
 * @typedef {Record<string, string | number | boolean | null | (string | number)[]>} Settings
 * @typedef {{figure: string, slice: string, value: number | null, low: number | null, high: number | null,
 *   note: string}} Figure
 * @typedef {{resolve: (figures: Figure[]) => void, reject: (error: Error) => void}} Waiter
 */

(() => {
  // A site generator may inline this file, or turn its address into a data: or blob: one.
  const script = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src ?? "";
  const home = /^https?:/.test(script) ? new URL(".", script).href : null;
  const NO_SITE = 'The report cannot find Plumbline. Give its address: <plumbline-report site="https://…">.';

  const LINK_KEYS = "sample experiment tab panel chart theme controls take seed reveal title question size".split(" ");
  /** How near the screen a lazy frame must be, to start and to be kept. */
  const [NEAR, FAR] = ["50% 0px", "200% 0px"];
  const EMPTY_HEIGHT = 160;

  /** Frames from this page's own site borrow these, so each binary is fetched and compiled once. */
  const binaries = new Map();
  /** @param {string} url */
  const compile = async (url) => WebAssembly.compile(await (await fetch(url)).arrayBuffer());
  Object.assign(window, {
    /** @param {string} url */
    plumblineCompiled: (url) => binaries.get(url) ?? binaries.set(url, compile(url)).get(url),
  });

  /**
   * @param {string} site
   * @param {string} page
   */
  function appAt(site, page) {
    try {
      const app = new URL(site.replace(/(\/(index\.html)?)?$/, `/${page}`), document.baseURI);
      return /^https?:$/.test(app.protocol) ? app : null;
    } catch {
      return null;
    }
  }

  class PlumblineReport extends HTMLElement {
    #frame = document.createElement("iframe");
    /** It keeps the frame's room while the frame is away. */
    #place = document.createElement("div");
    #problem = document.createElement("p");
    /** The app's page, once it is known. @type {URL | null} */
    #app = null;
    /** Where messages may go, once the app listens. @type {string | null} */
    #origin = null;
    /** The last load and the changes since, which a frame that reloads needs again. @type {object[]} */
    #messages = [];
    /** @type {Map<number, Waiter>} */
    #waiters = new Map();
    #lastId = 0;
    /** Settles once the file that `src` names is on its way. */
    #fetched = Promise.resolve();
    /** What the frame shows, with the reader's changes to an experiment. */
    #fragment = "";
    #watchers = [
      new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && this.#wake(), { rootMargin: NEAR }),
      new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting || this.#rest(), { rootMargin: FAR }),
    ];

    constructor() {
      super();
      Object.assign(this.#frame.style, { display: "block", width: "100%", border: "0" });
      Object.assign(this.#problem, { role: "alert", hidden: true });
      this.attachShadow({ mode: "open" }).append(this.#problem, this.#place);
    }

    connectedCallback() {
      this.#origin = null;
      addEventListener("message", this.#hear);
      const isLazy = this.getAttribute("loading") === "lazy";
      if (isLazy) this.#watchers.forEach((watcher) => watcher.observe(this));
      if (this.#app) return;
      const site = this.getAttribute("site") ?? home;
      const app = site ? appAt(site, this.hasAttribute("experiment") ? "lab.html" : "index.html") : null;
      if (!app) return this.#fail(NO_SITE);
      this.#app = app;
      const fragment = new URLSearchParams(this.getAttribute("settings") ?? "");
      fragment.set("embed", "yes");
      for (const key of LINK_KEYS) {
        if (this.hasAttribute(key)) fragment.set(key, this.getAttribute(key) ?? "");
      }
      const height = this.getAttribute("height") ?? "480";
      Object.assign(this.#frame, { title: this.getAttribute("label") || this.title || "Calibration report", height });
      this.#fragment = String(fragment);
      if (isLazy) this.#rest();
      else this.#wake();
      const src = this.getAttribute("src");
      if (src) this.#fetched = this.#fetch(src);
    }

    disconnectedCallback() {
      removeEventListener("message", this.#hear);
      this.#watchers.forEach((watcher) => watcher.disconnect());
    }

    /** The frame's address. */
    get address() {
      return `${this.#app}#${this.#fragment}`;
    }

    #wake() {
      if (!this.#app || this.#frame.parentNode) return;
      this.#frame.src = this.address;
      this.#place.append(this.#frame);
      this.#place.style.height = "";
    }

    /** Gives up the frame, with its memory and its worker, unless the page is waiting for its figures. */
    #rest() {
      if (this.#waiters.size > 0) return;
      this.#place.style.height = `${this.#frame.height}px`;
      this.#frame.remove();
      this.#origin = null;
    }

    /**
     * Shows a report on this data, and gives its figures.
     * @param {string | Blob | ArrayBuffer} data
     * @param {{name?: string, settings?: Settings}} [options]
     */
    async load(data, { name, settings } = {}) {
      await this.#fetched;
      // What the frame has not yet heard will never be answered.
      if (!this.#origin) this.#waiters.forEach(({ reject }) => reject(new Error("A later load() took its place.")));
      this.#messages = [];
      return this.#ask({ type: "plumbline:load", data, name, settings });
    }

    /**
     * Changes these settings, if any, and gives the figures.
     * @param {Settings} [settings]
     */
    async update(settings = {}) {
      await this.#fetched;
      if (this.#messages.length === 0) throw new Error("Figures are given only for data from src or load().");
      return this.#ask({ type: "plumbline:settings", settings });
    }

    /** @param {string} src */
    async #fetch(src) {
      try {
        const response = await fetch(src);
        if (!response.ok) throw new Error(`the site answered ${response.status}`);
        const name = new URL(response.url).pathname.split("/").pop();
        this.#send({ type: "plumbline:load", data: await response.blob(), name });
      } catch (error) {
        const cause = /** @type {Error} */ (error).message;
        this.#fail(`${src} could not be fetched: ${cause}.`);
      }
    }

    /** @param {string} problem */
    #fail(problem) {
      Object.assign(this.#problem, { hidden: false, textContent: problem });
      this.#frame.style.display = "none";
    }

    /**
     * @param {object} message
     * @returns {Promise<Figure[]>}
     */
    #ask(message) {
      if (this.isConnected && !this.#app) throw new Error(NO_SITE);
      const id = ++this.#lastId;
      this.#problem.hidden = true;
      this.#frame.style.display = "block";
      this.#wake();
      this.#send({ ...message, id, figures: true });
      return new Promise((resolve, reject) => this.#waiters.set(id, { resolve, reject }));
    }

    /** @param {object} message */
    #send(message) {
      this.#messages.push(message);
      if (this.#origin) this.#frame.contentWindow?.postMessage(message, this.#origin);
    }

    /** @param {MessageEvent} event */
    #hear = ({ source, origin, data }) => {
      // Inside a sandbox, the app has no origin.
      if (!source || source !== this.#frame.contentWindow || ![this.#app?.origin, "null"].includes(origin)) return;
      switch (data?.type) {
        case "plumbline:ready":
          this.#origin = origin === "null" ? "*" : origin;
          this.#messages.splice(0).forEach((message) => this.#send(message));
          break;
        case "plumbline:height":
          // A frame that has only just started is all but empty, and the page must not jump for that.
          if (this.hasAttribute("height") || (this.hasAttribute("loading") && data.height <= EMPTY_HEIGHT)) break;
          this.#frame.height = String(Math.ceil(data.height));
          break;
        case "plumbline:view":
          if (!this.hasAttribute("experiment")) break;
          this.#fragment = data.fragment;
          this.dispatchEvent(new Event("change"));
          break;
        case "plumbline:figures":
          this.#waiters.get(data.id)?.resolve(data.figures);
          this.#waiters.delete(data.id);
          break;
        case "plumbline:error":
          this.#waiters.get(data.id)?.reject(new Error(data.message));
          this.#waiters.delete(data.id);
      }
    };
  }

  if (!customElements.get("plumbline-report")) customElements.define("plumbline-report", PlumblineReport);
})();
