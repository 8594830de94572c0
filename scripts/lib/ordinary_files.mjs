// Simulated files of the layouts, faults and spellings that people most often bring, and the first samples.

import { readFileSync } from "node:fs";

const SAMPLES = ["credit.csv", "rare-defaults.csv", "digits.csv", "delivery.csv"];
const FILES = 240;
/** The first few are over a megabyte, which is read and fingerprinted in pieces. */
const [LARGE_FILES, LARGE_ROWS] = [2, 60_000];

/** The columns of each kind of file. A name after `=` says what the column holds. */
const LAYOUTS = [
  "y_true=y y_pred=label y_prob=p",
  "churn=word risk=percent",
  "label=y prob_0=q prob_1=p prediction=label",
  "outcome=y logit=z",
  "default=y pd=rare",
  "obs=word pred=says No=q Yes=p",
  "target=y score=p",
  "price=size prediction=mean rooms=age",
  "outcome=y probability=p",
  "species=animal p_cat=cat p_dog=dog p_emu=emu predicted=top",
  "label=class logit_0=cat_z logit_1=dog_z logit_2=emu_z",
  "actual=size predicted=mean residual=error",
  "y=size mean=mean std=sd",
  "y=size yhat=mean yhat_lower=low yhat_upper=high",
  "y=size lower_90=low upper_90=high",
  "y=size q05=low q50=mean q95=high",
];
const EXTRAS = [
  ..."id=id =row date=date time=row age=age income=income town=town sex=sex split=split user_id=user x.1=sd".split(" "),
  ..."team=team weight=age Year=year".split(" "),
];

/** A fixed number between 0 and 1 for each list of whole numbers. */
const chance = (/** @type {number[]} */ ...keys) =>
  keys.reduce((sum, key) => Math.abs(Math.sin(sum * 78.233 + key * 12.9898) * 43758.5453) % 1, 0.5);

/**
 * @param {number} file
 * @param {number} row
 * @returns {Record<string, string | number>}
 */
function cells(file, row) {
  const draw = (/** @type {number} */ purpose) => chance(file, row, purpose);
  const town = ["Malmö", "St. Ives on the North Cornish Coast", "", "Évry", "A10", "A9"][row % (4 + 2 * (file % 2))];
  // None, a shift, a slope, one group's, or one that comes late.
  const fault = [0, 0.7, 2 * draw(1) - 1, 1.5 * Number(town === "Évry"), Number(row > 2000)][file % 5];
  const [z, mean, sd] = [6 * draw(1) - 3, 50 + 40 * draw(1) + (file % 7 ? 0 : row / 20), 2 + draw(2)];
  const [p, truth] = [z, z - fault].map((own) => 1 / (1 + Math.exp(-own)));
  const [y, label] = [Number(draw(3) < truth), Number(p > 0.5)];
  const classes = [p, (1 - p) * draw(2), (1 - p) * (1 - draw(2))];
  const [own, top] = [y ? 0 : 1 + Number(draw(4) > draw(2)), classes.indexOf(Math.max(...classes))];
  const size = mean + sd * (3.5 * (draw(3) - 0.5) * (1 + (file % 3) / 3) + fault);
  const named = ["cat", "dog", "emu"];
  return {
    ...{ y, label, p, q: 1 - p, z, rare: p / 9 },
    ...{ word: y ? "Yes" : "No", says: label ? "Yes" : "No" },
    ...{ percent: `${(100 * p).toFixed(1)}%`, class: own, animal: named[own], top: named[top] },
    ...Object.fromEntries(named.flatMap((name, at) => [[name, classes[at]], [`${name}_z`, Math.log(classes[at]) + 1]])),
    ...{ size, mean, sd, error: size - mean, low: mean - 1.6 * sd, high: mean + 1.6 * sd },
    ...{ row, town, id: `C-${row}`, user: row >> 2, age: Math.floor(18 + 60 * draw(5)), sex: "FM"[row % 2] },
    ...{ team: `Team ${"ABCDEF"[Math.floor(6 * draw(8))]}${Math.floor(7 * draw(9))}`, year: 2020 + (row >> 9) },
    income: row % 9 ? Math.floor(9e4 * draw(6)) : "NA",
    date: new Date(Date.UTC(2024, 0, 1, file % 2 ? row : 24 * row)).toISOString().slice(0, file % 2 ? 19 : 10),
    split: draw(7) < 0.5 ? "val" : "test",
  };
}

/** @param {number} file */
function simulated(file) {
  /** @type {<T>(purpose: number, options: T[]) => T} */
  const pick = (purpose, options) => options[Math.floor(options.length * chance(file, purpose))];
  const extras = EXTRAS.filter((_, at) => chance(file, at, 0) < 0.22);
  const columns = [...extras, ...LAYOUTS[file % LAYOUTS.length].split(" ")].map((column) => column.split("="));
  const [separator, end, quote] = [pick(1, [",", ",", ";", "\t"]), pick(2, ["\n", "\r\n"]), pick(3, ["", "", '"'])];
  const rows = file < LARGE_FILES ? LARGE_ROWS : pick(4, [15, 200, 200, 1200, 1200, 3000, 5000]);
  const [digits, gap] = [pick(5, [3, 6, 17]), pick(6, [0, 0, 150])];
  const written = (/** @type {string | number} */ value) =>
    typeof value === "string" ? quote + value + quote : Number(value.toPrecision(Number.isInteger(value) ? 17 : digits));
  const line = (/** @type {unknown} */ _, /** @type {number} */ row) => {
    const own = cells(file, row);
    return columns.map(([, what], at) => (row % gap === at ? "" : written(own[what]))).join(separator);
  };
  return Buffer.from([columns.map(([name]) => written(name)).join(separator), ...Array.from({ length: rows }, line), ""].join(end));
}

export function ordinaryFiles() {
  const name = (/** @type {number} */ file) => ["data.csv", `test_predictions_${file}.csv`, "Model Output.txt"][file % 3];
  const files = [
    ...SAMPLES.map((name) => ({ name, bytes: readFileSync(new URL(`../../public/samples/${name}`, import.meta.url)) })),
    ...Array.from({ length: FILES }, (_, file) => ({ name: name(file), bytes: simulated(file) })),
  ];
  // The first sample, the large files, and those with one probability and no times.
  const isPlain = (/** @type {Buffer} */ bytes) => /^(?!.*(date|time|year)).*(y_prob|score)/i.test(bytes.toString().split("\n")[0]);
  return files.map((own, at) => ({ ...own, isPlain: at === 0 || own.bytes.length > 1 << 20 || isPlain(own.bytes) }));
}
