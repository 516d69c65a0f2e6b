#!/usr/bin/env python3
"""Has Lutra and alkaid write Verilog for constant matrices, and prints the table of docs/adder-graphs.md.

Inputs are signed and have 8 bits, and neither design has registers. Both go through the `make synth` of Lutra's export.
Exits with 1 if Lutra's LUTs are not within the goal, or if its longest path is longer than alkaid's.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from tools import now, run_program

Matrix = NDArray[np.int64]

INPUT_BITS = 8
# Inputs, outputs and the bits of a weight.
RANDOM_SHAPES = ((8, 8, 8), (16, 16, 4), (16, 16, 8), (32, 32, 4), (32, 32, 8))
# Of Lutra's counted LUTs over alkaid's own estimate, which is below its count.
GOAL = 0.75
# How much slower than its fastest graph alkaid's may be, in its units of about 0.75 adders.
PEER_SLACK = 2


@dataclass(frozen=True)
class Result:
    estimated_luts: int
    luts: int
    delay_ns: float
    seconds: float


def random_matrices() -> dict[str, Matrix]:
    random = np.random.default_rng(0)
    return {
        f"random-{inputs}x{outputs}-{bits}bit": random.integers(-(2 ** (bits - 1)), 2 ** (bits - 1), (inputs, outputs))
        for inputs, outputs, bits in RANDOM_SHAPES
    }


def write_model(matrix: Matrix, folder: Path) -> tuple[Path, Path]:
    """The product as an ONNX file, and a config with the types that make it exact."""
    x, y = (
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", size])
        for name, size in zip("xy", matrix.shape, strict=True)
    )
    weights = onnx.numpy_helper.from_array(matrix.astype(np.float32), "weights")
    product = onnx.helper.make_node("MatMul", ["x", "weights"], ["y"], name="product")
    model, config = folder / "matrix.onnx", folder / "design.json"
    onnx.save(onnx.helper.make_model(onnx.helper.make_graph([product], "matrix", [x], [y], [weights])), model)
    bits = int(np.abs(matrix).max()).bit_length() + 1
    types = {
        "x": {"result": f"ap_fixed<{INPUT_BITS},{INPUT_BITS}>"},
        "product": {"weight": f"ap_fixed<{bits},{bits}>", "result": "auto"},
    }
    config.write_text(json.dumps({"Lutra": 1, "LayerName": {name: {"Precision": types[name]} for name in types}}))
    return model, config


def figure_in(text: str, pattern: str) -> int:
    found = re.search(pattern, text, re.MULTILINE)
    if not found:
        sys.exit(f"Yosys's output has no line like {pattern}")
    return int(found[1])


def synthesise(project: Path) -> tuple[int, float]:
    """The physical LUTs, and the longest path by the delays of Yosys's cells, in nanoseconds."""
    with (project / "scripts" / "yosys.ys").open("a") as script:
        script.write("read_verilog -overwrite -lib -specify +/xilinx/cells_sim.v\nsta\n")
    report = run_program(Path("make"), ["-C", project, "synth"])
    log = (project / "yosys" / "yosys.log").read_text()
    return figure_in(report, r"^lut: (\d+)"), figure_in(log, r"^Latest arrival time in .* is (\d+)") / 1000


def export_with_lutra(program: Path, matrix: Matrix, project: Path) -> tuple[str, int, float]:
    """The top module, Lutra's own count and the seconds. The Verilog is checked against the emulator."""
    model, config = write_model(matrix, project.parent)
    design = [model, "--config", config, "--backend", "verilog", "--set", "cycles=0", "--json"]
    start = now("cpu")
    top = json.loads(run_program(program, ["export", *design, "--output", project]))["top"]
    seconds = now("cpu") - start
    run_program(Path("make"), ["-C", project, "icarus"])
    return top, json.loads(run_program(program, ["estimate", *design]))["lut"], seconds


def export_with_alkaid(matrix: Matrix, folder: Path, top: str) -> tuple[int, float]:
    """Its own estimate and the seconds."""
    from alkaid.codegen import RTLModel
    from alkaid.trace import FVArray, trace

    start = now("cpu")
    sign, whole, fraction = (np.full(len(matrix), bits) for bits in (1, INPUT_BITS - 1, 0))
    inputs = FVArray.from_kif(sign, whole, fraction, solver_options={"hard_dc": PEER_SLACK})
    RTLModel(trace(inputs, inputs @ matrix), folder, top, n_stages=0, ternary_fuse=True).write()
    seconds = now("cpu") - start
    return round(json.loads((folder / "metadata.json").read_text())["cost"]), seconds


def compare(program: Path, matrix: Matrix, folder: Path) -> tuple[Result, Result]:
    ours, theirs = folder / "lutra", folder / "alkaid"
    folder.mkdir(parents=True)
    top, our_estimate, our_seconds = export_with_lutra(program, matrix, ours)
    their_estimate, their_seconds = export_with_alkaid(matrix, theirs, top)

    shutil.copy(ours / "Makefile", theirs)
    script = shutil.copytree(ours / "scripts", theirs / "scripts") / "yosys.ys"
    sources = " ".join(sorted(str(path.relative_to(theirs)) for path in (theirs / "src").rglob("*.v")))
    script.write_text(re.sub(r"(?m)^read_verilog .*", f"read_verilog -defer -sv {sources}", script.read_text()))
    return (
        Result(our_estimate, *synthesise(ours), our_seconds),
        Result(their_estimate, *synthesise(theirs), their_seconds),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "matrices", nargs="*", type=Path, help=".npy files of integers, inputs by outputs, or folders of them"
    )
    parser.add_argument("--program", type=Path, default=Path("build/app/lutra-cli"))
    parser.add_argument("--folder", type=Path, help="a new folder in which to keep the files")
    arguments = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    files = [file for path in arguments.matrices for file in (sorted(path.glob("*.npy")) if path.is_dir() else [path])]
    if arguments.matrices and not files:
        parser.error("there is no .npy file in those folders")
    matrices = {file.stem: np.load(file).astype(np.int64) for file in files} or random_matrices()

    columns = ["Matrix", "alkaid's estimate", "alkaid's LUTs", "Lutra's count", "Lutra's LUTs", "Ratio"]
    columns += ["alkaid, ns", "Lutra, ns", "alkaid, s", "Lutra, s"]
    print("| " + " | ".join(columns) + " |\n" + "| --- " * len(columns) + "|")
    ratios, slower = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for name, matrix in matrices.items():
            ours, theirs = compare(arguments.program, matrix, (arguments.folder or Path(scratch)) / name)
            ratios.append(ours.luts / theirs.estimated_luts)
            if ours.delay_ns > theirs.delay_ns:
                slower.append(name)
            luts = (theirs.estimated_luts, theirs.luts, ours.estimated_luts, ours.luts)
            times = (theirs.delay_ns, ours.delay_ns, theirs.seconds, ours.seconds)
            cells = [name, *(f"{n:,}" for n in luts), f"{ratios[-1]:.2f}", *(f"{time:.1f}" for time in times)]
            print("| " + " | ".join(cells) + " |", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean of the ratios: {mean:.3f} (goal {GOAL}). Longer paths: {', '.join(slower) or 'none'}.")
    return 0 if mean <= GOAL and not slower else 1


if __name__ == "__main__":
    sys.exit(main())
