// Defines <plumbline-report>, which shows a report in a frame that grows to fit it.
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

  /** @param {string} site */
  function appAt(site) {
    try {
      const app = new URL(site.replace(/(\/(index\.html)?)?$/, "/index.html"), document.baseURI);
      return /^https?:$/.test(app.protocol) ? app : null;
    } catch {
      return null;
    }
  }

  class PlumblineReport extends HTMLElement {
    #frame = document.createElement("iframe");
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

    constructor() {
      super();
      Object.assign(this.#frame.style, { display: "block", width: "100%", border: "0" });
      Object.assign(this.#problem, { role: "alert", hidden: true });
      this.attachShadow({ mode: "open" }).append(this.#problem, this.#frame);
    }

    connectedCallback() {
      this.#origin = null;
      addEventListener("message", this.#hear);
      if (this.#frame.src) return;
      const site = this.getAttribute("site") ?? home;
      const app = site ? appAt(site) : null;
      if (!app) return this.#fail(NO_SITE);
      this.#app = app;
      const fragment = new URLSearchParams(this.getAttribute("settings") ?? "");
      fragment.set("embed", "yes");
      for (const key of ["sample", "tab", "chart", "theme", "controls"]) {
        if (this.hasAttribute(key)) fragment.set(key, this.getAttribute(key) ?? "");
      }
      const height = this.getAttribute("height") ?? "480";
      Object.assign(this.#frame, { title: this.title || "Calibration report", height, src: `${app}#${fragment}` });
      const src = this.getAttribute("src");
      if (src) this.#fetched = this.#fetch(src);
    }

    disconnectedCallback() {
      removeEventListener("message", this.#hear);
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
      if (source !== this.#frame.contentWindow || ![this.#app?.origin, "null"].includes(origin)) return;
      switch (data?.type) {
        case "plumbline:ready":
          this.#origin = origin === "null" ? "*" : origin;
          this.#messages.splice(0).forEach((message) => this.#send(message));
          break;
        case "plumbline:height":
          if (!this.hasAttribute("height")) this.#frame.height = String(Math.ceil(data.height));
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
