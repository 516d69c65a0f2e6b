#!/usr/bin/env python3
"""Emulates an HGQ2 model with Lutra and with alkaid's interpreter, on one thread each.

Exits with 1 if any output differs, or if Lutra is not 5 times as fast. Run it with a Python that has hgq2 and alkaid.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from bench import duration, print_table
from numpy.typing import NDArray
from tools import Lutra

GOAL = 5
SAMPLES = 200_000
REPETITIONS = 9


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


def interpret(graph: Any, rows: NDArray[Any], clock: str) -> tuple[NDArray[np.float64], float]:
    """The outputs, and the median of the seconds that they take."""
    now = time.perf_counter if clock == "wall" else time.process_time
    seconds = []
    for _ in range(REPETITIONS):
        start = now()
        outputs = graph.predict(rows, n_threads=1)
        seconds.append(now() - start)
    return outputs, statistics.median(seconds)


def compare(lutra: Lutra, model: Path, graph: Any, rows: NDArray[Any]) -> tuple[list[str], bool]:
    """A row of the table, and whether it meets the goal."""
    theirs, peer_seconds = interpret(graph, rows.reshape(len(rows), -1), lutra.clock)
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch) / "x.npy", Path(scratch) / "y.npy"
        np.save(inputs, rows)
        ours = lutra.measure("emulate", model=model, input=inputs, output=outputs, repeat=REPETITIONS)
        differing = np.count_nonzero(np.load(outputs).reshape(theirs.shape) != theirs)
    ratio = peer_seconds / ours.seconds
    speeds = [duration(peer_seconds / len(rows)), duration(ours.per_sample), f"{ratio:.1f}"]
    return [str(rows.dtype), *speeds, f"{differing} of {theirs.size:,}"], differing == 0 and ratio >= GOAL


def main() -> int:
    arguments = parse_arguments()
    lutra = Lutra(arguments.build.resolve(), arguments.clock)
    graph = traced_by_alkaid(arguments.model)
    given = np.load(arguments.inputs)
    rows = np.resize(given, (SAMPLES, *given.shape[1:]))
    results = [compare(lutra, arguments.model, graph, rows.astype(kind)) for kind in (np.float32, np.float64)]
    header = ("Data", "alkaid", "Lutra", "Times faster", "Outputs differing")
    print_table("One sample on one thread", header, [row for row, _ in results])
    return 0 if all(is_met for _, is_met in results) else 1


if __name__ == "__main__":
    sys.exit(main())
