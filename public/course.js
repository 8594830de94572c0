// The course's "Embed this" under each figure, and this site's address in the recipes.

const site = new URL("..", location.href).href;
const template = /** @type {HTMLTemplateElement} */ (document.getElementById("embed-this"));

/** @param {HTMLElement & {address: string}} figure */
function offerEmbed(figure) {
  const offer = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
  const [code, button, link, status] = offer.querySelectorAll("pre, button, a, small");

  // The snippet has the settings that the reader has chosen by now.
  function refresh() {
    const [src, title, height] = [figure.address, figure.getAttribute("label"), figure.offsetHeight];
    code.textContent =
      `<iframe src="${src.replaceAll("&", "&amp;")}" title="${title}" width="100%" height="${height}" ` +
      'loading="lazy" style="border: 0"></iframe>';
    const [page, fragment] = src.split("#");
    const whole = new URLSearchParams(fragment);
    for (const key of ["embed", "panel", "controls"]) whole.delete(key);
    link.setAttribute("href", `${page}#${whole}`);
    status.textContent = "";
  }

  async function copy() {
    try {
      await navigator.clipboard.writeText(code.textContent);
      status.textContent = "Copied.";
    } catch {
      getSelection()?.selectAllChildren(code);
      status.textContent = "Selected: copy it with your keyboard.";
    }
  }

  offer.addEventListener("toggle", refresh);
  figure.addEventListener("change", refresh);
  button.addEventListener("click", copy);
  figure.after(offer);
}

for (const recipe of document.querySelectorAll("pre")) {
  recipe.textContent = recipe.textContent.replaceAll("SITE/", site);
}
for (const figure of document.querySelectorAll("plumbline-report")) {
  offerEmbed(/** @type {HTMLElement & {address: string}} */ (figure));
}
