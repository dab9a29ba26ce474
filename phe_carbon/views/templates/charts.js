// Draws each chart as it comes into view, again when its width changes, and for print and download.
const EXPORT_WIDTH = 900;
const PRINT_WIDTH = 680;
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false };

const plotly = new Promise((resolve) => {
  if (window.Plotly) resolve();
  addEventListener("plotly-ready", resolve);
});

class Chart {
  constructor(element) {
    this.element = element;
    this.figure = JSON.parse(element.nextElementSibling.textContent);
    if (element.dataset.about) this.figure = onePanel(this.figure, element.dataset.about);
    element.classList.toggle("shaded", this.figure.data.some((trace) => trace.z || trace.fill));
    this.fit(element.clientWidth);
    for (const button of element.parentElement.querySelectorAll("[data-format]")) {
      button.onclick = () => this.download(button.dataset.format);
    }
  }

  // Its room is taken at once, so that the text does not jump when it is drawn.
  fit(width) {
    this.width = width;
    this.waiting = fitted(this.figure, width);
    this.element.style.height = `${this.waiting.layout.height}px`;
  }

  draw() {
    if (!this.waiting || !window.Plotly) return;
    Plotly.newPlot(this.element, this.waiting.data, this.waiting.layout, CONFIG);
    this.waiting = null;
  }

  async download(format) {
    await plotly;
    const { data, printed: layout, name: filename } = structuredClone(this.figure);
    const size = { width: EXPORT_WIDTH, height: layout.height, scale: format === "png" ? 3 : 1 };
    await Plotly.downloadImage({ data, layout }, { format, filename, ...size });
  }
}

const charts = [...document.querySelectorAll(".chart")].map((element) => new Chart(element));
const distanceFromView = (chart) => Math.abs(chart.element.getBoundingClientRect().top - innerHeight / 3);

// One chart at a time and the nearest first, so that the page answers meanwhile.
let timer;
function drawNext() {
  clearTimeout(timer);
  const waiting = charts.filter((chart) => chart.waiting);
  if (!waiting.length || !window.Plotly) return;
  waiting.sort((a, b) => distanceFromView(a) - distanceFromView(b))[0].draw();
  timer = setTimeout(drawNext, 20);
}

function refit() {
  if (matchMedia("print").matches) return;
  for (const chart of charts) {
    if (chart.element.clientWidth !== chart.width) chart.fit(chart.element.clientWidth);
  }
  clearTimeout(timer);
  timer = setTimeout(drawNext, 100);
}

plotly.then(drawNext);
new ResizeObserver(refit).observe(document.querySelector("main"));
addEventListener("afterprint", refit);
addEventListener("beforeprint", () => {
  for (const chart of charts) {
    chart.fit(chart.element.matches(".thumbnail") ? PRINT_WIDTH / 2.2 : PRINT_WIDTH);
    chart.draw();
  }
});
