"""What a user waits for: a design point, an edit in the window, a sweep, a trace and an estimate."""

import sqlite3
import statistics
from contextlib import closing
from pathlib import Path

import numpy as np
from bench import AUTOMATIC, TRUNCATING, Bench, duration, print_table
from numpy.typing import NDArray

EXPLORED_JETS = 20_000
SWEEP_POINTS = 1_000
TRACED_SAMPLES = 1_000
# A delay in the window that goes unnoticed.
INSTANT = 0.05


def options_of(files: dict[str, Path]) -> list[object]:
    """The files as lutra-cli takes them."""
    return [files["model"], *(word for key, path in files.items() if key != "model" for word in (f"--{key}", path))]


def compare_design_point(bench: Bench) -> None:
    files = bench.files(bench.jet, TRUNCATING)
    peer = bench.peer(bench.jet, TRUNCATING)
    outputs, seconds = peer.predict(files["input"])
    theirs = peer.compile_seconds + seconds
    ours = bench.lutra.measure("edit-input", labels=bench.labels(bench.jet, bench.jet.samples), **files).seconds
    bench.require(theirs >= 300 * ours, "a design point: 300 times hls4ml")
    agreement = bench.compare_bits("a design point", bench.outputs(files), outputs)
    print_table(
        f"One design point on {bench.jet.samples:,} jets, one thread",
        ("hls4ml compile", "hls4ml predict", "Lutra, changed type to AUC", "Times faster", "Outputs differing"),
        [(*map(duration, (peer.compile_seconds, seconds, ours)), f"{theirs / ours:,.0f}", agreement)],
    )


def measure_edits(bench: Bench) -> None:
    rows = []
    for network, samples in ((bench.jet, EXPLORED_JETS), (bench.lenet, 4_096)):
        files = {**bench.files(network, samples=samples), "labels": bench.labels(network, samples)}
        times = (bench.lutra.measure(edit, **files).seconds for edit in ("edit-input", "edit-last"))
        rows.append((network.name, f"{samples:,}", *map(duration, times)))
    print_table(
        "From an edit to AUC and estimate, one thread",
        ("Network", "Samples", "Input's type", "Last layer's type"),
        rows,
    )


def measure_window(bench: Bench) -> None:
    files = bench.files(bench.jet, samples=EXPLORED_JETS)
    measured = bench.lutra.window(files["model"], files["input"], bench.labels(bench.jet, EXPLORED_JETS))
    if measured is None:
        bench.require(False, "the window: lutra-window-benchmark is not built")
        return
    rows = []
    for key, label, judged in (
        ("edits", "Edit to painted scoreboard", statistics.median),
        ("edits_in_sweep", "The same while a sweep runs", None),
        ("turns_in_sweep", "One turn of the event loop while a sweep runs", max),
    ):
        times = measured[key]
        bench.require(judged is None or judged(times) < INSTANT, f"{label}: within 50 ms")
        rows.append((label, f"{len(times):,}", duration(statistics.median(times)), duration(max(times))))
    print_table(f"The window, on {EXPLORED_JETS:,} jets", ("", "Count", "Median", "Longest"), rows)


def run_sweep(bench: Bench, files: dict[str, Path], project: Path, threads: int) -> float:
    """Random widths for the input and each hidden layer."""
    layers = bench.hls4ml_config(files)["HLSConfig"]["LayerName"]
    hidden = [name for name, layer in layers.items() if "weight" in layer["Precision"]][:-1]
    axes = [word for name in (next(iter(layers)), *hidden) for word in ("--vary", f"{name}:bits=6:16")]
    project.unlink(missing_ok=True)
    return bench.lutra.command(
        "sweep", *options_of(files), *axes, "--sample", SWEEP_POINTS, "--project", project, "--threads", threads
    )


def compare_sweep(bench: Bench) -> None:
    files = {**bench.files(bench.jet, AUTOMATIC, EXPLORED_JETS), "labels": bench.labels(bench.jet, EXPLORED_JETS)}
    project = bench.folder / "sweep.lutra"
    ours = run_sweep(bench, files, project, threads=1)
    with closing(sqlite3.connect(project)) as database:
        stored = dict(database.execute("SELECT design, accuracy FROM results WHERE auc IS NOT NULL ORDER BY id"))
    bench.require(len(stored) == SWEEP_POINTS, f"a sweep: {SWEEP_POINTS} different designs stored")

    theirs = 0.0
    pairs = []
    for key in (min(stored), max(stored)):
        point = {**files, "config": bench.folder / f"point_{key}.json"}
        bench.lutra.command("results", project, "--design", key, "--output", point["config"])
        peer = bench.convert(point)
        peer.compile()
        outputs, seconds = peer.predict(files["input"])
        theirs += peer.compile_seconds + seconds
        pairs.append((bench.outputs(point), outputs))
        accuracy = np.mean(outputs.argmax(axis=1) == np.load(files["labels"]))
        bench.require(abs(accuracy - stored[key]) < 1e-9, "a sweep: the stored accuracy is that of hls4ml's outputs")
    agreement = bench.compare_bits("a sweep", *map(np.concatenate, zip(*pairs, strict=True)))
    bench.require(ours < theirs, "a sweep: done before hls4ml has two points")
    print_table(
        f"A sweep on {EXPLORED_JETS:,} jets, one thread",
        (f"Lutra, {len(stored):,} stored designs", "hls4ml, 2 of them", "Times faster a design", "Outputs differing"),
        [(duration(ours), duration(theirs), f"{theirs / 2 / (ours / SWEEP_POINTS):,.0f}", agreement)],
    )


def compare_layers(bench: Bench, files: dict[str, Path], theirs: dict[str, NDArray[np.float64]]) -> str:
    """hls4ml gives a layer's built-in activation a name of its own, and does not trace inputs and reshapes."""
    path = bench.folder / "trace.npz"
    bench.lutra.command("trace", *options_of(files), "--output", path)
    pairs = []
    with np.load(path) as ours:
        for layer in (key.removeprefix("fixed/") for key in ours.files if key.startswith("fixed/")):
            names = [name for name in (f"{layer}_relu", f"{layer}_softmax", f"{layer}_linear", layer) if name in theirs]
            pairs += [(ours[f"fixed/{layer}"].ravel(), theirs[name].ravel()) for name in names[:1]]
    agreement = bench.compare_bits("a trace", *map(np.concatenate, zip(*pairs, strict=True)))
    return f"{agreement} in {len(pairs)} layers"


def compare_trace(bench: Bench) -> None:
    rows = []
    for design in (TRUNCATING, AUTOMATIC):
        files = bench.files(bench.lenet, design, TRACED_SAMPLES)
        timings = bench.lutra.alternate(*((name, files) for name in ("trace", "float", "emulate")))
        trace, exact, fixed = (timing.seconds for timing in timings)
        bench.require(trace <= 4 * (exact + fixed), f"a trace, {design}: at most 4 times a float and a fixed run")
        peer = ["", "", ""]
        if design == TRUNCATING:
            layers, theirs = bench.convert(files, traced=True).trace(files["input"])
            bench.require(theirs >= 50 * trace, "a trace: 50 times hls4ml")
            peer = [duration(theirs), f"{theirs / trace:,.0f}", compare_layers(bench, files, layers)]
        rows.append((design, *map(duration, (trace, exact + fixed)), f"{trace / (exact + fixed):.1f}", *peer))
    print_table(
        f"A trace of lenet on {TRACED_SAMPLES:,} samples, one thread",
        ("Design", "Trace", "Float + fixed run", "Times those", "hls4ml trace", "Times faster", "Values differing"),
        rows,
    )


def measure_estimate(bench: Bench) -> None:
    rows = []
    for network in bench.networks:
        files = bench.files(network, AUTOMATIC, network.peer_samples)
        alone, whole = (bench.lutra.measure(name, repeat=51, **files).seconds for name in ("estimate", "plan-estimate"))
        bench.require(network is not bench.jet or alone < 1e-3, "an estimate of jet: under a millisecond")
        rows.append((network.name, duration(alone), duration(whole)))
    print_table("One estimate", ("Network", "Schedule and estimate", "With quantising weights and tables"), rows)
