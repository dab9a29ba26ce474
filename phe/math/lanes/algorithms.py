"""What each lane does with its elements. Inputs are numbered in the order that they are passed."""

from functools import reduce

from phe.math.groups import Element
from phe.math.lanes.forms import Form
from phe.math.lanes.programs import Recorder


def product(form: Form, recorder: Recorder, factors: int = 2) -> Element:
    return reduce(form.mul, (form.read(recorder, at) for at in range(factors)))


def power(form: Form, recorder: Recorder, exponent: int) -> Element:
    return form.pow(form.read(recorder, 0), exponent)


def own_powers(form: Form, recorder: Recorder, bases: int, windows: int, width: int) -> Element:
    """The product of `bases` inputs' powers. The next input has the digits, by base and window.

    Each digit is looked up by reading all of a base's small powers, so no address depends on it.
    """
    small_powers = []
    for base in range(bases):
        small_powers.append(powers := [form.identity, form.read(recorder, base)])
        for at in range(2, 1 << width):
            powers.append(form.mul(powers[at // 2], powers[at - at // 2]))

    def next_window(result: Element, window: int = windows - 2) -> Element:
        for _ in range(width):
            result = form.mul(result, result)
        for base, powers in enumerate(small_powers):
            digit, chosen = recorder.load(bases, base * windows + window, 1), powers[0]
            for at, entry in enumerate(powers[1:], 1):
                pairs = zip(entry, chosen, strict=True)
                chosen = tuple([recorder.choose(digit, at, *pair) for pair in pairs])
            result = form.mul(result, chosen)
        return result

    return recorder.repeat(windows - 1, next_window(form.identity, windows - 1), next_window)


def comb(form: Form, recorder: Recorder, blocks: int, rounds: int) -> Element:
    """The inputs are precomputed powers, by block and round."""
    return form.evaluate(
        (form.read(recorder, block * rounds + at) for block in range(blocks))
        for at in reversed(range(rounds))
    )
