// Drawing Vega-Lite specifications. A row with a `link` can be clicked, and one with a `tip` explains itself.
"use strict";

const INK = "#0072b2";
const PADDING = 4;
const isNarrow = () => innerWidth < 700;

/** `spec.room` is the height to keep for the chart until it is drawn. */
function figure(spec, caption, ...apparatus) {
  const save = h("button", { type: "button", hidden: true }, "Save as SVG");
  const canvas = h("div.chart.scrolls", { ariaBusy: "true", draw: () => draw(canvas, spec, save) });
  canvas.style.minHeight = `${spec.room ?? 100}px`;
  return h("figure", canvas, h("figcaption", caption, " ", save), apparatus);
}

/** A page's text shows first, and its charts follow one at a time, for as long as the reader stays. */
async function drawCharts(page) {
  for (const canvas of page.querySelectorAll(".chart")) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    if (!canvas.isConnected) return;
    await canvas.draw().catch((error) => canvas.replaceChildren(note("This chart can’t be drawn. ", error.message)));
    canvas.ariaBusy = "false";
  }
}

async function draw(canvas, spec, save) {
  await load("vega", study.charts);
  const { room, ...own } = spec.width === "container" ? { ...spec, width: canvas.clientWidth - 2 * PADDING } : spec;
  const config = chartStyle(spec.config ?? {}, canvas.clientWidth);
  // With `ast`, Vega interprets its expressions, since the page's policy forbids compiling them.
  const options = { ast: true, actions: false, defaultStyle: false, tooltip: false, renderer: "svg" };
  const { view, finalize } = await vegaEmbed(
    canvas,
    { ...own, config, background: "transparent", padding: PADDING },
    options,
  );
  view.addEventListener("click", (_, item) => item?.datum?.link && (location.hash = item.datum.link));
  addEventListener("hashchange", finalize, { once: true });
  Object.assign(save, { hidden: false, onclick: async () => download(await view.toSVG()) });
}

/** The page's type and sizes, over a chart's own style. */
function chartStyle(own, width) {
  const text = {
    labelFontSize: 13,
    titleFontSize: 13,
    titleFontWeight: "normal",
    labelColor: "#444",
    titleColor: "#444",
  };
  return {
    ...own,
    font: getComputedStyle(document.body).fontFamily,
    view: { ...own.view, stroke: null, step: 24, continuousWidth: Math.max(130, 0.75 * width - 150) },
    header: { ...own.header, labelFontSize: 13, labelFontWeight: "normal" },
    axis: { ...own.axis, ...text, gridColor: "#e9e5dc", domainColor: "#b5afa3", tickColor: "#b5afa3" },
    legend: { ...own.legend, ...text },
  };
}

function download(svg) {
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  h("a", { href, download: "chart.svg" }).click();
  URL.revokeObjectURL(href);
}

/** One of the charts that `tellshow export` also draws, with its subtitle as a caption. */
function studyChart(data, name, subject = null) {
  const chart = data.charts.find((each) => each.name === name && each.subject === subject);
  if (!chart) return null;
  const { title, ...spec } = chart.spec;
  if (spec.columns) spec.columns = isNarrow() ? 1 : Math.min(spec.columns, 3);
  return figure(spec, title.subtitle.replace(/\.?$/, "."));
}

const CLICKABLE = { cursor: "pointer", color: INK };
const TIP = { tooltip: { field: "tip" }, description: { field: "tip" } };

/** Shares with their intervals, as a line over numbers, or else as a list of groups. */
function sharesChart(values, along) {
  const [place, measure] = along ? ["x", "y"] : ["y", "x"];
  const axis = { format: ".1~%", tickCount: 4 };
  const share = (field) => ({ field, type: "quantitative", title: "Mean share of a book", axis });
  const groups = {
    field: "value",
    type: "nominal",
    sort: null,
    title: null,
    axis: { labelLimit: innerWidth / 3, ticks: false, labelPadding: 8 },
  };
  const height = along ? 230 : 24 * values.length + 50;
  const layer = [
    values.some((row) => row.low != null) && {
      mark: { type: "rule", color: INK, opacity: 0.3, strokeWidth: 5 },
      encoding: { [measure]: share("low"), [`${measure}2`]: { field: "high" } },
    },
    along && { mark: { type: "line", color: INK, strokeWidth: 1.5 }, encoding: { y: share("weight") } },
    { mark: { type: "circle", size: 80, opacity: 1, ...CLICKABLE }, encoding: { [measure]: share("weight"), ...TIP } },
  ];
  const encoding = { [place]: along ? { field: "at", type: "quantitative", ...along } : groups };
  return {
    data: { values },
    width: "container",
    height,
    room: height + 8,
    autosize: "fit",
    encoding,
    layer: layer.filter(Boolean),
  };
}

/** The same numbers as a table, whose links do by keyboard what a click on the chart does. */
const asTable = (rows, columns) => {
  const details = h("details", h("summary", "The figures, and their passages"));
  details.addEventListener("toggle", () => details.append(table(rows, columns)), { once: true });
  return details;
};
