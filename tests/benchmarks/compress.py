#!/usr/bin/env python3
"""Makes the table of docs/compress.md: what `lutra-cli compress` reaches, beside uniform designs and HGQ2.

Each design learns from the first rows of its case, and is judged here on the others, which no tool has seen.
LUTs are Lutra's count of the Verilog up to the logits. The autoencoder needs Keras, and --hgq needs HGQ2.
"""

import argparse
import itertools
import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tools import now, run_program

Rows = NDArray[np.float64]
EXAMPLES = Path(__file__).parents[2] / "resources" / "examples"
UNIFORM_BITS = range(3, 17)
HGQ_SNAPSHOTS = 20
HGQ_FIRST_BETA, HGQ_LAST_BETA = 1e-7, 1e-3


def weighted_auc(scores: Rows, signal: Rows) -> float:
    """Each row counts as signal by its weight, and as background by the rest. A tie counts half."""
    levels = np.unique(scores, return_inverse=True)[1]
    signals, backgrounds = np.bincount(levels, signal), np.bincount(levels, 1 - signal)
    return float(signals @ (np.cumsum(backgrounds) - backgrounds / 2) / signals.sum() / backgrounds.sum())


def expected_auc(outputs: Rows, exact: Rows, _: Rows) -> float:
    return float(np.mean([weighted_auc(scores, chances) for scores, chances in zip(outputs.T, exact.T, strict=True)]))


def anomaly_auc(outputs: Rows, exact: Rows, rows: Rows) -> float:
    """The tenth of the rows that float reproduces worst is the signal."""
    wanted = ((exact - rows) ** 2).mean(axis=1)
    return weighted_auc(((outputs - rows) ** 2).mean(axis=1), (wanted > np.quantile(wanted, 0.9)).astype(np.float64))


@dataclass(frozen=True)
class Case:
    model: Path
    rows: Rows
    given_rows: int
    metric: str = "auc"
    score: Callable[[Rows, Rows, Rows], float] = expected_auc


def autoencoder(folder: Path) -> Case:
    import keras
    from sklearn.datasets import load_digits

    rows = np.random.default_rng(1).permutation(load_digits().data / 16)
    keras.utils.set_random_seed(1)
    hidden = [keras.layers.Dense(units, "relu") for units in (32, 8, 32)]
    model = keras.Sequential([keras.Input((64,)), *hidden, keras.layers.Dense(64)])
    model.compile(keras.optimizers.Adam(3e-3), "mse")
    model.fit(rows, rows, batch_size=128, epochs=100, verbose=0)
    model.save(folder / "autoencoder.keras")
    return Case(folder / "autoencoder.keras", rows, 1024, "anomaly_auc_mse", anomaly_auc)


def case_named(name: str, jets: Path, folder: Path) -> Case:
    if name == "autoencoder":
        return autoencoder(folder)
    if name.startswith("digits"):
        return Case(EXAMPLES / name / "model.keras", np.load(EXAMPLES / name / "x.npy"), 300)
    return Case(jets / name / "model.h5", np.load(jets / name / "x.npy"), 512)


class Judge:
    def __init__(self, program: Path, case: Case, folder: Path) -> None:
        self.program, self.case, self.folder = program, case, folder
        self.given, self.unseen = folder / "given.npy", folder / "unseen.npy"
        np.save(self.given, case.rows[: case.given_rows])
        np.save(self.unseen, case.rows[case.given_rows :])
        self.exact = self.outputs(self.unseen, case.model, "--float")

    def run(self, *words: object) -> Any:
        return json.loads(run_program(self.program, [*words, "--json"]))

    def outputs(self, rows: Path, *source: object) -> Rows:
        self.run("predict", *source, "--input", rows, "--output", self.folder / "outputs.npy")
        return np.asarray(np.load(self.folder / "outputs.npy"))

    def loss(self, *source: object) -> float:
        rows, score = np.load(self.unseen), self.case.score
        return score(self.exact, self.exact, rows) - score(self.outputs(self.unseen, *source), self.exact, rows)

    def luts(self, *source: object) -> int:
        return int(self.run("estimate", *source, "--backend", "verilog", "--set", "softmax_form=skip")["lut"])

    def uniform_luts(self, limit: float) -> int | None:
        """Of the narrowest design of `fit --bits N` that keeps the limit on the unseen rows themselves."""
        design = self.folder / "uniform.json"
        for bits in UNIFORM_BITS:
            self.run("fit", self.case.model, "--input", self.given, "--bits", bits, "--output", design)
            if self.loss(self.case.model, "--config", design) <= limit:
                return self.luts(self.case.model, "--config", design)
        return None


def hgq_snapshots(judge: Judge, seconds: float, clock: str) -> Iterator[Path]:
    """Distils a chain of dense layers in HGQ2 from its float weights, while the price of a bit operation rises."""
    import keras
    from hgq.config import LayerConfigScope
    from hgq.layers import QDense
    from hgq.utils import trace_minmax

    teacher = keras.models.load_model(judge.case.model, compile=False)
    dense = [layer for layer in teacher.layers if isinstance(layer, keras.layers.Dense)]
    with LayerConfigScope(enable_ebops=True, beta0=HGQ_FIRST_BETA):
        layers = [QDense(layer.units, activation=None if layer is dense[-1] else "relu") for layer in dense]
    student = keras.Sequential([keras.Input(teacher.input_shape[1:]), *layers, keras.layers.Softmax()])
    for own, taught in zip(layers, dense, strict=True):
        own.kernel.assign(taught.kernel)
        own.bias.assign(taught.bias)
    student.compile(keras.optimizers.Adam(3e-3), "categorical_crossentropy", steps_per_execution=64)
    rows, chances = np.load(judge.given), judge.outputs(judge.given, judge.case.model, "--float")
    repeated = np.tile(rows, (32, 1)), np.tile(chances, (32, 1))
    for beta in np.geomspace(HGQ_FIRST_BETA, HGQ_LAST_BETA, HGQ_SNAPSHOTS):
        for layer in layers:
            layer._beta.assign(beta)
        end = now(clock) + seconds / HGQ_SNAPSHOTS
        while now(clock) < end:
            student.fit(*repeated, batch_size=256, verbose=0)
        trace_minmax(student, rows)
        student.save(judge.folder / "hgq.keras")
        yield judge.folder / "hgq.keras"


def hgq_luts(judge: Judge, limit: float, seconds: float, clock: str) -> int | None:
    """Of the smallest snapshot that keeps the limit on the unseen rows themselves."""
    kept = (judge.luts(file) for file in hgq_snapshots(judge, seconds, clock) if judge.loss(file) <= limit)
    return min(kept, default=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jets", type=Path, help="holds jet-tagger and jet-deep-sets, each with model.h5 and x.npy")
    parser.add_argument("--cases", nargs="+", default=["jet-tagger", "jet-deep-sets", "digits-conv", "autoencoder"])
    parser.add_argument("--limits", nargs="+", type=float, default=[0.002, 0.005, 0.01])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--hgq", type=float, metavar="FACTOR", help="gives HGQ2 so many times as long on jet-tagger")
    parser.add_argument("--no-uniform", action="store_true", help="leaves out the uniform designs")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    parser.add_argument("--cli", type=Path, default=Path("build/app/lutra-cli"))
    arguments = parser.parse_args()

    print("| Model | Limit | Loss on unseen rows | LUTs | Uniform design | Times fewer | Seconds | HGQ2 |")
    print("| --- " * 8 + "|")
    for name in arguments.cases:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            case = case_named(name, arguments.jets, folder)
            judge, design = Judge(arguments.cli, case, folder), folder / "compressed.json"
            for limit, seed in itertools.product(arguments.limits, arguments.seeds):
                start = now(arguments.clock)
                goal = ("--max-loss", f"{case.metric}={limit}", "--seed", seed, "--output", design)
                luts = judge.run("compress", case.model, "--input", judge.given, *goal)["logit_lut"]
                seconds = now(arguments.clock) - start
                uniform = None if arguments.no_uniform else judge.uniform_luts(limit)
                races = arguments.hgq and name == "jet-tagger"
                peer = (hgq_luts(judge, limit, arguments.hgq * seconds, arguments.clock) or "none") if races else ""
                ratio = f"{uniform:,} | {uniform / luts:.0f}" if uniform else " | "
                loss = judge.loss(case.model, "--config", design)
                print(f"| {name} | {limit} | {loss:.4f} | {luts:,} | {ratio} | {seconds:.0f} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
