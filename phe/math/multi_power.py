"""Products of many powers, by Pippenger's buckets."""

from collections.abc import Sequence

from phe.math.groups import Element, Group


def multi_power(group: Group, bases: Sequence[Element], exponents: Sequence[int]) -> Element:
    """The product of each base to its signed exponent."""
    pairs = list(zip(bases, exponents, strict=True))
    result = _positive_powers(group, [(base, power) for base, power in pairs if power > 0])
    if negatives := [(base, -power) for base, power in pairs if power < 0]:
        result = group.mul(result, group.inv(_positive_powers(group, negatives)))
    return result


def _positive_powers(group: Group, pairs: list[tuple[Element, int]]) -> Element:
    bits = max((power.bit_length() for _, power in pairs), default=0)
    cost, width = min((-(-bits // w) * (len(pairs) + (1 << w) + w), w) for w in range(1, 17))
    if cost >= len(pairs) * bits * group.pow_cost_per_bit:
        return group.product(group.pow(base, power) for base, power in pairs)

    mul, mask, result = group.mul, (1 << width) - 1, group.identity
    for shift in reversed(range(0, bits, width)):
        buckets = [group.identity] * (mask + 1)
        for base, power in pairs:
            if digit := power >> shift & mask:
                buckets[digit] = mul(buckets[digit], base)
        result = group.pow(result, 1 << width)
        # Bucket d enters the running product d times.
        running = group.identity
        for bucket in reversed(buckets[1:]):
            running = mul(running, bucket)
            result = mul(result, running)
    return result
