"""ElGamal: c = (g^r, M * h^r). M is the message itself, or g^m to make the scheme additive."""

from collections.abc import Sequence

from gmpy2 import mpz

from phe.errors import Error, require
from phe.math.columns import Columns
from phe.math.curve_checks import FORMS, checked_group, curve_security, field_bits
from phe.math.curves import Curve, CurveGroup
from phe.math.discrete_log import WINDOW_BITS, SmallLog
from phe.math.fixed_base import FixedBase
from phe.math.groups import Element, SignedResidues
from phe.math.named_curves import CURVE_FOR_SECURITY, find_curve
from phe.math.primes import random_between
from phe.math.safe_primes import EXPONENT_BITS, safe_prime
from phe.math.strength import modulus_security
from phe.schemes.base import (
    Cell,
    Fields,
    Operation,
    PowerEmbedding,
    Request,
    Scheme,
    Trapdoor,
    require_match,
)
from phe.schemes.noise import Noises, PowersOfBases

_CURVE_FOR_BITS = dict(zip((160, 224, 256, 384, 521), CURVE_FOR_SECURITY.values(), strict=True))


class _ElGamal(Scheme):
    private_names = ("x",)
    group: SignedResidues | CurveGroup

    def _set_key(self, h: Element, exponent_bits: int) -> None:
        group, self.h = self.group, h
        require(h != group.identity, "the public key is the identity, which hides nothing")
        bases, limit = (group.generator, h), min(group.order, 1 << exponent_bits)
        self._fresh = uniform = PowersOfBases(group, bases, limit, max_megabytes=14)
        if limit < group.order:
            uniform = PowersOfBases(group, bases, group.order, max_megabytes=14)
        self.noises = Noises(self._fresh, uniform, uniform)
        self.capacity = int(group.order // 2 if self.searches else group.order)

    def parts(self, bound: int) -> int:
        return 2

    def check_secret(self, fields: Fields) -> None:
        group, x = self.group, fields["x"]
        require_match(0 < x < group.order)
        require_match(group.canonical(group.secret_pow(group.generator, x)) == self.h)

    def trapdoor(self, fields: Fields) -> Trapdoor:
        return _Unmasker(self, fields["x"])


class _Additive(_ElGamal, PowerEmbedding):
    searches = True

    def _set_key(self, h: Element, exponent_bits: int) -> None:
        super()._set_key(h, exponent_bits)
        self.message_base = FixedBase(
            self.group, self.group.generator, WINDOW_BITS, max_megabytes=4
        )

    def encrypt(self, message: int, parts: int) -> Cell:
        (g, h), r = self._fresh.bases, self._fresh.exponent()
        return g.pow(r), h.pow_times(r, self.message_base, message)


class _Unmasker(Trapdoor):
    def __init__(self, scheme: _ElGamal, x: mpz) -> None:
        self._group, self._x, self._unmask = scheme.group, x, scheme.group.inverse_power(x)
        self._log = SmallLog(scheme.group, scheme.group.generator) if scheme.searches else None

    def products_each(self, bound: int) -> float:
        return self._x.bit_length() * self._group.pow_cost_per_bit

    def extract(self, cells: Sequence[Cell], bound: int) -> list[int]:
        group, log = self._group, self._log
        if isinstance(cells, Columns):
            masks, masked = cells.parts
            if masks.path and masks.path.name in group.outruns_paths:
                many = masked * masks.like(list(map(self._unmask, masks)))
            else:
                many = masked * masks.secret_pow(self._x).inverses()
            return log.find_all(many, bound) if log else list(map(group.canonical, many))
        bare = (group.mul(c2, self._unmask(c1)) for c1, c2 in cells)
        return [log.find(message, bound) if log else group.canonical(message) for message in bare]

    def expect(self, count: int, bound: int) -> None:
        if self._log:
            self._log.expect(count, bound)


class _SafePrimeElGamal(_ElGamal):
    public_names = ("p", "h")

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        bits = min((bits for bits in EXPONENT_BITS if bits >= request.modulus_bits), default=None)
        if bits is None:
            raise Error(f"{cls.title} has no standard group above 8192 bits; use ec-elgamal")
        group = SignedResidues(safe_prime(bits))
        x = random_between(1, (1 << EXPONENT_BITS[bits]) - 1)
        h = group.canonical(group.secret_pow(group.generator, x))
        return {"p": group.modulus, "h": h}, {"x": x}

    def __init__(self, fields: Fields) -> None:
        self.bits = fields["p"].bit_length()
        require(
            self.bits in EXPONENT_BITS and fields["p"] == safe_prime(self.bits),
            "the key's prime is not a standard safe prime",
        )
        self.security = modulus_security(self.bits)
        self.group = SignedResidues(fields["p"])
        self._set_key(self.group.from_integers([fields["h"]]), EXPONENT_BITS[self.bits])


class ElGamal(_SafePrimeElGamal):
    title = "ElGamal"
    operation = Operation.MULTIPLICATION
    smallest_message = 1

    def embed(self, message: int, parts: int) -> Cell:
        return self.group.identity, mpz(message)


class ExponentialElGamal(_SafePrimeElGamal, _Additive):
    title = "Exponential-ElGamal"


class EllipticCurveElGamal(_Additive):
    title = "EllipticCurve-ElGamal"
    public_names = ("form", "modulus", "a", "b", "gx", "gy", "order", "hx", "hy")
    options = ("curve",)

    @classmethod
    def generate(cls, request: Request) -> tuple[Fields, Fields]:
        choice = request.curve
        if choice is None and request.bits is not None:
            require(
                request.bits in _CURVE_FOR_BITS,
                f"bits must be one of {list(_CURVE_FOR_BITS)} for a curve; or pass curve=",
            )
            choice = _CURVE_FOR_BITS[request.bits]
        curve = find_curve(
            CURVE_FOR_SECURITY[request.security or 128] if choice is None else choice
        )
        group = checked_group(curve)
        require(request.bits in (None, field_bits(group)), "bits and curve disagree")
        # Two bits of grace: Ed25519 gives 126 and is classed with 128.
        require(
            curve_security(group) + 2 >= (request.security or 0),
            f"the curve gives {curve_security(group)} bits of security, not {request.security}",
        )
        x = random_between(1, group.order - 1)
        form = list(FORMS).index(curve.form)
        h = group.secret_pow(group.generator, x)
        numbers = (form, *curve[1:4], *curve.generator, curve.order, *h)
        return dict(zip(cls.public_names, map(mpz, numbers), strict=True)), {"x": x}

    def __init__(self, fields: Fields) -> None:
        form, modulus, a, b, gx, gy, order, hx, hy = (int(fields[n]) for n in self.public_names)
        require(form < len(FORMS), "the key's curve has an unknown form")
        self.group = group = checked_group(Curve(list(FORMS)[form], modulus, a, b, (gx, gy), order))
        self.bits, self.security = field_bits(group), curve_security(group)
        self._set_key(group.from_integers((hx, hy)), order.bit_length())
