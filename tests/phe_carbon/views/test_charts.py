import json

import pandas as pd

from phe_carbon.views import charts
from phe_carbon.views.captions import description, title_and_credit, titled


def dots(names, title=""):
    table = pd.DataFrame({"series": names, "label": "a", "seconds": 1.0})
    return charts.dot_chart(table, "seconds", "label", "time (s)", title, series="series")


def test_a_library_keeps_its_marker_in_any_order_and_company():
    for names in (["phe-carbon (measured)", "HEU", "published"], ["published", "phe-carbon"]):
        markers = {trace.name.split()[0]: trace.marker.symbol for trace in dots(names).data}
        assert (markers["published"], markers["phe-carbon"]) == ("circle", "square")
        assert len(set(markers.values())) == len(names)


def test_a_long_title_wraps_once_however_often_it_is_titled():
    title = "One & another finding. " * 6 + "End"
    figure = json.loads(dots(["ours"], title.replace("&", "&amp;")).to_json())
    exported = titled(titled(figure), "Source")
    assert exported == titled(figure, "Source")
    assert exported["layout"]["title"]["text"].count("<br>") == 2
    assert title_and_credit(exported) == (title, "Source")
    assert description(exported) == f"Chart: {title}. Axes: time (s). Series: ours."


def test_a_narrow_log_axis_has_a_few_labels_in_one_notation():
    def labels(low, high):
        return " ".join(charts.log_axis(pd.Series([low, high]))["ticktext"])

    assert labels(4e-5, 4e-4) == "1×10⁻⁵ 2×10⁻⁵ 5×10⁻⁵ 1×10⁻⁴ 2×10⁻⁴ 5×10⁻⁴ 1×10⁻³ 2×10⁻³ 5×10⁻³"
    assert labels(4.2, 424) == "1 3 10 30 100 300 1,000 3,000"


def test_a_radars_circles_are_named_in_units_of_time():
    seconds = pd.DataFrame({"ours": [2e-4, 0.5]}, index=["rsa", "paillier"])
    axis = charts.radar_chart(seconds, "").layout.polar.radialaxis
    assert dict(zip(axis.tickvals, axis.ticktext, strict=True)) == {
        0: "1 s",
        -2: "10 ms",
        -4: "100 µs",
    }
