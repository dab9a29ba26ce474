import math

import pytest

from phe_carbon.results.columns import LABELS
from phe_carbon.results.reading import metric
from phe_carbon.results.statistics import half_width, summarize


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (5, 2.776), (30, 2.045)])
def test_the_interval_uses_the_printed_values_of_students_t(count, t):
    assert half_width(3, count) == pytest.approx(3 * t / math.sqrt(count), rel=2e-4)


def test_a_summary_by_hand(made_up):
    rows = made_up("scheme", ("rsa", 1, 1, 4, None), clock="seconds")
    rows = rows.assign(bits=[1, 2, 9, None], bytes=[4, 5, 9, None], peak_memory_mb=[1, 7, 2, None])
    (row,) = summarize(rows).to_dict("records")
    # The squares about 2 are 1, 1 and 4, so the variance is 3, or log(1 + 3/4) on a log scale.
    of_repetition = (4 * 0.3**2 + 2 * math.log(1.75)) / 6
    factor = math.exp(math.hypot(2.776445 * (0.05**2 + of_repetition / 3) ** 0.5, 1.959964 * 0.18))
    expected = {"n": 3, "mean": 2, "median": 1, "std": 3**0.5, "min": 1, "max": 4, "at_least": 10}
    expected |= {"ci_low": 2 / factor, "ci_high": 2 * factor, "cv_percent": 86.6025}
    expected |= {"bits": 2, "bytes": 5, "peak_memory_mb": 7}
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_only_a_stopped_operation_has_a_lower_bound(made_up):
    rows = made_up("scheme", ("rsa", None), ("paillier", None))
    table = summarize(rows.assign(detail=["stopped during run", "stopped during set-up"]))
    assert table["n"].tolist() == [0, 0]
    assert table["at_least"].tolist() == pytest.approx([10, math.nan], nan_ok=True)


@pytest.mark.parametrize(("order", "schemes"), [("sequential", "ba"), ("shuffled", "ab")])
def test_groups_keep_the_files_order_unless_it_was_shuffled(made_up, order, schemes):
    rows = made_up("scheme order", ("b", "sequential", 1), ("a", order, 1))
    assert "".join(summarize(rows)["scheme"]) == schemes


def test_no_mean_is_of_two_machines(made_up):
    rows = made_up("cpu bits", ("one", None, 1, 3), ("other", None, 8))
    assert summarize(rows, "cpu_seconds")["mean"].tolist() == [2, 8]
    for by in (["scheme"], ["bits"]):  # a group may have no label
        with pytest.raises(ValueError, match="their cpu differ"):
            summarize(rows, by=by)
    partly = made_up("scheme cpu", ("a", "one", 1), ("b", "one", 1), ("b", "other", 1))
    with pytest.raises(ValueError, match="their cpu differ"):
        summarize(partly.drop(columns="os"), by=["scheme"])
    untimed = made_up("cpu", ("one", 1), ("other", None))
    assert summarize(untimed, by=["scheme"])["n"].tolist() == [1]


def test_versions_divide_a_case_but_not_a_wider_group(made_up):
    rows = made_up("kit", ("1", 1, 3), ("2", 8), ("", None))
    rows.index = [0] * len(rows)  # as after joining files
    table = summarize(rows, "cpu_seconds")
    assert table[["kit", "mean"]].to_numpy().tolist() == [["1", 2], ["2", 8]]
    assert table["at_least"].notna().tolist() == [False, True]  # it goes with the row before
    assert summarize(rows, "cpu_seconds", by=["scheme"])["mean"].tolist() == [4]
    assert summarize(rows, "cpu_seconds", by=LABELS)["mean"].tolist() == [2, 8]
    unlabelled = summarize(rows.assign(security=math.nan), "cpu_seconds")
    assert unlabelled["kit"].tolist() == ["1", "2"]


def test_no_mean_is_of_two_kinds_of_joule(made_up):
    rows = made_up("energy_source", ("modelled", 1, 3), ("rapl-package", 8), clock="joules")
    assert summarize(rows, "joules")["mean"].tolist() == [2, 8]
    assert summarize(rows)["n"].tolist() == [3]


def test_one_column_to_group_by_needs_no_list(made_up):
    rows = made_up("scheme", ("rsa", 1, 3), ("paillier", 5), clock="seconds")
    assert summarize(rows, by="scheme")["mean"].tolist() == [2, 5]


@pytest.mark.parametrize("cell", ["fan was on", "5"])
def test_an_edited_metrics_cell_is_quoted(made_up, cell):
    rows = made_up("metrics", ('{"steps": 3}', 1), (cell, 1))
    assert metric(rows[:1], "steps").tolist() == [3]
    with pytest.raises(ValueError, match=f"metrics cell '{cell}'"):
        metric(rows, "steps")
