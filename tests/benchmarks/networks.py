"""The networks that are measured. They have the shapes of well-known ones, and by default seeded weights."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Network:
    name: str
    input_shape: tuple[int, ...]
    make_layers: Callable[[Any], list[Any]]
    # Enough samples that starting up does not count, for a tool that is hundreds of times slower too.
    samples: int
    peer_samples: int
    io_type: str
    # A model file to measure in place of the seeded one.
    given: Path | None = None

    def save(self, folder: Path) -> Path:
        import keras  # Slow to import, and not needed for --help.

        keras.utils.set_random_seed(1)
        model = keras.Sequential([keras.Input(self.input_shape, name="x"), *self.make_layers(keras.layers)])
        random = np.random.default_rng(1)
        # Keras starts biases at zero, which would leave them out of the comparison.
        model.set_weights([w + random.normal(0, 0.1, w.shape) if w.ndim == 1 else w for w in model.get_weights()])
        path = folder / f"{self.name}.keras"
        model.save(path)
        return path

    def real_rows(self, name: str, samples: int) -> NDArray[Any] | None:
        """The rows of x.npy or y.npy, repeated, if a given model has both beside it."""
        if self.given is None or not all(self.given.with_name(file).exists() for file in ("x.npy", "y.npy")):
            return None
        rows = np.load(self.given.with_name(name))
        return np.resize(rows, (samples, *rows.shape[1:]))

    def save_inputs(self, folder: Path, samples: int) -> Path:
        """Real rows, or else standard normal numbers. Shorter files are the start of longer ones."""
        path = folder / f"{self.name}_{samples}.npy"
        if not path.exists():
            rows = self.real_rows("x.npy", samples)
            if rows is None:
                rows = np.random.default_rng(2).standard_normal((samples, *self.input_shape), dtype=np.float32)
            np.save(path, rows)
        return path


def jet_layers(layers: Any) -> list[Any]:
    hidden = [layers.Dense(units, activation="relu") for units in (64, 32, 32)]
    return [*hidden, layers.Dense(5, activation="softmax")]


def lenet_layers(layers: Any) -> list[Any]:
    return [
        layers.Conv2D(6, 3, activation="relu"),
        layers.AveragePooling2D(2),
        layers.Conv2D(16, 3, activation="relu"),
        layers.AveragePooling2D(2),
        layers.Flatten(),
        layers.Dense(120),
        layers.Dense(84),
        layers.Dense(10, activation="softmax"),
    ]


def lstm_layers(layers: Any) -> list[Any]:
    return [layers.LSTM(32), layers.Activation("relu"), layers.Dense(95, activation="sigmoid")]


JET = Network("jet", (16,), jet_layers, samples=166_000, peer_samples=10_000, io_type="io_parallel")
LENET = Network("lenet", (32, 32, 1), lenet_layers, samples=8_192, peer_samples=128, io_type="io_stream")
LSTM = Network("lstm", (32, 95), lstm_layers, samples=4_096, peer_samples=96, io_type="io_stream")
NETWORKS = (JET, LENET, LSTM)
