// Draws a panel from one state, and keeps that state in the page's address.
// `panel` comes from live/embedding.py. `model` gives the answer for a state.

function tableOf({ headings, rows }) {
  const text = (cell) => {
    if (typeof cell === "number") return Number.isNaN(cell) ? "–" : typeset(number(cell));
    return cell === true ? "✓" : cell === "" ? "" : cell || "–";
  };
  const kinds = headings.map((_, at) => {
    if (rows.some((row) => typeof row[at] === "number")) return "phe-number";
    return rows.some((row) => row[at]?.length > 15) ? "phe-words" : "";
  });
  const line = (tag) => (cells) =>
    element("tr", {}, ...cells.map((cell, at) => element(tag, { class: kinds[at] }, text(cell))));
  return element("table", {}, element("thead", {}, line("th")(headings)), element("tbody", {}, ...rows.map(line("td"))));
}

// The twin of `Recipe.keep` in keeping.py.
function keep(panel, state, answer, used) {
  const chosen = { ...panel.fixed };
  for (const { name, options } of used) {
    if (options) Object.assign(chosen, options[state[name]].parameters);
    else if (name !== "watts") chosen[name] = state[name];
    else if (["watts", "model"].some((each) => state[each] !== panel.start[each])) chosen.power = state.watts;
  }
  const parameters = Object.entries({ ...chosen, ...answer.parameters });
  const python = (value) => ({ true: "True", false: "False" })[JSON.stringify(value)] ?? JSON.stringify(value);
  const shell = (text) => (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`);
  const settings = used.map((control) => `${control.label}: ${textOf(control, shownValue(control, state))}`);
  return [
    parameters.map(([name, value]) => `${name} = ${python(value)}`).join("\n"),
    [panel.command, ...parameters.map(([name, value]) => `-p ${name} ${shell(String(value))}`)].join(" "),
    `${answer.headline.replace(/\.$/, "")} (${[...settings, panel.credit].join("; ")}).`,
  ];
}

function startPanel(root, panel, model) {
  const original = root.cloneNode(true);
  const part = (name) => root.querySelector(`.phe-${name}`);
  let state = panel.start, answer, kept, addressTimer;

  function follow(before, control, value) {
    const after = { ...before, [control.name]: value, ...control.options?.[value].figures };
    return model.follow?.(before, after) ?? after;
  }

  function request(control, wanted) {
    try {
      const next = follow(state, control, wanted());
      [answer, state] = [model.answer(next), next];
      return "";
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return `${control.label} stays at ${textOf(control, shownValue(control, state))}: ${error.message}. `;
    }
  }

  // Only what a replay from the start, control by control, would not give anyway.
  function query() {
    const found = new URLSearchParams();
    let replay = panel.start;
    for (const control of panel.controls) {
      const value = state[control.name];
      if (value === replay[control.name]) continue;
      found.set(control.name, control.options ? textOf(control, value) : value);
      replay = follow(replay, control, value);
    }
    return found.toString();
  }

  function drawChart() {
    const width = Math.max(240, part("chart").clientWidth - 8);
    part("chart").replaceChildren(answer.bars.length ? barChart(answer, panel.title, width) : "");
  }

  function draw(refusal) {
    const used = panel.controls.filter((control) => !answer.unused.includes(control.name));
    panel.controls.forEach((control, at) => nodes[at].show(shownValue(control, state), !used.includes(control) || !panel.shown.includes(control.name)));
    const place = panel.controls.find((control) => control.name === "place")?.options[state.place];
    const gridNote = place?.figures?.grid_g_per_kwh === state.grid_g_per_kwh ? place?.note : "";
    part("refusal").textContent = refusal;
    part("headline").textContent = typeset(answer.headline);
    part("remarks").textContent = [typeset(answer.remarks), gridNote].join(" ").trim();
    part("table").replaceChildren(tableOf(answer));
    kept = keep(panel, state, answer, used);
    part("keep").querySelectorAll("pre").forEach((box, at) => (box.textContent = kept[at]));
    for (const kind of ["svg", "png"]) part(kind).disabled = !answer.bars.length;
    drawChart();
  }

  const nodes = panel.controls.map((control) =>
    makeControl(control, (wanted) => {
      draw(request(control, wanted));
      clearTimeout(addressTimer); // browsers limit how often an address may change
      if (panel.address) addressTimer = setTimeout(() => history.replaceState(null, "", `?${query()}#${root.id}`), 100);
    }),
  );
  part("static").replaceWith(root.querySelector("template").content);
  part("controls").append(...nodes);
  for (const kind of ["svg", "png"])
    part(kind).onclick = () => downloadChart(barChart(answer, panel.title, 760, kept[2]), root.id, kind);
  part("save").onclick = () => {
    original.dataset.query = query();
    const head = `<!doctype html><html lang="en"><meta charset="utf-8">
      <meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
      ${element("title", {}, panel.title).outerHTML}
      <body style="max-width:56rem;margin:auto;padding:1rem;font:16px/1.5 sans-serif">`;
    download(`${root.id}.html`, new Blob([head, original.outerHTML], { type: "text/html" }));
  };

  answer = model.answer(state);
  const asked = new URLSearchParams(location.href.includes("?") && panel.address ? location.search : root.dataset.query);
  const given = panel.controls.filter((control) => asked.has(control.name));
  draw(given.map((control) => request(control, () => valueOf(control, asked.get(control.name)))).join(""));
  new ResizeObserver(() => requestAnimationFrame(drawChart)).observe(part("controls"));
}

// `cases` is nested by the controls in `by`, each in the order of its options.
function lookUp({ cases, by }, state) {
  return by.reduce((within, name) => within[state[name]], cases);
}

// A model whose cases are functions that Python printed.
function printedModel(data) {
  return { answer: (state) => lookUp(data, state)(state) };
}
