// The colour theme, the menu, and tables that are wider than the page.
const PRINT_WIDTH = 680;
const LONG_CELL = 36; // letters

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const themeButton = document.querySelector(".theme");

function showTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  themeButton.setAttribute("aria-pressed", dark);
}

// A browser may deny a page its storage. The choice then lasts for this page only.
function remembered(use) {
  try { return use(localStorage); } catch { return null; }
}

showTheme(JSON.parse(remembered((store) => store.getItem("phe-dark"))) ?? systemIsDark.matches);
systemIsDark.onchange = () => showTheme(systemIsDark.matches);
themeButton.hidden = false;
themeButton.onclick = () => {
  const dark = !document.documentElement.classList.contains("dark");
  showTheme(dark);
  remembered((store) => store.setItem("phe-dark", dark));
};

const menu = document.querySelector(".menu");
addEventListener("click", (event) => { menu.open &&= menu.contains(event.target); });
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && menu.open) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

const boxes = [...document.querySelectorAll(".scrolls")];
for (const box of boxes) {
  const headings = [...box.querySelectorAll("thead th")].map((heading) => heading.textContent);
  for (const cell of box.querySelectorAll("td")) {
    const letters = cell.textContent.length;
    cell.dataset.heading = headings[cell.cellIndex] ?? "";
    if (letters > LONG_CELL) cell.className = "long";
    else if (letters < 13 || !/[a-z]/i.test(cell.textContent)) cell.className = "short";
  }
}

function fitTables(printing) {
  for (const box of boxes) {
    const isTall = box.querySelector("tbody tr:nth-child(40)") && !box.querySelector(".long");
    box.className = isTall ? "scrolls tall" : "scrolls";
    box.style.cssText = printing ? `width: ${PRINT_WIDTH}px` : "";
    const share = box.clientWidth / box.scrollWidth;
    box.style.cssText = "";
    if (share > 0.998) continue;
    if (printing && share > 0.7) box.style.zoom = share;
    else box.classList.add(printing || box.querySelector(".long") ? "stacked" : "overflows");
  }
  // What scrolls must be in reach of the keyboard.
  for (const box of document.querySelectorAll(".scrolls, .formula, pre")) {
    if (box.scrollWidth > box.clientWidth || box.matches(".tall")) box.tabIndex = 0;
  }
}

let fittedWidth = innerWidth;
fitTables(false);
addEventListener("resize", () => {
  // A phone also resizes when its address bar hides.
  if (innerWidth !== fittedWidth && !matchMedia("print").matches) fitTables(false);
  fittedWidth = innerWidth;
});
addEventListener("beforeprint", () => fitTables(true));
addEventListener("afterprint", () => fitTables(false));
