// What a reader would see go wrong on a page: it scrolls sideways, or a chart's words are cut or overprinted.
() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page is too wide"] : [];
  const overlap = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  for (const chart of document.querySelectorAll(".chart")) {
    const frame = chart.getBoundingClientRect();
    const words = [...chart.querySelectorAll("text")]
      .filter((text) => text.textContent.trim())
      .map((text) => ({ text: text.textContent, box: text.getBoundingClientRect(), element: text }));
    if (!chart.ariaLabel) faults.push("a chart has no description");
    for (const [at, { text, box, element }] of words.entries()) {
      const outside = Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
      if (outside > 3) faults.push(`cut: ${text}`);
      // A slanted label's box is larger than its letters.
      if (/rotate\((?!-?9?0[,)])/.test(element.getAttribute("transform"))) continue;
      for (const other of words.slice(at + 1)) {
        if (overlap(box, other.box, "left", "right") > 2 && overlap(box, other.box, "top", "bottom") > 4) {
          faults.push(`overprinted: ${text} and ${other.text}`);
        }
      }
    }
  }
  return faults;
}
