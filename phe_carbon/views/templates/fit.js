// Lays a plotly figure out again for a given width. plotly itself wraps no text and moves no panel.
const ONE_COLUMN_BELOW = 620;
const LINE = 15; // pixels of a line of text
const FONT = "Helvetica, Arial, sans-serif";
const CLEAR = "rgba(0,0,0,0)";
const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(String(text).replace(/<[^>]*>/g, "")).width;
}

function wrap(text, pixels, size) {
  const lines = [];
  for (const word of String(text).replaceAll("<br>", " ").split(/(?<=[ –:-])/)) {
    const longer = (lines.at(-1) ?? "") + word;
    if (lines.length && textWidth(longer.trim(), size) <= pixels) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line) => line.trim());
}

const widest = (texts, size) => Math.max(0, ...texts.map((text) => textWidth(text, size)));
const distinct = (values) => [...new Set(values)];
const axisName = (id) => `${id[0]}axis${id.slice(1)}`;

// Wraps the legend's entries, and gives its height.
function fitLegend({ data, layout }, width) {
  const size = layout.font.size;
  const listed = data.filter((trace) => trace.name && trace.showlegend !== false);
  if (!(layout.showlegend ?? data.length > 1) || !listed.length) return 0;
  const title = layout.legend?.title?.text;
  // Only grouped entries run on like words; others stand in columns as wide as the widest.
  const flowing = { traceorder: "grouped", tracegroupgap: 0, maxheight: 2000 };
  layout.legend = { ...layout.legend, ...flowing, xref: "container", x: 0, font: { size } };
  if (title) layout.legend.title.side = "top";
  let [height, used] = [title ? 32 : 12, Infinity];
  for (const trace of listed) {
    const lines = wrap(trace.name, width - 60, size);
    const entry = widest(lines, size) + 45;
    trace.name = lines.join("<br>");
    trace.legendgroup ??= trace.name;
    if (used + entry > width - 10) [height, used] = [height + 20 + LINE * (lines.length - 1), 0];
    used += entry;
  }
  return height;
}

// Wraps the labels of rows. Gives their width, and the height that they need.
function fitRowLabels(axis, traces, pixels, size) {
  const named = axis.categoryarray ?? traces.flatMap((trace) => (Array.isArray(trace.y) ? trace.y : []));
  if (!axis.ticktext && typeof named[0] === "string") axis.tickvals = axis.ticktext = distinct(named);
  if (axis.visible === false) return [0, 0];
  if (!axis.ticktext || axis.type === "log") return [42, 0];
  const labels = axis.ticktext.map((text) => wrap(text, pixels, size));
  axis.ticktext = labels.map((lines) => lines.map((line) => `${line}\u00a0`).join("<br>"));
  const neighbours = labels.map((lines, at) => (lines.length + (labels[at + 1]?.length ?? 1)) / 2);
  return [widest(labels.flat(), size) + 10, labels.length * (Math.max(...neighbours) * 1.3 * size + 3)];
}

// Drops labels of a log axis until they no longer touch.
function thinLogTicks(axis, traces, pixels, size) {
  const logs = axis.range ?? traces.flatMap((trace) => trace.x).filter((x) => x > 0).map(Math.log10);
  if (axis.type !== "log" || !logs.length) return;
  const pixelsPerDecade = (0.85 * pixels) / (Math.max(...logs) - Math.min(...logs) || 1);
  if (!axis.ticktext) {
    axis.dtick = Math.max(axis.dtick ?? 1, Math.ceil(42 / pixelsPerDecade));
    return;
  }
  let edge = -Infinity;
  axis.ticktext = axis.ticktext.map((text, at) => {
    const middle = Math.log10(axis.tickvals[at]) * pixelsPerDecade;
    const half = textWidth(text, size) / 2 + 3;
    if (middle - half < edge) return "";
    edge = middle + half;
    return text;
  });
}

function panelsOf({ data, layout }) {
  const drawn = data.filter((trace) => trace.x?.[0] !== null); // the others only fill the legend
  const titles = (layout.annotations ?? []).filter((note) => note.yref === "paper" && note.yanchor === "bottom");
  const ids = distinct(drawn.map((trace) => trace.xaxis ?? "x"));
  return ids.map((id, at) => {
    const traces = drawn.filter((trace) => (trace.xaxis ?? "x") === id);
    const [x, y] = [id, traces[0].yaxis ?? "y"].map((each) => (layout[axisName(each)] ??= {}));
    return { traces, x, y, title: titles.length >= ids.length ? titles[at] : null };
  });
}

// Sets the panels in rows, and gives the height of them all.
function fitPanels(figure, width, plannedHeight) {
  const { layout } = figure;
  const size = layout.font.size;
  const panels = panelsOf(figure);
  const plannedColumns = distinct(panels.map((panel) => panel.x.domain?.[0])).length;
  const columns = width < ONE_COLUMN_BELOW ? 1 : plannedColumns;
  let [labelWidth, panelHeight] = [0, 0];
  for (const { traces, y } of panels) {
    const manyRows = y.ticktext?.length > 30; // wrapping them would double a tall chart
    const labelShare = (manyRows ? 0.5 : 0.36) / columns ** 0.7;
    const [pixels, needed] = fitRowLabels(y, traces, labelShare * width, y.tickfont?.size ?? size);
    const [low, high] = y.domain ?? [0, 1];
    const planned = (high - low) * plannedHeight;
    labelWidth = Math.max(labelWidth, pixels + (y.title?.text ? 2 * LINE : 0));
    panelHeight = Math.max(panelHeight, needed || Math.min(planned, 0.8 * width), needed && planned);
    if (y.scaleanchor) panelHeight = Math.min(planned, 0.48 * width); // a map
  }
  const labelsOutside = figure.data.some((trace) => trace.textposition === "outside");
  Object.assign(layout.margin, { l: labelWidth, r: labelsOutside ? 55 : 16 });
  const plotWidth = width - layout.margin.l - layout.margin.r;

  let [above, below] = [0, 0];
  for (const { traces, x, y, title } of panels) {
    if (columns < plannedColumns) {
      x.domain = [0, 1];
      y.showticklabels = true;
    }
    const [left, right] = x.domain ?? [0, 1];
    const pixels = (right - left) * plotWidth;
    // Centred words may reach into the margins on both sides.
    const room = pixels + (columns > 1 ? 0 : 2 * layout.margin.r - 8);
    const wrapped = (words, limit, letters = size) => {
      const lines = words?.text ? wrap(words.text, limit, letters) : [];
      if (lines.length) Object.assign(words, { text: lines.join("<br>"), font: { size: letters } });
      return lines.length;
    };
    thinLogTicks(x, traces, pixels, size);
    if (x.type !== "category") x.tickangle = 0;
    wrapped(y.title, panelHeight);
    above = Math.max(above, 18 * wrapped(title, room, size + 1) + 8);
    below = Math.max(below, (LINE + 1) * wrapped(x.title, room) + (x.visible === false ? 0 : 38));
    if (title) title.x = (left + right) / 2;
  }

  const rows = Math.ceil(panels.length / columns);
  const step = panelHeight + above + below;
  const plotHeight = rows * step - above - below;
  panels.forEach(({ y, title }, at) => {
    const top = 1 - (Math.floor(at / columns) * step) / plotHeight;
    y.domain = [Math.max(0, top - panelHeight / plotHeight), top];
    if (title) title.y = top;
  });
  Object.assign(layout.margin, { t: above, b: below });
  return rows * step;
}

// A figure cut down to one panel: the first that the words name, or else the first of all.
function onePanel({ data, layout }, words) {
  const figure = structuredClone({ data, layout });
  const panels = panelsOf(figure);
  if (panels.length < 2) return figure;
  const isNamed = ({ title }) => title && words.toLowerCase().includes(title.text.split(" ")[0].toLowerCase());
  const { traces, x, y, title } = panels.find(isNamed) ?? panels[0];
  const listed = new Set();
  figure.data = figure.data.filter((trace) => traces.includes(trace) || (trace.x?.[0] === null && traces.some(({ name }) => name === trace.name)));
  for (const trace of figure.data.toReversed()) {
    Object.assign(trace, { xaxis: "x", yaxis: "y", showlegend: Boolean(trace.name) && !listed.has(trace.name) });
    listed.add(trace.name);
  }
  for (const name in figure.layout) if (/^[xy]axis/.test(name)) delete figure.layout[name];
  const xTitle = panels.map((panel) => panel.x.title).find((each) => each?.text);
  Object.assign(figure.layout, {
    xaxis: { ...x, anchor: "y", domain: [0, 1], matches: null, title: xTitle },
    yaxis: { ...y, anchor: "x", matches: null, showticklabels: true },
    annotations: title ? [{ ...title, text: `${title.text} (1 of ${panels.length} panels)` }] : [],
    shapes: figure.layout.shapes?.filter((shape) => shape.xref === "x"),
  });
  return figure;
}

function fitRadar({ data, layout }, width) {
  const size = layout.font.size;
  const spokes = distinct(data.flatMap((trace) => trace.theta));
  const labels = spokes.map((text) => wrap(text, 0.16 * width, size));
  const side = widest(labels.flat(), size) + 12;
  const ticktext = labels.map((lines) => lines.join("<br>"));
  Object.assign((layout.polar.angularaxis ??= {}), { tickmode: "array", tickvals: spokes, ticktext });
  layout.polar.bgcolor = CLEAR;
  layout.margin = { l: side, r: side, t: 45, b: 45 };
  return Math.min(400, width - 2 * side) + 90;
}

// On a phone, the colour scale goes under the chart. Gives its height.
function fitColourScale({ data }, width) {
  const cells = data.find((trace) => trace.type === "heatmap");
  if (!cells || width >= ONE_COLUMN_BELOW) return 0;
  cells.colorbar = { ...cells.colorbar, orientation: "h", thickness: 10, yref: "container", y: 0, yanchor: "bottom" };
  return 45;
}

// The page has the title, so the figure loses it. Nothing zooms: a swipe must scroll the page.
function fitted({ data, layout }, width) {
  const figure = structuredClone({ data, layout });
  ({ layout } = figure);
  const plannedHeight = layout.height - (layout.meta?.title_pixels ?? 0) - 140;
  const size = Math.min(layout.font?.size ?? 13, width < ONE_COLUMN_BELOW ? 11 : 13);
  Object.assign(layout, { title: { text: "" }, font: { size }, margin: {}, dragmode: false, width });
  layout.paper_bgcolor = layout.plot_bgcolor = CLEAR;
  const height = layout.polar ? fitRadar(figure, width) : fitPanels(figure, width, plannedHeight);
  const keyHeight = fitLegend(figure, width) + fitColourScale(figure, width);
  layout.margin.b += keyHeight;
  layout.height = Math.round(height + keyHeight);
  for (const name in layout) if (/^[xy]axis/.test(name)) layout[name].fixedrange = true;
  return figure;
}
