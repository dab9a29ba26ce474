// The controls. As in controls.py, each shows a value, reports what is asked, and keeps no state.
// A control with `options` has an option's index as its value; any other has a number.

function textOf(control, value) {
  if (control.options) return control.options[value].text;
  const named = control.named.find(([known]) => known === value);
  return named ? named[1] : format(value, ",.15g") + control.suffix;
}

function valueOf(control, text) {
  if (!control.options) return readNumber(text, control);
  const index = control.options.findIndex((option) => option.text === text);
  return index >= 0 ? index : refuse("the menu has no such choice");
}

// A place sets the site's figures, and is shown only while they hold.
function shownValue(control, state) {
  const figures = Object.entries(control.options?.[state[control.name]].figures ?? {});
  return figures.every(([name, figure]) => state[name] === figure) ? state[control.name] : 0;
}

// `request` takes a function that gives the wanted value, or refuses.
function makeControl(control, request) {
  const { label, options, stops, name } = control;
  const field = options
    ? element("select", { name }, ...options.map((option) => new Option(option.text)))
    : element("input", { name, type: "text", autocomplete: "off", enterkeyhint: "done" });
  field.onchange = () => request(() => (options ? field.selectedIndex : valueOf(control, field.value)));
  const node = element("div", {}, element("label", {}, element("span", {}, label), field));
  const handle = stops && element("input", { type: "range", max: stops.length - 1, "aria-label": `${label}, slider` });
  if (handle) {
    handle.oninput = () => request(() => stops[handle.value]);
    node.append(handle);
  }
  node.show = (value, hidden) => {
    field.value = textOf(control, value);
    node.hidden = hidden;
    if (!handle) return;
    const distances = stops.map((stop) => Math.abs(stop - value));
    handle.value = distances.indexOf(Math.min(...distances));
    handle.setAttribute("aria-valuetext", field.value);
  };
  return node;
}
