"""Damie, Pop and Posthuma, section 3.2: encrypted machine learning against scikit-learn."""

from collections.abc import Callable, Iterator
from typing import Any

from phe_carbon.bench.cases import Case, Fixture
from phe_carbon.studies.common.building import OURS, case_maker, fixture

MODELS = (
    "linear-regression",
    "logistic-regression",
    "linear-svc",
    "decision-tree",
    "random-forest",
    "xgboost",
    "neural-network",
)
SWEPT = ("logistic-regression", "random-forest", "neural-network")
FEATURES = 30
_ENCRYPTED_LINEAR = "fhe_ml.models:EncryptedLinear"


def _maker(
    shared: Fixture, implementation: str, model: str, features: int, **label: Any
) -> Callable[..., Case]:
    secure = implementation not in ("scikit-learn", "concrete-clear")
    return case_maker(
        shared,
        study="fhe-ml",
        implementation=implementation,
        scheme=model,
        variant=f"{features} features",
        security=128 if secure else 0,
        repetitions=5,
        patience=4,
        **label,
    )


def _twin(model: str, features: int) -> Fixture:
    """Beside Concrete ML where that is installed: scikit-learn's speed varies by release."""
    return fixture("fhe_ml.models:Plain", "concrete", model=model, features=features)


def cases(full: bool) -> Iterator[Case]:
    """The quick profile leaves Concrete ML out."""
    model = "logistic-regression"
    for features in (10, FEATURES, 100):
        fixtures = {"scikit-learn": _twin(model, features)} | {
            name: fixture(_ENCRYPTED_LINEAR, extra="ml", scheme=scheme, features=features)
            for name, scheme in ((OURS, "paillier"), ("seal-ckks", "ckks"))
        }
        sizes = (1, 10, 100) if features == FEATURES and full else (1,)
        for implementation, shared in fixtures.items():
            case = _maker(shared, implementation, model, features)
            yield from (case("predict", size) for size in sizes)
    if full:
        yield from _concrete_inference()
        yield from _concrete_training()


def _concrete_inference() -> Iterator[Case]:
    for model in MODELS:
        for features in (FEATURES, 10, 100) if model in SWEPT else (FEATURES,):
            sizes: tuple[int, ...] = (1,)
            if model in SWEPT and features == FEATURES:
                sizes = (1, 10, 100) if model == "logistic-regression" else (1, 2)
            plain = _twin(model, features)
            concrete = fixture("fhe_ml.models:Concrete", "concrete", model=model, features=features)
            if model != "logistic-regression":  # that twin is timed above
                yield from (
                    _maker(plain, "scikit-learn", model, features)("predict", size)
                    for size in sizes
                )
            for size in sizes:
                yield _maker(concrete, "concrete-clear", model, features)(
                    "predict", size, options={"fhe": "disable"}
                )
                yield _maker(concrete, "concrete", model, features)("predict", size)


def _concrete_training() -> Iterator[Case]:
    for features, samples in ((4, 300), (10, 300), (4, 100)):
        for implementation in ("scikit-learn", "concrete"):
            shared = fixture(
                "fhe_ml.models:Training",
                "concrete",
                features=features,
                encrypted=implementation == "concrete",
            )
            yield _maker(shared, implementation, "logistic-regression", features)("train", samples)
