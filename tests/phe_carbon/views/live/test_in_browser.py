"""A panel without Python gives Python's numbers and words, in a real Chromium."""

import json
import random
import shlex
from pathlib import Path
from urllib.parse import urlencode
from xml.etree import ElementTree

import pandas as pd
import pytest

import carbon_model as cm
from phe_carbon import Workload, advise
from phe_carbon.advisor.ranking import Advisor
from phe_carbon.cli.batch.planning import find_notebooks
from phe_carbon.notebook import page as page_module
from phe_carbon.results.sources import committed_run
from phe_carbon.views import live
from phe_carbon.views.calculator import calculator_html
from phe_carbon.views.controls import OWN_FIGURES, menu
from phe_carbon.views.keeping import Recipe
from phe_carbon.views.live.embedding import live_html
from phe_carbon.views.live.jobs import job_controls, workload
from phe_carbon.views.panel import Answer, scenario_panel
from phe_carbon.views.tables import number, typeset
from phe_carbon.views.what_if import what_if_panel

WITH_PANELS = [
    path
    for path in find_notebooks([])
    if "page.sliders(" in path.read_text() or "page.panel(" in path.read_text()
]
RANGES = {
    "pue": (1, 3),
    "grid_g_per_kwh": (0, 2000),
    "watts": (0, 300),
    "renewable_share": (0, 1),
    "scope3_ratio": (0, 1),
}


def panel_of(path, monkeypatch):
    """Runs a notebook's code as far as its panel."""
    shown, names = [], {}
    monkeypatch.setattr(page_module, "display", lambda *_, **__: None)
    monkeypatch.setattr(page_module, "show_panel", lambda *given, **_: shown.append(given[:2]))
    for cell in json.loads(path.read_text())["cells"]:
        if cell["cell_type"] == "code" and "install" not in cell["metadata"].get("tags", []):
            exec("".join(cell["source"]), names)
        if shown:
            return shown[0]
    raise AssertionError("no panel was shown")


@pytest.fixture
def show(page, tmp_path):
    def show(html):
        path = tmp_path / "panel.html"
        page.set_viewport_size({"width": 390, "height": 800})
        head = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=390">'
        path.write_text(head + html)
        page.goto(path.as_uri())
        return path.as_uri()

    return show


def choose(page, name, text):
    page.evaluate(
        """([name, text]) => {
            const field = document.querySelector(`.phe-controls [name=${name}]`);
            field.value = text;
            field.dispatchEvent(new Event("change"));
        }""",
        [name, text],
    )


def text(page, part):
    return page.locator(f".phe-{part}").text_content()


def kept(page):
    return page.locator(".phe-keep pre").all_text_contents()


def assignments(parameters):
    exec(parameters, {}, names := {})
    return names


def move_both(page, panel, rng, jobs):
    """Moves about half of the controls, in the browser and in Python alike."""
    for name, control in panel.controls.items():
        if name in panel.answer.unused or (jobs and name in vars(Workload())) or rng.random() < 0.5:
            continue
        if name in RANGES:
            typed = rng.choice([f"{rng.uniform(*RANGES[name]):.4f}", *control.named])
            control.value = typed
        else:
            typed, control.value = rng.choice(list(control.options().items()))
        choose(page, name, typed)
    chosen = {}
    for name, control in jobs.items():
        typed, chosen[name] = rng.choice(list(control.options().items()))
        choose(page, name, typed)
    if jobs:
        panel.controls["senders"].value = 0  # or there could be more of them than values
        for name, value in vars(workload(**chosen)).items():
            panel.controls[name].value = value


def assert_same_answer(page, panel, recipe):
    answer = panel.answer
    assert (text(page, "refusal"), text(page, "headline")) == ("", typeset(answer.headline))
    assert text(page, "remarks").startswith(typeset(answer.remarks))
    assert ("Grid figure" in text(page, "remarks")) == ("Grid figure" in panel.html())
    rows = page.evaluate(
        "count => [...document.querySelectorAll('.phe-table tbody tr')]"
        ".map(row => [...row.cells].slice(-count).map(cell => cell.textContent))",
        answer.table.shape[1],
    )
    assert len(rows) == len(answer.table)
    for shown, row in zip(rows, answer.table.itertuples(index=False), strict=True):
        for cell, value in zip(shown, row, strict=True):
            if pd.isna(value):
                assert cell == "–"
            elif isinstance(value, float):
                # The advisor's table has seven digits, which may tip the last one shown.
                assert cell in [typeset(number(value * off)) for off in (1, 1 - 2e-6, 1 + 2e-6)]
    labels = page.locator(".phe-chart text").all_text_contents()
    for value in answer.bars:
        assert any(label.endswith(typeset(number(value))) for label in labels)
    assert assignments(kept(page)[0]) == assignments(recipe.keep(panel).parameters)


def compare_at_random(page, show, panel, recipe, rounds):
    jobs = {}
    if panel.in_browser:
        jobs = job_controls(Workload(**{name: panel.state[name] for name in vars(Workload())}))
    show(live_html(panel, recipe))
    rng = random.Random(1)
    for _ in range(rounds):
        assert_same_answer(page, panel, recipe)
        if not jobs:
            assert tuple(kept(page)) == recipe.keep(panel)
        move_both(page, panel, rng, jobs)
    page.wait_for_timeout(300)  # the address follows after a pause
    page.reload()
    assert_same_answer(page, panel, recipe)
    assert page.outside == []


@pytest.mark.parametrize("path", WITH_PANELS, ids=lambda path: path.stem)
def test_random_settings_give_pythons_answer(path, page, show, monkeypatch):
    panel, recipe = panel_of(path, monkeypatch)
    compare_at_random(page, show, panel, recipe, 15 if panel.in_browser else 6)
    # Or the kept command would not run.
    assert recipe.notebook == path.stem
    assert set(panel.controls) - {"place", "watts"} | {"power"} <= set(recipe.settings)


def test_coarse_and_missing_timings_and_a_job_of_your_own(page, show):
    advisor, place = Advisor(committed_run("phe").query("security < 192")), cm.find_place("DC7")
    job = Workload(2, 30_001, 7, 3, value_bits=25, batched=True, senders=11, transfers=2.5)
    scenario = cm.Scenario(place.site, cpu=advisor.cpu)
    panel = what_if_panel(advisor, job, place, scenario, 128, cm.POWER_SCOPES_W)
    compare_at_random(page, show, panel, Recipe("what-if", {"place": "DC7"}), 8)


@pytest.mark.parametrize(
    ("notebook", "moves"),
    [
        ("security-normalized", {"place": "Poland", "watts": "server", "messages": "2,000"}),
        ("what-if", {"job": "A yes-or-no vote", "place": "DC7", "model": "the paper's"}),
    ],
)
def test_the_kept_command_reruns_to_the_same_answer(
    notebook, moves, page, command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert command("run", notebook, "--out", "first")[0] == 0
    page.goto(next(tmp_path.glob(f"first/*{notebook}.html")).as_uri())
    start = text(page, "headline")
    for name, typed in (moves | {"pue": "1.37"}).items():
        choose(page, name, typed)
    found = text(page, "headline"), text(page, "table")
    assert found[0] != start
    assert command(*shlex.split(kept(page)[1])[1:])[0] == 0
    page.goto(next(tmp_path.glob(f"report/*{notebook}--*.html")).as_uri())
    assert (text(page, "headline"), text(page, "table")) == found


def small_panel():
    def compute(scenario, seconds):
        if seconds > 100:
            raise ValueError("that is too long")
        mg = pd.Series({"</script><b>job": scenario.evaluate(seconds).total_mg})
        return Answer(f"{number(mg.iloc[0])} mg", mg.to_frame("mg"), mg, "mg")

    start = cm.Scenario(cm.Site(100, 1), "paper", 36)
    controls = {"seconds": menu("Seconds", {"100": 100, "200": 200}, 100)}
    panel = scenario_panel("A title", start, cm.POWER_SCOPES_W, compute, controls)
    return live_html(panel, Recipe("mine.ipynb", {}))


def test_keys_typing_and_a_bad_address(page, show):
    # 36 W for 100 s is 1 Wh, or 100 mg, and Scopes 1 and 3 add 5% and 35%.
    address = show(small_panel())
    assert text(page, "headline") == "140 mg"
    page.get_by_label("PUE, slider").press("End")
    assert text(page, "headline") == "350 mg"
    page.locator("[name=grid_g_per_kwh]").fill("1,200 g/kWh")
    page.keyboard.press("Enter")
    for name, typed in [("pue", "1,5"), ("pue", ""), ("watts", "5 kW"), ("seconds", "200")]:
        choose(page, name, typed)
        assert ("stays at" in text(page, "refusal"), text(page, "headline")) == (True, "4,200 mg")
    assert page.locator("[name=pue]").input_value() == "2.5"

    page.goto(f"{address}?{urlencode({'pue': 2, 'place': '<img src=x>', 'watts': -1})}")
    assert (text(page, "headline"), text(page, "refusal").count("stays at")) == ("280 mg", 2)
    assert page.locator("[name=place]").input_value() == OWN_FIGURES
    assert page.locator("img, .phe-table b").count() == 0


def test_downloads_hold_the_moved_values(page, show, tmp_path):
    def download(button):
        with page.expect_download() as started:
            page.locator(f".phe-{button}").click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    show(small_panel())
    choose(page, "pue", "2")
    words = " ".join(ElementTree.parse(download("svg")).getroot().itertext())
    assert ("job: 280" in words, "PUE: 2;" in words) == (True, True)
    assert download("png").read_bytes().startswith(b"\x89PNG")
    page.goto(download("save").as_uri())
    assert text(page, "headline") == "280 mg"
    choose(page, "pue", "3")
    assert text(page, "headline") == "420 mg"


def test_the_calculator_on_a_phone(page, show):
    show(calculator_html())
    page.get_by_label("Place").select_option("France")
    page.get_by_label("Values, slider").press("ArrowRight")
    vote = Workload(1, 2e5, 2e5, 1, value_bits=1, senders=2e5, transfers=1, stored_days=365)
    assert f": {number(advise(vote, 'France')['grams'].iloc[0])} g" in text(page, "headline")
    assert page.locator(".phe-controls > :visible").count() == 4
    page.get_by_text("The numbers", exact=True).click()
    page.get_by_text("Keep this scenario").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_numbers_are_printed_as_python_prints_them(page):
    rng = random.Random(1)
    values = [0.0, 0.125, 2.5, 12.25, 99.95, 112.5, 999.5, 1e12, 9.9996e-5, -0.1235]
    values += [rng.uniform(-1, 1) * 10 ** rng.randint(-12, 16) for _ in range(300)]
    specs = ["g", ",g", ".3g", ",.15g", ",.0f", ".2f", ".1%"]
    page.add_script_tag(path=Path(live.__file__).with_name("format.js"))
    printed = page.evaluate(
        "([values, specs]) => values"
        ".map(v => [typeset(number(v)), ...specs.map(spec => format(v, spec))])",
        [values, specs],
    )
    assert printed == [[typeset(number(v)), *(format(v, spec) for spec in specs)] for v in values]
