// Follows the reader's attention. The keyboard's focus never drops to the top of the page, and a frame
// knows how much of it is in sight.

(() => {
  const root = document.documentElement;
  const isFramed = parent !== window;
  const REMEMBERED = 20;

  /** What had the focus, latest first, each before the regions around it. @type {HTMLElement[][]} */
  const trail = [];
  /** @type {WeakSet<Element>} */
  const seenProblems = new WeakSet();

  /** @param {Element} element */
  const isOnPage = (element) => element.getBoundingClientRect().height > 0;

  /**
   * @param {HTMLElement | null | undefined} element
   * @returns {HTMLElement[]}
   */
  const withRegions = (element) =>
    element ? [element, ...withRegions(element.parentElement?.closest('[tabindex="-1"]'))] : [];

  /** @param {Element | null} element */
  function focus(element) {
    if (element instanceof HTMLElement) element.focus({ preventScroll: true });
    return element === document.activeElement;
  }

  /** @param {MutationRecord[]} changes */
  function keepFocus(changes) {
    // A frame must not take the focus from its host.
    if (isFramed && !document.hasFocus()) return;
    const problem = [...document.querySelectorAll(".problem")].find((card) => !seenProblems.has(card) && isOnPage(card));
    if (problem) {
      seenProblems.add(problem);
      // A reader who is typing, dragging or ticking hears the alert, and carries on.
      if (!document.activeElement?.matches("input, select")) return focus(problem);
    }
    const last = trail[0]?.[0];
    const isHeld = document.activeElement !== document.body && document.activeElement !== last;
    if (!last || isHeld) return;
    // An element that moves within its list loses the focus too.
    const wasRemoved = changes.some(({ removedNodes }) => [...removedNodes].some((node) => node.contains(last)));
    if (isOnPage(last) && !wasRemoved) return;
    const lastResorts = document.querySelectorAll('main [tabindex="-1"]:is(h1, #tab)');
    if (![...trail.flat(), ...lastResorts].filter(isOnPage).some(focus)) trail.length = 0;
  }

  /** @param {IntersectionObserverEntry[]} changes */
  function noteWhatIsSeen(changes) {
    const { isIntersecting, intersectionRect: seen } = changes[changes.length - 1];
    // A frame that grows to fit is scrolled by its host, so the stylesheet must be told where the screen is.
    root.style.setProperty("--unseen-above", `${isIntersecting ? seen.top : 0}px`);
    root.style.setProperty("--unseen-below", `${isIntersecting ? innerHeight - seen.bottom : 0}px`);
    if (isIntersecting !== root.hasAttribute("data-off-screen")) return;
    root.toggleAttribute("data-off-screen", !isIntersecting);
    dispatchEvent(new Event("offscreenchange"));
  }

  addEventListener("focusin", ({ target }) => {
    if (target instanceof HTMLElement) trail.unshift(withRegions(target));
    trail.splice(REMEMBERED);
  });
  new MutationObserver(keepFocus).observe(document.body, { childList: true, subtree: true });

  // The report is drawn anew after Back or a reload, so the old offset would only hide its start.
  history.scrollRestoration = "manual";

  if (isFramed) {
    const sight = new IntersectionObserver(noteWhatIsSeen);
    // It reports only on entering and leaving, and on being started.
    const look = () => {
      sight.disconnect();
      sight.observe(root);
    };
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
    look();
    // A frame that is taken away would hold its pictures until the next garbage collection.
    addEventListener("pagehide", ({ persisted }) => {
      if (!persisted) document.querySelectorAll("canvas").forEach((canvas) => (canvas.width = 0));
    });
  }
})();
