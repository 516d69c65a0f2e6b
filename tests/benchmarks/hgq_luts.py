#!/usr/bin/env python3
"""Compares the LUTs of unrolled HGQ2 models with alkaid's own estimate, and prints the table of docs/hgq.md.

Neither design has registers. Exits with 1 unless Lutra's is the smaller for every model.
Run it with a Python that has hgq2 and alkaid.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from tools import run_program


def estimate_of_alkaid(model: Path, folder: Path) -> int:
    """For its smallest design: no limit on depth, and three-input adders."""
    os.environ.setdefault("KERAS_BACKEND", "jax")
    import hgq  # noqa: F401  # It makes its layers known to Keras.
    import keras
    from alkaid.codegen import RTLModel
    from alkaid.converter import trace_model
    from alkaid.trace import trace

    graph = trace(*trace_model(keras.models.load_model(model, compile=False), solver_options={"hard_dc": -1}))
    RTLModel(graph, folder, "peer", n_stages=0, ternary_fuse=True).write()
    return round(float(json.loads((folder / "metadata.json").read_text())["cost"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, help="HGQ2 models without recurrent layers")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build/app/lutra-cli")
    arguments = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", "1")

    print("| Model | alkaid's estimate | Lutra's count | Ratio | Lutra's DSPs |\n" + "| --- " * 5 + "|")
    is_smaller = True
    for model in arguments.models:
        design = [model, "--backend", "verilog", "--set", "cycles=0", "--json"]
        ours = json.loads(run_program(arguments.program, ["estimate", *design]))
        with tempfile.TemporaryDirectory() as scratch:
            theirs = estimate_of_alkaid(model, Path(scratch))
        name = model.parent.name if model.stem == "model" else model.stem
        print(f"| {name} | {theirs:,} | {ours['lut']:,} | {ours['lut'] / theirs:.2f} | {ours['dsp']} |", flush=True)
        is_smaller = is_smaller and ours["lut"] < theirs and ours["dsp"] == 0
    return 0 if is_smaller else 1


if __name__ == "__main__":
    sys.exit(main())
