// The example course page's experiment: it sends simulated forecasts to a report, and reads figures back.

/** @typedef {{figure: string, slice: string, value: number | null}} Figure */

const report = /** @type {HTMLElement & {load(csv: string): Promise<Figure[]>}} */ (document.getElementById("experiment"));
const slider = /** @type {HTMLInputElement} */ (document.getElementById("boldness"));
const result = /** @type {HTMLOutputElement} */ (document.querySelector("output"));

const cases = Array.from({ length: 2000 }, () => {
  const chance = 0.02 + 0.96 * Math.random();
  return { odds: chance / (1 - chance), outcome: Number(Math.random() < chance) };
});

async function show() {
  const boldness = slider.valueAsNumber;
  const lines = cases.map(({ odds, outcome }) => `${1 / (1 + odds ** -boldness)},${outcome}`);
  const figures = await report.load(["probability,outcome", ...lines].join("\n"));
  /** @param {string} name */
  const value = (name) => figures.find(({ figure, slice }) => figure === name && !slice)?.value?.toFixed(3);
  result.value = `× ${boldness}: ECE ${value("calibration.ece")}, against ${value("calibration.ece_noise")} by chance`;
}

slider.addEventListener("change", show);
show();

const site = new URL("..", location.href).href;
for (const recipe of document.querySelectorAll("pre")) {
  recipe.textContent = recipe.textContent.replaceAll("SITE/", site);
}
