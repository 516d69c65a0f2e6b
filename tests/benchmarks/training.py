"""The training loop of Compress against the most multiply-adds that the processor can do."""

from bench import Bench, print_table

# A weight multiplies once forward, and twice backward.
PASSES = 3


def measure_speed(bench: Bench) -> None:
    rows = []
    for network in bench.networks:
        files = bench.files(network)
        ours = bench.lutra.measure("train", **files)
        floor = bench.lutra.measure("float-floor", **files)
        rate, limit = PASSES * ours.multiplies / ours.per_sample, floor.multiplies / floor.per_sample
        rows.append((network.name, f"{rate / 1e9:.1f}", f"{limit / 1e9:.1f}", f"{rate / limit:.0%}"))
    header = ("Network", "Training", "Bare loop", "Share")
    print_table(f"Billions of multiply-adds a second on one thread ({ours.target})", header, rows)
