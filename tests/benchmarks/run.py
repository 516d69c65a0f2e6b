#!/usr/bin/env python3
"""Runs Lutra and hls4ml side by side, and prints the figures of docs/performance.md.

Exits with 1 if any bit differs or a goal is missed. To add a comparison, write a function of a Bench and list it in
COMPARISONS; work that is timed inside Lutra goes into measurements.cpp.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import emulation
import package
import training
import workflow
from bench import Bench, print_machine
from networks import NETWORKS
from tools import Lutra

COMPARISONS: dict[str, Callable[[Bench], None]] = {
    "speed": emulation.compare_speed,
    "threads": emulation.compare_threads,
    "growth": emulation.measure_growth,
    "python": package.compare_predict,
    "training": training.measure_speed,
    "design-point": workflow.compare_design_point,
    "edits": workflow.measure_edits,
    "window": workflow.measure_window,
    "sweep": workflow.compare_sweep,
    "trace": workflow.compare_trace,
    "estimate": workflow.measure_estimate,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=COMPARISONS, help="run this comparison; may repeat")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build", help="the build tree")
    parser.add_argument("--folder", type=Path, help="keep the files here")
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall", help="cpu is steadier on a busy machine")
    for network in NETWORKS:
        parser.add_argument(
            f"--{network.name}",
            type=Path,
            metavar="MODEL",
            help="a .h5 or .keras model of this shape; labelled x.npy and y.npy beside it are repeated as its data",
        )
    arguments = parser.parse_args()
    for program in Lutra(arguments.build, arguments.clock).programs():
        if not program.exists():
            parser.error(f"{program} is missing; build the target benchmarks")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.folder or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        # The programs keep their settings and drafts away from the user's.
        os.environ.update(XDG_CONFIG_HOME=scratch, XDG_STATE_HOME=scratch)
        networks = [replace(network, given=getattr(arguments, network.name)) for network in NETWORKS]
        bench = Bench(Lutra(arguments.build.resolve(), arguments.clock), folder, networks)
        print_machine(bench)
        for name in arguments.only or COMPARISONS:
            COMPARISONS[name](bench)
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.", file=sys.stderr)
    for goal in bench.missed:
        print(f"Missed: {goal}", file=sys.stderr)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
