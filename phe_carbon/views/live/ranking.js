// Sorts and counts, as `Advisor.advise` does. Every formula and sentence is in `data`, which
// live/ranking.py prints.

function rankingModel(data) {
  const unpack = (text) => new Float32Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  const named = (names, values) => Object.fromEntries(names.map((name, at) => [name, values[at]]));
  const listed = (rows) => rows.map((row) => row.scheme).join("; ");
  for (const scheme of Object.values(data.schemes)) scheme.scores = unpack(scheme.scores);
  for (const model of data.models) model.quantiles = model.quantiles.map(unpack);

  function percentile(sorted, share) {
    const place = share * (sorted.length - 1), below = Math.floor(place);
    return sorted[below] + (place - below) * (sorted[below + 1] - sorted[below]);
  }

  function priced(row, model, state) {
    const given = { ...state, ...row }, { scores, colour } = data.schemes[row.choice];
    const random = [scores, ...model.quantiles], draws = new Float64Array(scores.length);
    const inputs = Float64Array.from([...random.map(() => 0), ...model.given.map((name) => given[name])]);
    for (let at = 0; at < draws.length; at++) {
      for (let input = 0; input < random.length; input++) inputs[input] = random[input][at];
      draws[at] = model.draw(inputs);
    }
    const sorted = draws.slice().sort();
    const [low_g, high_g] = [0.025, 0.975].map((share) => percentile(sorted, share));
    return { ...row, ...model.price(given), colour, draws, low_g, high_g, chance_cheapest: 0, defeats: 0, decided_by: "" };
  }

  function compare(safe) {
    const [best] = safe, count = best.draws.length;
    for (let at = 0; at < count; at++) {
      let cheapest = best;
      for (const row of safe) {
        if (row.draws[at] < cheapest.draws[at]) cheapest = row;
        row.defeats += (best.draws[at] < row.draws[at]) + (best.draws[at] === row.draws[at]) / 2;
      }
      cheapest.chance_cheapest += 1 / count;
    }
    for (const row of safe.slice(1)) {
      const saving = (cause) => row.causes[cause] - best.causes[cause];
      row.decided_by = Object.keys(best.causes).reduce((a, b) => (saving(b) > saving(a) ? b : a));
      row.close = row.defeats / count < 0.975; // as `is_clearly_cheaper`
    }
    best.decided_by = safe[1]?.decided_by ?? "";
  }

  function answer(state) {
    const model = data.models[state.model], job = named(data.fields, lookUp(data.workloads, state));
    const rows = lookUp(data.options, state).map((row) => {
      const [choice, objection, caveat] = row.slice(0, 3).map((at) => data.texts[at]);
      return { choice, objection, caveat, scheme: data.names[choice], ...named(data.numbers, row.slice(3)) };
    });
    const safe = rows.filter((row) => !row.objection).map((row) => priced(row, model, state));
    safe.sort((a, b) => a.grams - b.grams);
    if (safe.length) compare(safe);
    const facts = {
      grams: 0, low_g: 0, high_g: 0, ...job, ...safe[0],
      best: listed(safe.slice(0, 1)),
      runner_up: listed(safe.slice(1, 2)),
      too_close: listed(safe.filter((row) => row.close)),
      untimed: listed(rows.filter((row) => row.objection.startsWith(data.notTimed))),
      caveat: safe.find((row) => row.caveat)?.caveat,
    };
    return {
      headline: data.headline(facts),
      remarks: safe.length ? data.remarks.map((remark) => remark(facts)).filter(Boolean).join(" ") : "",
      unused: model.unused,
      parameters: job,
      axis: data.axis,
      bars: safe.map((row) => ({ label: row.scheme, colour: row.colour, value: row.grams, low: row.low_g, high: row.high_g })),
      headings: Object.values(data.headings),
      rows: [...safe, ...rows.filter((row) => row.objection)].map((row) => Object.keys(data.headings).map((name) => row[name])),
    };
  }

  // Another model brings its own power, unless you have set one.
  function follow(before, after) {
    const unset = after.model !== before.model && before.watts === data.models[before.model].watts;
    return unset ? { ...after, watts: data.models[after.model].watts } : after;
  }

  return { answer, follow };
}
