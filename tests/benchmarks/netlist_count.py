#!/usr/bin/env python3
"""Holds Lutra's count of Verilog designs against Yosys's, and prints the table behind docs/netlist.md.

Each of twelve small networks, or of the given model files, is built in three styles. Exits with 1 if the count of LUTs
is further from Yosys's than the goals allow.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from tools import run_program

MEDIAN_GOAL = 0.05
WORST_GOAL = 0.10
FIGURES = ("lut", "ff", "dsp", "bram18")
STYLES = {
    "narrow": {"precision": "ap_fixed<6,2,AP_RND_CONV,AP_SAT>", "cycles": "0"},
    "middle": {"precision": "ap_fixed<8,3,AP_RND,AP_SAT>", "clock": "3"},
    "wide": {"precision": "ap_fixed<12,4>", "strategy": "latency", "cycles": "4"},
}


class Chain:
    """An ONNX graph in which each node reads the one before."""

    def __init__(self, *shape: int) -> None:
        self.shape = shape
        self.random = np.random.default_rng(0)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[onnx.TensorProto] = []
        self.last = "x"

    def then(self, operator: str, *others: str | tuple[int, ...], **attributes: Any) -> "Chain":
        """Further operands are names, or the shapes of random weights."""
        operands = [self.last, *(other if isinstance(other, str) else self.constant(other) for other in others)]
        self.last = f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(operator, operands, [self.last], name=self.last, **attributes))
        return self

    def dense(self, inputs: int, outputs: int) -> "Chain":
        return self.then("Gemm", (inputs, outputs), (outputs,))

    def constant(self, shape: tuple[int, ...]) -> str:
        values = self.random.normal(0, 0.5, shape).astype(np.float32)
        self.weights.append(onnx.numpy_helper.from_array(values, f"weights{len(self.weights)}"))
        return str(self.weights[-1].name)

    def save(self, path: Path) -> Path:
        x = onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["batch", *self.shape])
        y = onnx.helper.make_tensor_value_info(self.last, onnx.TensorProto.FLOAT, None)
        graph = onnx.helper.make_graph(self.nodes, path.stem, [x], [y], self.weights)
        onnx.save(onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 17)]), path)
        return path


NETWORKS: dict[str, Callable[[], Chain]] = {
    "dense": lambda: Chain(8).dense(8, 6),
    "perceptron": lambda: Chain(5).dense(5, 6).then("Relu").dense(6, 3),
    "residual": lambda: Chain(6).dense(6, 6).then("Relu").then("Add", "x"),
    "leaky": lambda: Chain(5).dense(5, 6).then("LeakyRelu", alpha=0.1),
    "convolution": lambda: Chain(2, 5).then("Conv", (2, 2, 3), (2,), pads=[1, 1]).then("Relu"),
    "scaling": lambda: Chain(24).then("Mul", (24,)).then("Add", (24,)),
    "max_pool": lambda: Chain(2, 4, 6).then("MaxPool", kernel_shape=[2, 2], strides=[2, 2]),
    "mean_pool": lambda: Chain(6, 3, 3).then("GlobalAveragePool"),
    "product": lambda: Chain(5).dense(5, 5).then("Mul", "x"),
    "sigmoid": lambda: Chain(5).dense(5, 5).then("Sigmoid"),
    "tanh": lambda: Chain(4).dense(4, 4).then("Tanh").dense(4, 3),
    "softmax": lambda: Chain(5).dense(5, 4).then("Softmax"),
}


def compare(program: Path, model: Path, style: dict[str, str], project: Path) -> dict[str, tuple[int, int]]:
    """Each figure as Lutra counts it, and as Yosys does."""
    settings = [word for knob, value in style.items() for word in ("--set", f"{knob}={value}")]
    design = [model, "--backend", "verilog", *settings]
    ours = json.loads(run_program(program, ["estimate", *design, "--json"]))
    run_program(program, ["export", *design, "--output", project])
    theirs = dict(re.findall(r"(?m)^(\w+): (\d+)$", run_program(Path("make"), ["-C", project, "synth"])))
    return {figure: (ours[figure], int(theirs[figure])) for figure in FIGURES}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="model files, in place of the twelve networks")
    parser.add_argument("--program", type=Path, default=Path("build/app/lutra-cli"))
    arguments = parser.parse_args()

    columns = ["Network", "Style", *(f"{figure}, Lutra / Yosys" for figure in FIGURES), "Error of the LUTs"]
    print("| " + " | ".join(columns) + " |\n" + "| --- " * len(columns) + "|")
    errors: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for model in arguments.models or [make().save(folder / f"{name}.onnx") for name, make in NETWORKS.items()]:
            for name, style in STYLES.items():
                figures = compare(arguments.program, model, style, folder / f"design{len(errors)}")
                ours, theirs = figures["lut"]
                errors.append((ours - theirs) / max(theirs, 1))
                pairs = (f"{a:,} / {b:,}" for a, b in figures.values())
                print("| " + " | ".join([model.stem, name, *pairs, f"{errors[-1]:+.1%}"]) + " |", flush=True)
    median, worst = statistics.median(map(abs, errors)), max(map(abs, errors))
    print(f"\nOver {len(errors)} designs, the LUTs are off by {median:.1%} in the median and {worst:.1%} at worst.")
    return 0 if median <= MEDIAN_GOAL and worst <= WORST_GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
