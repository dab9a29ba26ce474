import io
import sys

from phe_carbon.cli import main


def test_output_survives_a_console_in_cp1252(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    assert main(["estimate", "--place", "gcp:europe-west9", "--encryptions", "5"]) == 0
    print("Türkiye, Ozpınar")
    console.seek(0)
    printed = console.read()
    assert "g CO2e" in printed
    assert printed.endswith("Türkiye, Ozp\\u0131nar\n")
