#!/usr/bin/env python3
"""Runs Lutra and hls4ml side by side, and prints the figures of docs/performance.md.

Exits with 1 if any bit differs or a goal is missed. To add a comparison, write a function of a Bench and list it in
COMPARISONS; work that is timed inside Lutra goes into measurements.cpp.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bench import AUTOMATIC, TRUNCATING, Bench, duration, print_table
from networks import JET, LENET, LSTM, NETWORKS
from tools import Lutra


def compare_speed(bench: Bench) -> None:
    rows = []
    for network in NETWORKS:
        for design, floor_name in ((TRUNCATING, "truncated-floor"), (AUTOMATIC, "exact-floor")):
            case = f"{network.name}, {design}"
            # hls4ml's LSTM compiles only if its accumulator has the type of its result.
            peer_design = TRUNCATING if network is LSTM else design
            few = bench.files(network, design, network.peer_samples)
            theirs, seconds = bench.peer(network, peer_design).predict(few["input"])
            agreement = "not comparable"
            if peer_design == design:
                differing = np.count_nonzero(bench.outputs(few) != theirs)
                bench.require(differing == 0, f"{case}: the same bits as hls4ml")
                agreement = f"{differing} of {theirs.size:,}"
            peer = seconds / network.peer_samples
            ours = bench.lutra.measure("emulate", **bench.files(network, design))
            floor = bench.lutra.measure(floor_name, **bench.files(network, design))
            bench.require(peer >= 200 * ours.per_sample, f"{case}: 200 times hls4ml")
            speeds = (duration(peer), duration(ours.per_sample), f"{peer / ours.per_sample:,.0f}")
            nearness = (duration(floor.per_sample), f"{ours.seconds / floor.seconds:.1f}")
            rows.append((case, f"{ours.multiplies:,}", *speeds, *nearness, agreement))
    header = (
        "Design",
        "Multiplies",
        "hls4ml",
        "Lutra",
        "Times faster",
        "Floor",
        "Times the floor",
        "Outputs differing",
    )
    print_table(f"One sample on one thread ({ours.target})", header, rows)


def compare_threads(bench: Bench) -> None:
    rows = []
    for network in NETWORKS:
        for name, measurement, design in (
            (TRUNCATING, "emulate", TRUNCATING),
            (AUTOMATIC, "emulate", AUTOMATIC),
            ("float", "float", None),
        ):
            files = bench.files(network, design)
            one, two = (bench.lutra.measure(measurement, threads=threads, **files) for threads in (1, 2))
            gain = one.seconds / two.seconds
            bench.require(gain >= 1.7 or design is None, f"{network.name}, {name}: two threads 1.7 times one")
            rows.append((f"{network.name}, {name}", duration(one.per_sample), duration(two.per_sample), f"{gain:.2f}"))
    print_table("One sample, by threads", ("Network, arithmetic", "One thread", "Two threads", "Gain"), rows)


def compare_design_point(bench: Bench) -> None:
    files = bench.files(JET, TRUNCATING)
    peer = bench.peer(JET, TRUNCATING)
    theirs = peer.compile_seconds + peer.predict(files["input"])[1]
    ours = bench.lutra.measure("edit-input", labels=bench.labels(JET, JET.samples), **files)
    bench.require(theirs >= 300 * ours.seconds, "a design point: 300 times hls4ml")
    header = ("hls4ml compile", "hls4ml compile + predict", "Lutra, changed type to AUC", "Times faster")
    row = (duration(peer.compile_seconds), duration(theirs), duration(ours.seconds), f"{theirs / ours.seconds:,.0f}")
    print_table(f"One design point on {JET.samples:,} jets, one thread", header, [row])


def measure_edits(bench: Bench) -> None:
    rows = []
    for network, samples in ((JET, 20_000), (LENET, 4_096)):
        files = {**bench.files(network, samples=samples), "labels": bench.labels(network, samples)}
        times = (bench.lutra.measure(edit, **files).seconds for edit in ("edit-input", "edit-last"))
        rows.append((network.name, f"{samples:,}", *map(duration, times)))
    print_table(
        "From an edit to AUC and estimate, one thread",
        ("Network", "Samples", "Input's type", "Last layer's type"),
        rows,
    )


def measure_growth(bench: Bench) -> None:
    rows = []
    for network in NETWORKS:
        counts = (network.samples // 4, network.samples // 4 * 10)
        few, many = (bench.lutra.measure("emulate", **bench.files(network, samples=count)) for count in counts)
        bench.require(many.seconds <= 11 * few.seconds, f"{network.name}: ten times the samples in 11 times as long")
        bench.require(many.working_bytes <= 1.05 * few.working_bytes, f"{network.name}: flat working memory")
        memory = (f"{timing.working_bytes / 1024:,.0f} KiB" for timing in (few, many))
        rows.append((network.name, f"{counts[0]:,}", f"{many.seconds / few.seconds:.1f}", *memory))
    print_table(
        "Ten times the samples",
        ("Network", "n", "Time, 10 n over n", "Working memory, n", "Working memory, 10 n"),
        rows,
    )


COMPARISONS: dict[str, Callable[[Bench], None]] = {
    "speed": compare_speed,
    "design-point": compare_design_point,
    "threads": compare_threads,
    "edits": measure_edits,
    "growth": measure_growth,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=COMPARISONS, help="run this comparison; may repeat")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build", help="the build tree")
    parser.add_argument("--folder", type=Path, help="keep the files here, and use any NETWORK.keras that it holds")
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall", help="cpu is steadier on a busy machine")
    arguments = parser.parse_args()
    program = arguments.build / "tests" / "lutra-benchmark"
    if not program.exists():
        parser.error(f"{program} is missing; build the target lutra-benchmark")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Lutra(program, arguments.clock), (arguments.folder or Path(scratch)).resolve())
        bench.folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.only or COMPARISONS:
            COMPARISONS[name](bench)
    for goal in bench.missed:
        print(f"Missed: {goal}", file=sys.stderr)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
