// A bar chart as SVG. Each label stands above its bar, so that any width will do.

function element(tag, attributes, ...children) {
  const [, svg, name] = tag.match(/(svg:)?(.*)/);
  const made = svg
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function barChart({ bars, axis }, title, width, footnote = "") {
  const parts = [];
  const draw = (tag, ...rest) => parts.push(element(`svg:${tag}`, ...rest));
  let y = 0;
  function paragraph(text, size, style) {
    const line = new RegExp(`\\S.{0,${Math.floor(width / (0.56 * size))}}(?=\\s|$)|\\S+`, "g");
    for (const words of typeset(text).match(line) ?? [])
      draw("text", { x: 0, y: (y += 1.35 * size), "font-size": size, ...style }, words);
  }

  // A round end for the axis, so that the bars are seen to move.
  const longest = Math.max(...bars.map((bar) => bar.high ?? bar.value)) || 1;
  const decade = 10 ** Math.floor(Math.log10(longest));
  const end = [2, 5, 10].map((digit) => digit * decade).find((round) => round >= longest);
  const x = (value) => (Math.max(0, value) / end) * width;

  paragraph(title, 15, { "font-weight": "bold" });
  y += 4;
  for (const { label, colour, value, low, high } of bars) {
    paragraph(`${label}: ${number(value)}`, 13);
    const outline = { stroke: "currentColor", "stroke-opacity": 0.4 };
    draw("rect", { y: y + 4, width: x(value), height: 13, fill: colour, ...outline });
    const whisker = `M${x(low)} ${y + 7}v7m0 -3.5H${x(high)}m0 -3.5v7`;
    if (high != null) draw("path", { d: whisker, stroke: "currentColor", fill: "none" });
    y += 17;
  }
  y += 10;
  draw("path", { d: `M0 ${y + 4}v-4H${width / 2}v4v-4H${width}v4`, stroke: "currentColor", fill: "none" });
  y += 18;
  ["start", "middle", "end"].forEach((anchor, half) =>
    draw("text", { x: (half * width) / 2, y, "text-anchor": anchor }, typeset(number((half * end) / 2))),
  );
  paragraph(axis, 13, { x: width / 2, "text-anchor": "middle" });
  y += 8;
  paragraph(footnote, 11);
  const reading = bars.map((bar) => `${bar.label}: ${number(bar.value)}`).join("; ");
  const frame = { width: width + 8, height: y + 6, viewBox: `-4 0 ${width + 8} ${y + 6}` };
  const font = { fill: "currentColor", "font-family": "Helvetica, Arial, sans-serif", "font-size": 12 };
  const description = { role: "img", "aria-label": `${title}. In ${axis}: ${reading}` };
  return element("svg:svg", { ...frame, ...font, ...description }, ...parts);
}

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function downloadChart(svg, name, kind) {
  svg.setAttribute("style", "color:#222;background:#fff");
  const blob = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  if (kind === "svg") return download(`${name}.svg`, blob);
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(await blob.text())}` });
  await image.decode();
  const canvas = element("canvas", { width: 3 * image.width, height: 3 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => download(`${name}.png`, png));
}
