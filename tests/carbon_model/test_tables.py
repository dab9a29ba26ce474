"""The table reader that grids, power logs and results files share."""

import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carbon_model.reading.files import open_text
from carbon_model.reading.numbers import parse_numbers
from carbon_model.reading.sheets import read_sheet


def read(path):
    def find_columns(header):
        wanted = ("key", "value")
        return {name: header.index(name) for name in wanted} if set(wanted) <= set(header) else None

    return read_sheet(path, find_columns, "a key and a value")


def values(path):
    table = read(path)
    return parse_numbers(table.cells["value"], table.separator).tolist()


@given(
    st.lists(
        st.sampled_from(["sum", "Total", "#1", "mean", "", "name", 'a "b', "a,b", "two\nlines"]),
        min_size=1,
    ),
    st.booleans(),
)
def test_a_row_with_a_key_is_data_whatever_it_is_called(write, names, line_end):
    text = io.StringIO()
    rows = [[name, 1, at] for at, name in enumerate(names)]
    csv.writer(text).writerows([["name", "key", "value"], *rows])
    path = write(text.getvalue() if line_end else text.getvalue().rstrip())
    assert values(path) == list(range(len(names)))


def test_what_is_left_out_is_reported(write, caplog):
    text = "key,value,note\n1,10,\n# restarted 10:00, twice\n2,20,\n\nTotal,30,\nSource: us\n3,3"
    assert values(write(text)) == [10, 20]
    assert "3 rows of notes or totals, starting at line 3" in caplog.text
    assert "1 row that ends before its last cell, starting at line 8" in caplog.text


def test_a_last_row_as_short_as_the_others_is_whole(write):
    assert values(write("key,value,note\n1,10\n2,20,late\n3,30")) == [10, 20, 30]


@pytest.mark.parametrize(
    "rows",
    [
        ['1,1,"idle', "2,2,", "3,3,"],
        ['1,1,"idle', '2,2,5"', "3,3,"],
        ['1,1,"idle', "2,2"],
        ['"A note', "2,2,", "3,3,"],
        ['1,1,"idle', *["2,2,"] * 50_000],
    ],
    ids=["to the end", "closed by chance", "short rows", "in a note", "long"],
)
def test_an_open_quote_is_an_error(write, rows):
    with pytest.raises(ValueError, match=r"line 3.*quote"):
        read(write("\n".join(["key,value,note", "0,0,", *rows, ""])))


def test_the_rest_of_a_file_settles_its_decimal_mark(write):
    assert values(write("key;value;other\n1;1.050;0,5\n")) == [1050]
    assert values(write("key;value;other\n1;1.050;0.5\n")) == [1.05]
    for rows in ("1;1.050\n", "1;1.050\n2;950\n"):
        with pytest.raises(ValueError, match="decimal="):
            values(write("key;value\n" + rows))


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zip"])
def test_compressed_files(tmp_path, ending):
    path = tmp_path / f"table.csv.{ending}"
    pd.DataFrame({"key": range(500), "value": 7}).to_csv(path)
    assert values(path) == [7] * 500
    for damaged in (path.read_bytes()[:200], b"key,value\n1,2\n"):
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="cannot be unpacked"):
            read(path)


def test_the_limit_counts_unpacked_bytes(tmp_path):
    path = tmp_path / "small.gz"
    path.write_bytes(gzip.compress(b"0" * 100_000))
    with pytest.raises(ValueError, match="over the limit"), open_text(path, 50_000) as file:
        file.read()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("key,value\n1,2\n".encode("utf-16"), "UTF-16"),
        ("key,value\n1,2\n".encode("utf-16-le"), "UTF-16"),
        (b"PK\x03\x04\x14\x00", "workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "workbook"),
        (b"My title\nfirst;second\n1;2;3\n", "columns are 'first', 'second'"),
    ],
)
def test_another_format_is_named(tmp_path, content, name):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(ValueError, match=name):
        read(tmp_path / "table.csv")
