"""Machine-learning inference and training: scikit-learn, Concrete ML, Paillier and CKKS."""

from importlib import import_module
from typing import Any

import numpy as np
from sklearn.datasets import make_classification, make_regression

from phe_carbon.bench.trial import Trial

# model: (its module, its class, settings). Concrete ML uses the same class names.
_TREES = {"max_depth": 4, "random_state": 0}
_MODELS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "linear-regression": ("sklearn.linear_model", "LinearRegression", {}),
    "logistic-regression": ("sklearn.linear_model", "LogisticRegression", {}),
    "linear-svc": ("sklearn.svm", "LinearSVC", {"random_state": 0}),
    "decision-tree": ("sklearn.tree", "DecisionTreeClassifier", _TREES),
    "random-forest": ("sklearn.ensemble", "RandomForestClassifier", {"n_estimators": 10, **_TREES}),
    "xgboost": ("xgboost", "XGBClassifier", {"n_estimators": 10, "n_jobs": 1, **_TREES}),
    "neural-network": ("sklearn.neural_network", "MLPClassifier", {"random_state": 0}),
}
_TRAINING_ROWS, _TRAINING_ITERATIONS = 500, 2


def dataset(model: str, features: int, rows: int = _TRAINING_ROWS + 1000) -> tuple[Any, Any]:
    if model == "linear-regression":
        return make_regression(rows, features, random_state=0)
    return make_classification(rows, features, n_clusters_per_class=1, class_sep=2, random_state=0)


class Plain:
    libraries: tuple[str, ...] = ("scikit-learn",)

    def __init__(self, model: str, features: int) -> None:
        x, y = dataset(model, features)
        self.training = x[:_TRAINING_ROWS], y[:_TRAINING_ROWS]
        self.samples, self._truth = x[_TRAINING_ROWS:], y[_TRAINING_ROWS:]
        module, name, settings = _MODELS[model]
        if model == "neural-network":
            settings = settings | {"hidden_layer_sizes": (features,)}
        self.twin = getattr(import_module(module), name)(**settings).fit(*self.training)

    def predict(self, size: int) -> Trial:
        samples, expected = self.samples[:size], self.twin.predict(self.samples)[:size]
        learned = self.twin.score(self.samples, self._truth) > 0.8
        return Trial(
            lambda: self.twin.predict(samples), lambda got: learned and np.allclose(got, expected)
        )


class Concrete(Plain):
    """Checked against its own quantised model; agreement with scikit-learn is recorded."""

    libraries = ("concrete-ml", "scikit-learn")

    def __init__(self, model: str, features: int) -> None:
        models = import_module("concrete.ml.sklearn")
        super().__init__(model, features)
        if model == "neural-network":
            import_module("torch").manual_seed(0)
            self._model = models.NeuralNetClassifier(
                module__n_layers=2, module__n_hidden_neurons_multiplier=1, max_epochs=20, verbose=0
            )
        else:
            self._model = getattr(models, _MODELS[model][1])(**_MODELS[model][2])
        self._model.fit(*self.training)
        self._model.compile(self.training[0]).keygen()

    def _agreement(self) -> float:
        ours, theirs = self._model.predict(self.samples).ravel(), self.twin.predict(self.samples)
        return float(np.mean(np.abs(ours - theirs) <= 0.05 * theirs.std()))

    def predict(self, size: int, fhe: str = "execute") -> Trial:
        samples, agreement = self.samples[:size], self._agreement()
        expected = self._model.predict(samples)
        return Trial(
            lambda: self._model.predict(samples, fhe=fhe),
            lambda got: agreement > 0.9 and np.allclose(got, expected),
            facts=lambda _: {"agreement_with_scikit_learn": agreement},
        )


class Training:
    """Logistic regression by two steps of SGD on batches of eight, encrypted or not."""

    def __init__(self, features: int, encrypted: bool) -> None:
        self._features, self._encrypted = features, encrypted
        self.libraries = ("concrete-ml",) if encrypted else ("scikit-learn",)
        self._models = import_module("concrete.ml.sklearn" if encrypted else "sklearn.linear_model")

    def train(self, size: int) -> Trial:
        x, y = dataset("logistic-regression", self._features, size)
        x = x / np.abs(x).max(axis=0)
        if not self._encrypted:
            return Trial(lambda: self._plain(x, y), lambda model: model.score(x, y) > 0.5)

        def new_model() -> Any:
            return self._models.SGDClassifier(
                fit_encrypted=True,
                parameters_range=(-1.0, 1.0),
                max_iter=_TRAINING_ITERATIONS,
                random_state=0,
            )

        twin, model = new_model().fit(x, y, fhe="disable"), new_model()
        # Compiling and key generation happen inside `fit`, so they are timed with it.
        return Trial(
            lambda: model.fit(x, y, fhe="execute"),
            lambda fitted: np.allclose(
                fitted.sklearn_model.coef_, twin.sklearn_model.coef_, atol=0.25
            ),
            repeatable=False,
        )

    def _plain(self, x: Any, y: Any) -> Any:
        model = self._models.SGDClassifier(loss="log_loss", random_state=0)
        for step in range(_TRAINING_ITERATIONS):
            model.partial_fit(
                x[8 * step : 8 * step + 8], y[8 * step : 8 * step + 8], classes=[0, 1]
            )
        return model


class EncryptedLinear(Plain):
    """scikit-learn's logistic regression: the client encrypts features, the server weights them."""

    def __init__(self, scheme: str, features: int) -> None:
        super().__init__("logistic-regression", features)
        weights, offset = self.twin.coef_[0].round(6), round(self.twin.intercept_[0], 6)
        if scheme == "paillier":
            self.libraries += ("gmpy2",)
            key = import_module("phe").generate_key("paillier")
            key.public_key.precompute(10_000)

            def scores(samples: Any) -> Any:
                encrypted = key.encrypt(samples, bound=100, decimals=6)
                return key.decrypt((encrypted @ weights + offset).rerandomize())
        else:
            self.libraries += ("tenseal",)
            seal = import_module("phe_carbon.studies.common.seal")
            context = seal.Vectors("ckks").context

            def scores(samples: Any) -> Any:
                rows = (seal.tenseal.ckks_vector(context, row) for row in samples)
                return [(row.dot(weights) + offset).decrypt()[0] for row in rows]

        self._scores = scores

    def predict(self, size: int) -> Trial:
        samples = self.samples[:size]
        expected = self.twin.decision_function(samples)
        return Trial(
            lambda: self._scores(samples), lambda got: np.allclose(got, expected, atol=1e-3)
        )
