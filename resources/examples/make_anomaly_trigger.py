#!/usr/bin/env python3
"""Makes up the events of the anomaly trigger example, and trains its autoencoder. Needs Keras 3.

Nothing here comes from a detector or a physics generator.
"""

from pathlib import Path

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

FOLDER = Path(__file__).resolve().parent / "anomaly-trigger"
SEED = 1
TRAINING_EVENTS = 40000
BACKGROUND_EVENTS = 6000
SIGNAL_EVENTS = 1000

# An event has eight objects, each as (pT, eta, phi). One that is absent is all zeros.
MISSING_ENERGY, ELECTRONS, MUONS, JETS = slice(0, 1), slice(1, 3), slice(3, 5), slice(5, 8)
OBJECTS = 8
LARGEST_PT, LARGEST_ETA, PHI_STEPS = 1023, 114, 144

# The energy of background events falls off exponentially.
LEAST_ENERGY = 20.0
TRUE_SLOPE = 25.0
# The test events are drawn with a longer tail and weighted back, so that a few thousand reach a low rate.
DRAWN_SLOPE = 90.0

Floats = NDArray[np.float64]
Events = NDArray[np.int16]


def background_momenta(random: np.random.Generator, energy: Floats) -> Floats:
    count = len(energy)
    shares = np.zeros((count, OBJECTS))
    shares[:, MISSING_ENERGY] = 0.3
    shares[:, ELECTRONS] = np.array([0.4, 0.2]) * (random.random((count, 2)) < [0.5, 0.2])
    shares[:, MUONS] = np.array([0.15, 0.1]) * (random.random((count, 2)) < [0.1, 0.02])
    shares[:, JETS] = [1.0, 0.7, 0.35]
    return shares * energy[:, None] * random.lognormal(0, 0.2, shares.shape)


def drawn_energy(random: np.random.Generator, count: int, slope: float) -> Floats:
    return LEAST_ENERGY + random.exponential(slope, count)


def signal_momenta(random: np.random.Generator, objects: slice, typical: float) -> Floats:
    """Background, with harder objects of one kind."""
    momenta = background_momenta(random, drawn_energy(random, SIGNAL_EVENTS, TRUE_SLOPE))
    momenta[:, objects] += typical * random.lognormal(0, 0.45, momenta[:, objects].shape)
    return momenta


def digitised(random: np.random.Generator, momenta: Floats) -> Events:
    pt = np.minimum(np.round(momenta), LARGEST_PT)
    eta = np.clip(np.round(random.normal(0, 12, pt.shape)), -LARGEST_ETA, LARGEST_ETA)
    eta[:, MISSING_ENERGY] = 0
    # Azimuths are counted from the leading jet, and the others recoil against it.
    phi = np.round(random.normal(PHI_STEPS / 2, 8, pt.shape)) % PHI_STEPS
    phi[:, JETS.start] = 0
    objects = np.stack([pt, eta, phi], axis=-1) * (pt > 0)[..., None]
    return np.asarray(objects.reshape(len(pt), -1), np.int16)


def autoencoder() -> keras.Model:
    objects = keras.Input((3 * OBJECTS,), name="objects")
    x = layers.BatchNormalization(epsilon=1.0, momentum=0.9, name="norm")(objects)
    x = layers.Dense(12, activation="relu", name="encoder")(x)
    x = layers.Dense(5, name="latent")(x)
    x = layers.Dense(12, activation="relu", name="decoder")(x)
    return keras.Model(objects, layers.Dense(3 * OBJECTS, name="rebuilt")(x), name="anomaly-trigger-made-up")


def trained(events: Events) -> keras.Model:
    # It learns targets of about unit size, and its last layer is then scaled to give counts.
    scale = 32.0
    model = autoencoder()
    model.compile(keras.optimizers.AdamW(0.005, weight_decay=0.02), "mse")
    model.fit(events.astype(np.float32), events / scale, batch_size=250, epochs=25, verbose=0)
    *hidden, kernel, bias = model.get_weights()
    # A copy that was never compiled is saved without the optimiser's state.
    copy = autoencoder()
    copy.set_weights([*hidden, scale * kernel, scale * bias])
    return copy


def main() -> None:
    keras.utils.set_random_seed(SEED)
    random = np.random.default_rng(SEED)
    model = trained(digitised(random, background_momenta(random, drawn_energy(random, TRAINING_EVENTS, TRUE_SLOPE))))

    energy = drawn_energy(random, BACKGROUND_EVENTS, DRAWN_SLOPE)
    samples = [
        background_momenta(random, energy),
        signal_momenta(random, MUONS, 55),
        signal_momenta(random, MISSING_ENERGY, 85),
    ]
    events = digitised(random, np.concatenate(samples))
    labels = np.repeat(np.arange(len(samples), dtype=np.uint8), [len(sample) for sample in samples])
    weights = np.ones(len(events), np.float32)
    excess = energy - LEAST_ENERGY
    weights[labels == 0] = DRAWN_SLOPE / TRUE_SLOPE * np.exp(excess / DRAWN_SLOPE - excess / TRUE_SLOPE)

    order = random.permutation(len(events))
    FOLDER.mkdir(exist_ok=True)
    model.save(FOLDER / "model.keras")
    for name, array in (("x", events), ("y", labels), ("weights", weights)):
        np.save(FOLDER / f"{name}.npy", array[order])


if __name__ == "__main__":
    main()
