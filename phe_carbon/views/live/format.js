// Numbers as Python prints and reads them.

const formats = new Map();

// From the exact digits, and half to even, as Python rounds.
function rounded(value, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key))
    formats.set(key, new Intl.NumberFormat("en-US", { roundingMode: "halfEven", ...options }));
  return formats.get(key).format(value.toPrecision(100));
}

// Python's format(value, spec), for specs such as "g", ".3g", ",.0f" and ".1%".
function format(value, spec) {
  const [, comma, digits = 6, kind] = spec.match(/(,?)(?:\.(\d+))?(.)/);
  const useGrouping = Boolean(comma);
  if (kind === "%") return format(100 * value, spec.replace("%", "f")) + "%";
  if (kind === "f")
    return rounded(value, { useGrouping, minimumFractionDigits: digits, maximumFractionDigits: digits });
  const short = { useGrouping, maximumSignificantDigits: Math.max(1, digits) };
  const [leading, power = 0] = rounded(value, { ...short, notation: "scientific" }).split("E");
  if (-4 <= power && power < short.maximumSignificantDigits) return rounded(value, short);
  return `${leading}e${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
}

// The twin of `number` in tables.py.
function number(value, digits = 3) {
  const whole = 10 ** (digits - 1) <= Math.abs(value) && Math.abs(value) < 1e12;
  return format(value, whole ? ",.0f" : `.${digits}g`);
}

// The twin of `typeset` in tables.py: 7.93e-05 is 7.93×10⁻⁵.
function typeset(text) {
  const raised = (power) => power.replace(/./g, (sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻");
  return text.replace(/(?<![\w.])(\d(?:\.\d+)?)e([-+]\d\d)\b/g, (_, leading, power) => `${leading}×10${raised(String(Number(power)))}`);
}

function refuse(reason) {
  throw new RangeError(reason);
}

// `control` has the limits, the unit and the wording of a `NumberRule` in parameters.py.
function readNumber(typed, control) {
  const letters = (text) => text.toLowerCase().replace(/[^a-z\d.]/g, "");
  const named = control.named.find(([, ...names]) => names.map(letters).includes(letters(typed)));
  if (named) return named[0];
  let text = typed.trim().toLowerCase().replace(new RegExp(`\\s*${control.unit}$`, "i"), "");
  if (new RegExp(`^${control.grouped}$`).test(text)) text = text.replace(/[,\s]/g, "");
  const value = /^[\d.e+-]+$/.test(text) ? Number(text) : NaN;
  return control.low <= value && value <= control.high ? value : refuse(`give ${control.wanted}`);
}
