"""What one key and its messages cost at 128 bits, from the timings of `three_series`.

A message is encrypted once and decrypted once.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from phe_carbon.studies.common.library import PLAINTEXT_BITS
from phe_carbon.studies.main_paper.timings import OURS, by_scheme, lightphe_at_least

MESSAGE_COUNTS = (1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000)


def _steady_seconds(times: pd.DataFrame, messages: float) -> pd.Series:
    """For a library that precomputes nothing."""
    return times["keygen"] + messages * (times["encrypt"] + times["decrypt"])


def _warm_seconds(times: pd.DataFrame, messages: float) -> pd.Series:
    return times["tables"] + _steady_seconds(times, messages)


def _cold_seconds(times: pd.DataFrame, messages: float) -> pd.Series:
    """A first decryption's extra is its search. Baby steps are kept, so n searches cost √n."""
    search = times["first_decrypt"] - times["decrypt"]
    each = times["first_encrypt"] + times["decrypt"]
    return times["keygen"] + messages * each + messages**0.5 * search


def _seconds(series: pd.DataFrame, name: str, messages: float) -> pd.Series:
    """By scheme. `phe`'s key is cold or warm, whichever is cheaper."""
    times = by_scheme(series, name)
    if name != OURS:
        return _steady_seconds(times, messages)
    return np.fmin(_warm_seconds(times, messages), _cold_seconds(times, messages))


def lightphe_slowdown(series: pd.DataFrame, messages: float) -> pd.Series:
    """LightPHE's time over `phe`'s, by scheme."""
    return _steady_seconds(lightphe_at_least(series), messages) / _seconds(series, OURS, messages)


def rsa_and_curve_seconds(series: pd.DataFrame, messages: float) -> pd.DataFrame:
    """For each series that timed both schemes."""
    seconds = {name: _seconds(series, name, messages) for name in series["series"].unique()}
    return pd.DataFrame(seconds).reindex(["rsa", "ec-elgamal"]).T.dropna().rename_axis("series")


def curve_percent_of_rsa(series: pd.DataFrame, messages: float) -> pd.Series:
    seconds = rsa_and_curve_seconds(series, messages)
    return 100 * seconds["ec-elgamal"] / seconds["rsa"]


def curve_percent_by_message_bits(series: pd.DataFrame, bits: Sequence[int]) -> pd.DataFrame:
    """One key and one message of each size, with a column for each series.

    Only the curve's decryption grows. LightPHE's scan doubles with each bit. `phe` takes baby
    steps and giant steps, and doubles with every two.
    """
    extra_bits = pd.Series(bits, pd.Index(bits, name="bits")) - PLAINTEXT_BITS
    percent = {}
    for name, rsa in rsa_and_curve_seconds(series, 1)["rsa"].items():
        curve = by_scheme(series, name).loc["ec-elgamal"]
        if name == OURS:
            message = curve["first_encrypt"] + curve["first_decrypt"] * 2.0 ** (extra_bits / 2)
        else:
            message = curve["encrypt"] + curve["decrypt"] * 2.0**extra_bits
        percent[name] = 100 * (curve["keygen"] + message) / rsa
    return pd.DataFrame(percent).dropna(axis=1).rename_axis(columns="series")
