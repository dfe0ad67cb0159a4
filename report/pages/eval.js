// The page of allot eval. Its data is the document of --json, with the text report's sentences and thumbnails added.

const report = pageData();
/** @type {any[]} */
const results = report.results;
/** @type {string[]} */
const metrics = report.metrics;

const percent = (/** @type {number} */ score, digits = 2) => `${(100 * score).toFixed(digits)}%`;

function summary() {
  const titles = ["Size", "CPU, measured", "NPU, simulated", "Fallbacks", ...report.titles, "Drop"];
  const rows = results.map((row, index) => {
    const cells = [
      formatBytes(row.bytes),
      formatDuration(row.cpu_us),
      row.simulated_npu_us === null ? "–" : formatDuration(row.simulated_npu_us),
      row.fallbacks,
      ...metrics.map((key) => percent(row[key])),
      index > 0 && row.drop_points.toFixed(2),
    ];
    const name = html("td", { title: row.preprocessing }, html("b", {}, index + 1), " ", row.model);
    return html("tr", {}, name, cells.map((cell) => html("td", { class: "number" }, cell)));
  });
  const head = html("tr", {}, html("th", {}, "Model"), titles.map((title) => html("th", { class: "number" }, title)));
  const [kind, verdict] = report.gate?.passed ? ["good", "Passed"] : ["bad", "Failed"];
  const badge = report.gate && html("span", { class: `badge ${kind}` }, verdict);
  return html(
    "section",
    { class: "card" },
    html("p", { class: "headline" }, badge, report.headline),
    html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), html("tbody", {}, rows))),
    html("p", { class: "muted" }, report.times_note),
  );
}

/**
 * Round values that span the two.
 * @param {number} low
 * @param {number} high
 */
function ticks(low, high) {
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const step = power * ([1, 2, 5].find((factor) => (high - low) / (factor * power) <= 5) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/**
 * The first metric against one of the times. Points that fall together share one label.
 * @param {string} title
 * @param {string} key
 * @param {string} device
 */
function plot(title, key, device) {
  const [width, height, left, right, top, bottom] = [560, 280, 60, 36, 20, 28];
  const scores = results.map((row) => row[metrics[0]]);
  const limit = report.gate && scores[0] - report.gate.max_drop_points / 100;
  const shown = report.gate ? [...scores, limit] : scores;
  const xs = ticks(0, Math.max(1, ...results.map((row) => row[key] ?? 0)));
  const ys = ticks(Math.min(...shown) - 0.002, Math.max(...shown) + 0.002);
  const x = (/** @type {number} */ us) => left + ((width - left - right) * us) / xs[xs.length - 1];
  const y = (/** @type {number} */ score) =>
    height - bottom - ((height - top - bottom) * (score - ys[0])) / (ys[ys.length - 1] - ys[0]);
  const across = (/** @type {string} */ kind, /** @type {number} */ score) =>
    svg("line", { class: kind, x1: left, x2: width - right, y1: y(score), y2: y(score) });

  /** @type {{x: number, y: number, numbers: number[]}[]} */
  const marks = [];
  const points = results.flatMap((row, index) => {
    if (row[key] === null) return [];
    const at = { x: x(row[key]), y: y(scores[index]) };
    const near = marks.find((mark) => Math.hypot(mark.x - at.x, mark.y - at.y) < 14);
    if (near) near.numbers.push(index + 1);
    else marks.push({ ...at, numbers: [index + 1] });
    const tip = `${row.model}: ${percent(scores[index])}, ${formatDuration(row[key])}`;
    return [svg("circle", { class: device, cx: at.x, cy: at.y, r: 6 }, svg("title", {}, tip))];
  });
  const heading = `${report.titles[0]} against ${title}`;
  const drawing = svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": heading },
    ys.map((score) => across("grid", score)),
    ys.map((score) => svg("text", { x: left - 10, y: y(score) + 4, "text-anchor": "end" }, percent(score, 1))),
    xs.map((us) => svg("text", { x: x(us), y: height - 6, "text-anchor": "middle" }, us ? formatDuration(us) : "0")),
    report.gate && across("limit", limit),
    points,
    marks.map((mark) => svg("text", { class: "mark", x: mark.x + 8, y: mark.y - 8 }, mark.numbers.join(", "))),
  );
  return html("section", { class: "card" }, html("h2", {}, heading), drawing);
}

/**
 * The page may load no pictures, not even from its own data, but it may paint them.
 * @param {number[]} jpeg
 */
function thumbnail(jpeg) {
  const canvas = html("canvas", { width: 160, height: 160 });
  createImageBitmap(new Blob([new Uint8Array(jpeg)])).then((picture) => {
    configure(canvas, { width: picture.width, height: picture.height });
    canvas.getContext("2d")?.drawImage(picture, 0, 0);
  });
  return canvas;
}

/** @param {{sample: string, truth: string | null, answers: string[], jpeg: number[]}} found */
function disagreement({ sample, truth, answers, jpeg }) {
  const caption = html(
    "figcaption",
    {},
    html("p", {}, html("code", {}, sample)),
    truth && html("p", { class: "muted" }, `True: ${truth}`),
    answers.map((answer, index) => html("p", {}, html("b", {}, index + 1), " ", answer)),
  );
  return html("figure", {}, jpeg.length > 0 && thumbnail(jpeg), caption);
}

/**
 * Nothing for no children.
 * @param {string} title
 * @param {string} kind
 * @param {Node[]} children
 */
function card(title, kind, children) {
  return (
    children.length > 0 &&
    html("section", { class: "card" }, html("h2", {}, title), html("div", { class: kind }, children))
  );
}

const paragraph = (/** @type {string} */ text) => html("p", {}, text);
document.body.append(
  html(
    "main",
    {},
    summary(),
    card("Warnings", "warnings", report.warnings.map(paragraph)),
    html(
      "div",
      { class: "plots" },
      plot("measured CPU time", "cpu_us", "cpu"),
      plot(`simulated time on ${results[0].chip}`, "simulated_npu_us", "npu"),
    ),
    card("Where the models differ most", "samples", report.disagreements.map(disagreement)),
    card("Left out", "unreadable", report.unreadable.map(paragraph)),
  ),
);
