#!/usr/bin/env python3
"""Prints the tables behind docs/verilog-streams.md.

`fit` searches a design of each model for a part and a frame rate, simulates it in Verilator and counts it in Yosys.
A model is a folder with model.h5 or model.onnx, and its samples in x.npy.

`compare` rebuilds published streamed hls4ml designs from their layers, reuse factors and clocks, with random weights.
It reads one design a line, in the JSON format that lutra-calibrate reads, and exits with 1 if Lutra is slower on any.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from netlist_count import FIGURES, Chain
from tools import run_program

STREAMED = ("--backend", "verilog", "--io", "stream")
LAYER_KINDS = re.compile(r"(conv|pool|zeropad|global_pool)[12]d|dense|batchnorm|activation")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells) + " |", flush=True)


def print_head(*columns: str) -> None:
    print_row(*columns)
    print_row(*["---"] * len(columns))


def fit(arguments: argparse.Namespace, scratch: Path) -> int:
    print_head("Model", "Latency", "II", *(f"{figure}, Lutra / Yosys" for figure in FIGURES))
    for folder in arguments.models:
        [model] = [path for path in folder.glob("model.*") if path.suffix in (".h5", ".onnx")]
        source = [model, "--input", folder / "x.npy"]
        project = (arguments.keep or scratch) / folder.name
        config = project.with_suffix(".json")
        target = [*STREAMED, "--part", arguments.part, "--clock", arguments.clock]
        goal = ["--budget", f"ii={arguments.rate}", "--max-loss", arguments.max_loss, "--effort", arguments.effort]
        run_program(arguments.program, ["search", *source, *target, *goal, "--output", config])
        ours = json.loads(run_program(arguments.program, ["estimate", model, "--config", config, "--json"]))
        run_program(arguments.program, ["export", *source, "--config", config, "--samples", 4, "--output", project])
        # The test bench fails on any bit or cycle that differs from the export's.
        run_program(Path("make"), ["-C", project, "sim"])
        timing = json.loads((project / "sim_timing.json").read_text())
        theirs = dict(re.findall(r"(?m)^(\w+): (\d+)$", run_program(Path("make"), ["-C", project, "synth"])))
        pairs = (f"{ours[figure]:,} / {int(theirs[figure]):,}" for figure in FIGURES)
        print_row(folder.name, timing["latency"], timing["ii"], *pairs)
    return 0


def add_layer(chain: Chain, layer: dict[str, Any], padding: list[int]) -> None:
    kind, inputs, outputs = layer["kind"], layer["n_in"], layer["n_out"]
    if kind.startswith("conv"):
        pads = [cells // 2 for cells in padding] + [cells - cells // 2 for cells in padding]
        weights = (outputs, inputs, *layer["kernel"])
        chain.then("Conv", weights, (outputs,), strides=layer["stride"], pads=pads or [0, 0] * len(layer["kernel"]))
    elif kind.startswith("pool"):
        chain.then("MaxPool", kernel_shape=layer["kernel"], strides=layer["stride"])
    elif kind.startswith("global_pool"):
        chain.then("GlobalMaxPool" if layer["op"] == "max" else "GlobalAveragePool")
    elif kind == "dense":
        chain.then("Flatten").dense(inputs, outputs)
    elif kind == "batchnorm":
        chain.then("Mul", (1,)).then("Add", (1,))
    else:
        chain.then({"softmax": "Softmax", "sigmoid": "Sigmoid"}.get(layer["op"].split("_")[0], "Relu"))


def rebuilt(design: dict[str, Any], path: Path) -> list[object]:
    """The model and its settings. hls4ml lists a convolution's padding as a layer before it."""
    first = design["layers"][0]
    chain = Chain(first["n_in"], *first["in_size"])
    settings: list[object] = ["--clock", design["clock_ns"], "--part", design["part"]]
    padding: list[int] = []
    for layer in design["layers"]:
        if layer["kind"].startswith("zeropad"):
            padding = [after - before for before, after in zip(layer["in_size"], layer["out_size"], strict=True)]
            continue
        add_layer(chain, layer, padding)
        padding = []
        if layer["kind"] == "dense" or layer["kind"].startswith("conv"):
            settings += ["--set", f"{chain.last}:reuse={layer['reuse']}"]
    return [chain.save(path), *STREAMED, "--strategy", "resource", *settings]


def compare(arguments: argparse.Namespace, scratch: Path) -> int:
    print_head("Design", "Figures of", "Latency, hls4ml", "Latency, Lutra", "II, hls4ml", "II, Lutra")
    ratios: list[tuple[float, float]] = []
    for design in map(json.loads, arguments.designs.read_text().splitlines()):
        is_chain = all(LAYER_KINDS.fullmatch(layer["kind"]) for layer in design["layers"])
        # Under the Latency strategy the tool keeps more multipliers than the reuse factor says, so no design matches.
        is_vague = any(layer["strategy"] == "latency" and layer["reuse"] > 1 for layer in design["layers"])
        if design["io_type"] != "io_stream" or not is_chain or is_vague or not design["layers"][0]["in_size"]:
            continue
        stage = "cosim" if (design["results"].get("cosim") or {}).get("ii_max") else "hls"
        theirs = design["results"][stage]
        words = ["estimate", *rebuilt(design, scratch / "model.onnx"), "--json"]
        ours = json.loads(run_program(arguments.program, words))
        print_row(design["id"], stage, theirs["latency_min"], ours["latency"], theirs["ii_max"], ours["ii"])
        ratios.append((ours["latency"] / theirs["latency_min"], ours["ii"] / theirs["ii_max"]))
    for name, column in zip(("latency", "II"), zip(*ratios, strict=True), strict=True):
        print(
            f"\nLutra's {name} is lower in {sum(ratio < 1 for ratio in column)} of {len(column)} designs. It is "
            f"{statistics.median(column):.2f} of hls4ml's in the median, and {max(column):.2f} at worst."
        )
    return int(max(map(max, ratios)) > 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=Path("build/app/lutra-cli"))
    verbs = parser.add_subparsers(required=True)
    fitting = verbs.add_parser("fit")
    fitting.set_defaults(run=fit)
    fitting.add_argument("models", nargs="+", type=Path)
    fitting.add_argument("--part", default="pynq-z2")
    fitting.add_argument("--clock", default="100MHz")
    fitting.add_argument("--rate", default="2kHz", help="samples a second")
    fitting.add_argument("--max-loss", default="0.01")
    fitting.add_argument("--effort", default="1")
    fitting.add_argument("--keep", type=Path, help="a folder for the designs and their projects")
    comparing = verbs.add_parser("compare")
    comparing.set_defaults(run=compare)
    comparing.add_argument("designs", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return int(arguments.run(arguments, Path(scratch)))


if __name__ == "__main__":
    sys.exit(main())
