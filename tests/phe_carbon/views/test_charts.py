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
