"""The Python package's predict, against the emulator alone and against hls4ml."""

import statistics
import sys
import time

import numpy as np
from bench import AUTOMATIC, TRUNCATING, Bench, duration, print_table
from tools import run_program

JETS = 100_000


def compare_predict(bench: Bench) -> None:
    staged = bench.folder / "package"
    run_program("cmake", ["--install", bench.lutra.build, "--component", "python", "--prefix", staged])
    if not staged.exists():
        print("\nThe Python package is not built, so its predict is not timed.")
        return
    sys.path.insert(0, str(staged))
    import lutra

    clock = time.perf_counter if bench.lutra.clock == "wall" else time.process_time
    rows = []
    for design in (TRUNCATING, AUTOMATIC):
        files = bench.files(bench.jet, design, JETS)
        theirs, peer = bench.peer(bench.jet, design).predict(files["input"])
        model, jets = lutra.load(files["model"], config=files["config"]), np.load(files["input"])
        # The two take turns, so that a slow spell of the machine does not fall on one.
        calls, emulations = [], []
        for _ in range(5):
            seconds = []
            for _ in range(3):
                start = clock()
                outputs = model.predict(jets, threads=1)
                seconds.append(clock() - start)
            calls.append(statistics.median(seconds))
            emulations.append(bench.lutra.measure("emulate", repeat=3, **files).seconds)
        ours, bare = min(calls), min(emulations)
        bench.require(ours <= 1.2 * bare, f"{design}: predict within 20% of the emulator")
        bench.require(peer >= 300 * ours, f"{design}: predict 300 times hls4ml's")
        agreement = bench.compare_bits(f"predict, {design}", outputs, theirs)
        rows.append((design, duration(peer), duration(ours), f"{peer / ours:,.0f}", f"{ours / bare:.2f}", agreement))
    header = ("Design", "hls4ml", "Lutra", "Times faster", "Times the emulator alone", "Outputs differing")
    print_table(f"`predict` in Python on {JETS:,} jets, one thread", header, rows)
