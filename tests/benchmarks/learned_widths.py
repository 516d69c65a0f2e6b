#!/usr/bin/env python3
"""Emulates an HGQ2 model with Lutra and with alkaid's interpreter, on one thread each.

Exits with 1 if any output differs, or if Lutra is not 5 times as fast. Run it with a Python that has hgq2 and alkaid.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from bench import duration, print_table
from numpy.typing import NDArray
from tools import Lutra, now

GOAL = 5
SAMPLES = 200_000
REPETITIONS = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an HGQ2 model with one input and one output")
    parser.add_argument("inputs", type=Path, help="a .npy file whose rows are repeated as its data")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build", help="the build tree")
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall", help="cpu is steadier on a busy machine")
    return parser.parse_args()


def traced_by_alkaid(model: Path) -> Any:
    os.environ.setdefault("KERAS_BACKEND", "jax")
    import hgq  # noqa: F401  # It makes its layers known to Keras.
    import keras
    from alkaid.converter import trace_model
    from alkaid.trace import trace

    return trace(*trace_model(keras.models.load_model(model, compile=False)))


def interpret(graph: Any, rows: NDArray[np.float64], clock: str) -> tuple[NDArray[np.float64], float]:
    """The outputs, and the median of the seconds that they take."""
    seconds = []
    for _ in range(REPETITIONS):
        start = now(clock)
        outputs = graph.predict(rows, n_threads=1)
        seconds.append(now(clock) - start)
    return outputs, statistics.median(seconds)


def main() -> int:
    arguments = parse_arguments()
    given = np.load(arguments.inputs)
    rows = np.resize(given, (SAMPLES, *given.shape[1:])).astype(np.float64)
    theirs, peer_seconds = interpret(traced_by_alkaid(arguments.model), rows.reshape(SAMPLES, -1), arguments.clock)

    lutra = Lutra(arguments.build.resolve(), arguments.clock)
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch) / "x.npy", Path(scratch) / "y.npy"
        np.save(inputs, rows)
        timing = lutra.measure("emulate", model=arguments.model, input=inputs, output=outputs, repeat=REPETITIONS)
        differing = np.count_nonzero(np.load(outputs).reshape(theirs.shape) != theirs)

    ratio = peer_seconds / timing.seconds
    row = (
        f"{timing.multiplies:,}",
        duration(peer_seconds / SAMPLES),
        duration(timing.per_sample),
        f"{ratio:.1f}",
        f"{differing} of {theirs.size:,}",
    )
    header = ("Multiplies", "alkaid", "Lutra", "Times faster", "Outputs differing")
    print_table(f"One sample on one thread ({timing.target})", header, [row])
    return 0 if differing == 0 and ratio >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
