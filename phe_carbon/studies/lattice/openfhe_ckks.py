"""CKKS on OpenFHE, with real bootstrapping."""

import math
import random
from typing import Any

import openfhe

from phe_carbon.bench.trial import Trial
from phe_carbon.studies.common.jobs import variance_inputs

_LEVEL_BUDGET = [4, 4]
_LEVELLED_DEPTH, _LEVELS_AFTER_BOOTSTRAP = 3, 10


class Ckks:
    """With `ring` the size is forced and insecure. Without it OpenFHE picks one for 128 bits."""

    libraries = ("openfhe",)

    def __init__(self, ring: int | None = None, bootstraps: bool = False) -> None:
        parameters, secrets = openfhe.CCParamsCKKSRNS(), openfhe.SecretKeyDist.UNIFORM_TERNARY
        depth = _LEVELLED_DEPTH
        if bootstraps:
            overhead = openfhe.CryptoContext.GetBootstrapDepth(_LEVEL_BUDGET, secrets)
            depth = _LEVELS_AFTER_BOOTSTRAP + overhead
        if ring:
            parameters.SetSecurityLevel(openfhe.SecurityLevel.HEStd_NotSet)
            parameters.SetRingDim(ring)
        parameters.SetSecretKeyDist(secrets)
        parameters.SetScalingTechnique(openfhe.ScalingTechnique.FLEXIBLEAUTO)
        parameters.SetScalingModSize(59)
        parameters.SetFirstModSize(60)
        parameters.SetMultiplicativeDepth(depth)
        self._context = context = openfhe.GenCryptoContext(parameters)
        for feature in ("PKE", "KEYSWITCH", "LEVELEDSHE", "ADVANCEDSHE", "FHE"):
            context.Enable(getattr(openfhe.PKESchemeFeature, feature))
        self._depth, self._bootstraps = depth, bootstraps
        self._slots = context.GetRingDimension() // 2
        self._keys = context.KeyGen()
        context.EvalMultKeyGen(self._keys.secretKey)
        if bootstraps:
            context.EvalBootstrapSetup(_LEVEL_BUDGET)
            context.EvalBootstrapKeyGen(self._keys.secretKey, self._slots)
        self._values = [random.Random(slot).random() for slot in range(self._slots)]

    def _encrypt(self, values: list[float], level: int = 0) -> Any:
        plain = self._context.MakeCKKSPackedPlaintext(values, 1, level)
        return self._context.Encrypt(self._keys.publicKey, plain)

    def _decrypt(self, ciphertext: Any) -> list[float]:
        return self._context.Decrypt(ciphertext, self._keys.secretKey).GetRealPackedValue()

    def _trial(self, run: Any, expected: list[float], tolerance: float = 1e-12) -> Trial:
        def squared_error(ciphertext: Any) -> float:
            pairs = zip(self._decrypt(ciphertext), expected, strict=True)
            return sum((found - wanted) ** 2 for found, wanted in pairs) / len(expected)

        def facts(ciphertext: Any) -> dict[str, Any]:
            return {
                "bits": 2 * self._slots,
                "bytes": len(openfhe.Serialize(ciphertext, openfhe.BINARY)),
                "levels_left": self._depth
                - ciphertext.GetLevel()
                - ciphertext.GetNoiseScaleDeg()
                + 1,
                "mean_squared_error": squared_error(ciphertext),
            }

        return Trial(run, lambda ciphertext: squared_error(ciphertext) < tolerance, facts=facts)

    def encrypt(self) -> Trial:
        return self._trial(lambda: self._encrypt(self._values), self._values)

    def decrypt(self) -> Trial:
        ciphertext = self._encrypt(self._values)
        return Trial(
            lambda: self._decrypt(ciphertext), lambda found: math.dist(found, self._values) < 1e-5
        )

    def add(self) -> Trial:
        c = self._encrypt(self._values)
        return self._trial(lambda: self._context.EvalAdd(c, c), [2 * x for x in self._values])

    def multiply(self, level: int = 0) -> Trial:
        c = self._encrypt(self._values, level)
        return self._trial(lambda: self._context.EvalMult(c, c), [x * x for x in self._values])

    def bootstrap(self) -> Trial:
        spent = self._encrypt(self._values, self._depth - 1)
        return self._trial(lambda: self._context.EvalBootstrap(spent), self._values, 1e-6)

    def variance(self) -> Trial:
        """Bootstrapping, where it is on, refreshes the squares before they are summed."""
        context, (values, expected) = self._context, variance_inputs()
        context.EvalSumKeyGen(self._keys.secretKey)
        scaled, share = [value / 100 for value in values], 1 / len(values)
        level = self._depth - 3 if self._bootstraps else 0

        def run() -> float:
            x = self._encrypt(scaled, level)
            squares = context.EvalMult(x, x)
            if self._bootstraps:
                squares = context.EvalBootstrap(squares)
            mean, mean_square = (
                context.EvalMult(context.EvalSum(c, self._slots), share) for c in (x, squares)
            )
            return (
                100**2
                * self._decrypt(context.EvalSub(mean_square, context.EvalMult(mean, mean)))[0]
            )

        return Trial(
            run,
            lambda found: math.isclose(found, expected, rel_tol=1e-3),
            facts=lambda found: {
                "bits": 2 * self._slots,
                "relative_error": abs(found / expected - 1),
            },
        )
