#!/usr/bin/env python3
"""Trains the bundled examples on the UCI handwritten digits. Needs Keras 3 with TensorFlow, and scikit-learn."""

from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

FOLDER = Path(__file__).resolve().parent
TEST_IMAGES = 600
DARKEST_PIXEL = 16
SEED = 1


def dense() -> keras.Model:
    pixels = keras.Input((64,), name="pixels")
    x = layers.Dense(32, activation="relu", name="fc1")(pixels)
    x = layers.Dense(16, activation="relu", name="fc2")(x)
    return keras.Model(pixels, layers.Dense(10, activation="softmax", name="digit")(x), name="digits-dense")


def residual() -> keras.Model:
    image = keras.Input((8, 8, 1), name="image")
    x = layers.Conv2D(8, 3, use_bias=False, name="stem")(image)
    x = layers.BatchNormalization(momentum=0.9, name="stem_norm")(x)
    skip = layers.ReLU(name="stem_act")(x)
    x = layers.Conv2D(4, 1, activation="relu", name="squeeze")(skip)
    x = layers.Conv2D(8, 3, padding="same", name="expand")(x)
    x = layers.Add(name="residual")([x, skip])
    x = layers.ReLU(name="block_act")(x)
    x = layers.MaxPooling2D(name="pool")(x)
    x = layers.Flatten(name="flatten")(x)
    return keras.Model(image, layers.Dense(10, activation="softmax", name="digit")(x), name="digits-conv")


def recurrent() -> keras.Model:
    rows = keras.Input((8, 8), name="rows")
    x = layers.LSTM(16, name="lstm")(rows)
    return keras.Model(rows, layers.Dense(10, activation="softmax", name="digit")(x), name="digits-lstm")


def make_example(build: Callable[[], keras.Model], images: NDArray[np.float32], digits: NDArray[np.uint8]) -> None:
    keras.utils.set_random_seed(SEED)
    model = build()
    samples = images.reshape(-1, *model.input_shape[1:])
    x_train, x_test, y_train, y_test = train_test_split(
        samples, digits, test_size=TEST_IMAGES, stratify=digits, random_state=SEED
    )
    model.compile(keras.optimizers.AdamW(0.01, weight_decay=0.1), "sparse_categorical_crossentropy")
    model.fit(x_train, y_train, batch_size=63, epochs=40, verbose=0)

    # A copy that was never compiled is saved without the optimiser's state.
    trained = build()
    trained.set_weights(model.get_weights())
    folder = FOLDER / model.name
    folder.mkdir(exist_ok=True)
    trained.save(folder / "model.keras")
    np.save(folder / "x.npy", x_test)
    np.save(folder / "y.npy", y_test)
    accuracy = np.mean(np.argmax(trained(x_test), axis=1) == y_test)
    print(f"{model.name}: {trained.count_params()} weights, test accuracy {accuracy:.4f}")


def main() -> None:
    data = load_digits()
    for build in (dense, residual, recurrent):
        make_example(build, (data.images / DARKEST_PIXEL).astype(np.float32), data.target.astype(np.uint8))


if __name__ == "__main__":
    main()
