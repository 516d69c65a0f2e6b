"""Measures the memory that lutra-cli evaluate takes beyond the data, on ten million events in ROOT and Parquet.

The events repeat those of x.npy and y.npy beside the model, with noise, so that few scores tie.
The exit status is 1 above 2 GB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import uproot

GOAL = 2e9
STEP = 100_000


def events(x, y, generator):
    rows = generator.integers(len(x), size=STEP)
    noise = generator.random((STEP, x.shape[1]), np.float32) * np.float32(0.2 * x.std())
    return {"x": (x[rows] + noise).astype(x.dtype), "label": y[rows], "weight": generator.random(STEP)}


def write_files(folder, x, y, count):
    generator = np.random.default_rng(1)
    with uproot.recreate(folder / "most.root", compression=None) as file:
        tree = file.mktree("events", {"x": (x.dtype, x.shape[1:]), "label": y.dtype, "weight": np.float64})
        for _ in range(count // STEP - 1):
            tree.extend(events(x, y, generator))
    rest = events(x, y, generator)
    pq.write_table(pa.table({**rest, "x": list(rest["x"])}), folder / "rest.parquet")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--cli", type=Path, default=Path("build/app/lutra-cli"))
    parser.add_argument("--events", type=int, default=10_000_000)
    arguments = parser.parse_args()
    x, y = (np.load(arguments.model.parent / name) for name in ("x.npy", "y.npy"))
    x = x.reshape(len(x), -1)
    y = (y.argmax(axis=1) if y.ndim > 1 else y).astype(np.int32)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, x, y, arguments.events)
        most = f"{folder}/most.root:events"
        data = ["--input", f"{most}:x", "--input", f"{folder}/rest.parquet:x"]
        truth = ["--labels", f"{most}:label", "--labels", f"{folder}/rest.parquet:label"]
        weights = ["--event-weights", f"{most}:weight", "--event-weights", f"{folder}/rest.parquet:weight"]
        process = subprocess.Popen([arguments.cli, "evaluate", arguments.model, *data, *truth, *weights])
        _, status, usage = os.wait4(process.pid, 0)

    inputs = arguments.events * x[0].nbytes
    beyond = usage.ru_maxrss * 1024 - inputs
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{inputs / 1e9:.2f} GB of inputs, {beyond / 1e9:.2f} GB beyond them at the peak, {seconds:.0f} s of CPU")
    sys.exit(1 if status != 0 or beyond > GOAL else 0)


if __name__ == "__main__":
    main()
