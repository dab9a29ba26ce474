"""A small neural network, and clients who each hold a share of its training data."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

Layers = dict[str, NDArray[np.float64]]

_NAMES = ("hidden_weights", "output_weights", "hidden_biases", "output_biases")
_TEST_IMAGES = 400
_PASSES_A_ROUND = 5
_STRAY_SHARE = 0.1  # of the images go to a random client, and the rest by their digit


class Federation:
    """Five clients with handwritten digits, of which each has mostly two of the ten.

    The images are E. Alpaydin's (1998), from the UCI repository, as scikit-learn ships them.
    """

    def __init__(self) -> None:
        rng, (pixels, digits) = np.random.default_rng(0), load_digits(return_X_y=True)
        order = rng.permutation(len(digits))
        pixels, digits = pixels[order] / 16, digits[order]
        stray = rng.random(len(digits)) < _STRAY_SHARE
        owners = np.where(stray, rng.integers(5, size=len(digits)), digits // 2)
        owners[:_TEST_IMAGES] = -1
        self._test, *self._shares = (
            (pixels[owners == c], digits[owners == c]) for c in range(-1, 5)
        )
        self.examples = [len(labels) for _, labels in self._shares]
        self._network = MLPClassifier(
            [32], solver="sgd", learning_rate_init=0.2, momentum=0, batch_size=1, random_state=0
        )
        # scikit-learn makes its random starting weights at the first step, here on a blank image.
        self._network.partial_fit(0 * pixels[:1], [0], classes=range(10))
        self._network.set_params(batch_size=16)
        self.untrained = self._layers()

    def _layers(self) -> Layers:
        arrays = self._network.coefs_ + self._network.intercepts_
        return {name: array.copy() for name, array in zip(_NAMES, arrays, strict=True)}

    def _load(self, layers: Layers) -> None:
        arrays = [layers[name].copy() for name in _NAMES]
        self._network.coefs_, self._network.intercepts_ = arrays[:2], arrays[2:]

    def train_client(self, layers: Layers, client: int) -> Layers:
        """The model after one client has trained it on its own images."""
        self._load(layers)
        for _ in range(_PASSES_A_ROUND):
            self._network.partial_fit(*self._shares[client])
        return self._layers()

    def train(self, layers: Layers) -> list[Layers]:
        """Each client's model."""
        return [self.train_client(layers, client) for client in range(len(self._shares))]

    def plain_round(self, layers: Layers) -> Layers:
        """The clients' weighted mean, without encryption."""
        models = self.train(layers)
        return {name: np.average([m[name] for m in models], 0, self.examples) for name in layers}

    def accuracy(self, layers: Layers) -> float:
        """The share of the held-back images that the model reads rightly."""
        self._load(layers)
        return float(self._network.score(*self._test))
