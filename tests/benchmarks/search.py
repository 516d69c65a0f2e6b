#!/usr/bin/env python3
"""Compares what `lutra-cli search` finds with the smallest uniform design that loses as little, for docs/explore.md.

Both designs are judged by `evaluate` and `estimate` on all rows, and not by what the search says of itself.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Lower is better in these, and they take targets in place of labels.
ERROR_METRICS = ("mae", "mse")
# The default part, xcvu13p.
PART_LUTS = 1_728_000
PART_DSPS = 12_288
UNIFORM_BITS = range(2, 25)


@dataclass(frozen=True)
class Case:
    program: Path
    folder: Path
    metric: str
    max_loss: float

    def run(self, command: str, *options: str | Path) -> Any:
        words = [self.program, command, self.folder / "model.h5", "--json", *options]
        finished = subprocess.run(words, check=False, capture_output=True, text=True)
        if finished.returncode != 0:
            sys.exit(finished.stderr)
        return json.loads(finished.stdout)

    @property
    def inputs(self) -> tuple[str, Path]:
        return "--input", self.folder / "x.npy"

    @property
    def truth(self) -> tuple[str, Path]:
        return "--targets" if self.metric in ERROR_METRICS else "--labels", self.folder / "y.npy"

    def loss_of(self, design: Path) -> float:
        scores = self.run("evaluate", *self.inputs, *self.truth, "--metric", self.metric, "--config", design)
        rise = float(scores["fixed"][self.metric] - scores["float"][self.metric])
        return rise if self.metric in ERROR_METRICS else -rise

    def area_of(self, design: Path) -> float:
        estimate = self.run("estimate", "--config", design)
        return float(estimate["lut"] / PART_LUTS + estimate["dsp"] / PART_DSPS)

    def fit_uniform(self, design: Path) -> int:
        """Writes the narrowest design of `fit --bits N` that meets the loss, and returns N."""
        for bits in UNIFORM_BITS:
            self.run("fit", *self.inputs, "--bits", str(bits), "--output", design)
            if self.loss_of(design) <= self.max_loss:
                return bits
        sys.exit(f"{self.folder}: no uniform design meets the loss")


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def compare(case: Case, limits: list[str], scratch: Path) -> bool:
    """Prints a row, and returns whether the design that was found keeps to the loss."""
    uniform, found = scratch / "uniform.json", scratch / "found.json"
    bits = case.fit_uniform(uniform)
    goal = ("--max-loss", f"{case.metric}={case.max_loss}", "--minimize", "area")
    cpu, wall = cpu_seconds(), time.perf_counter()
    report = case.run("search", *case.inputs, *case.truth, *goal, *limits, "--output", found)
    cpu, wall = cpu_seconds() - cpu, time.perf_counter() - wall
    loss, area, uniform_area = case.loss_of(found), case.area_of(found), case.area_of(uniform)
    cells = (
        case.folder.name,
        f"{case.metric} {case.max_loss:g}",
        f"{uniform_area:.4g} ({bits} bits)",
        f"{area:.4g}",
        f"{area / uniform_area:.2f}",
        f"{loss:.2g}",
        f"{report['held_out_loss']:.2g}",
        f"{report['evaluations']:,}" + (", stopped" if report["stopped"] else ""),
        f"{cpu:.0f}",
        f"{wall:.0f}",
    )
    print("| " + " | ".join(cells) + " |", flush=True)
    return loss <= case.max_loss


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", metavar="FOLDER:METRIC=LOSS", help="FOLDER holds model.h5, x.npy, y.npy")
    parser.add_argument("--program", type=Path, default=Path("build/app/lutra-cli"))
    parser.add_argument("--effort", help="passed on to the search")
    parser.add_argument("--time-limit", help="passed on to the search")
    arguments = parser.parse_args()
    given = {"--effort": arguments.effort, "--time-limit": arguments.time_limit}
    limits = [word for option, value in given.items() if value is not None for word in (option, value)]

    print("| Model | Limit | Uniform area | Found area | Ratio | Loss | Held out | Designs | CPU, s | Wall, s |")
    print("| --- " * 10 + "|")
    kept = []
    with tempfile.TemporaryDirectory() as scratch:
        for text in arguments.cases:
            folder, _, limit = text.rpartition(":")
            metric, _, loss = limit.partition("=")
            kept.append(compare(Case(arguments.program, Path(folder), metric, float(loss)), limits, Path(scratch)))
    return 0 if all(kept) else 1


if __name__ == "__main__":
    sys.exit(main())
