"""The emulator alone: against hls4ml and bare loops, by threads, and by the number of samples."""

from bench import AUTOMATIC, TRUNCATING, Bench, duration, print_table


def compare_speed(bench: Bench) -> None:
    rows = []
    for network in bench.networks:
        for design, floor_name in ((TRUNCATING, "truncated-floor"), (AUTOMATIC, "exact-floor")):
            case = f"{network.name}, {design}"
            # hls4ml's LSTM compiles only if its accumulator has the type of its result.
            peer_design = TRUNCATING if network is bench.lstm else design
            few = bench.files(network, design, network.peer_samples)
            theirs, seconds = bench.peer(network, peer_design).predict(few["input"])
            agreement = "not comparable"
            if peer_design == design:
                agreement = bench.compare_bits(case, bench.outputs(few), theirs)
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
    for network in bench.networks:
        for name, measurement, design in (
            (TRUNCATING, "emulate", TRUNCATING),
            (AUTOMATIC, "emulate", AUTOMATIC),
            ("float", "float", None),
        ):
            files = bench.files(network, design)
            one, two = bench.lutra.alternate(*((measurement, {**files, "threads": count}) for count in (1, 2)))
            gain = one.seconds / two.seconds
            bench.require(gain >= 1.7 or design is None, f"{network.name}, {name}: two threads 1.7 times one")
            rows.append((f"{network.name}, {name}", f"{gain:.2f}"))
    print_table("Two threads against one", ("Network, arithmetic", "Times faster"), rows)


def measure_growth(bench: Bench) -> None:
    rows = []
    for network in bench.networks:
        counts = (network.samples // 4, network.samples // 4 * 10)
        cases = [("emulate", {**bench.files(network, samples=count), "memory": "yes"}) for count in counts]
        few, many = bench.lutra.alternate(*cases)
        bench.require(many.seconds <= 11 * few.seconds, f"{network.name}: ten times the samples in 11 times as long")
        bench.require(0 < many.working_bytes <= 1.05 * few.working_bytes, f"{network.name}: flat working memory")
        memory = (f"{timing.working_bytes / 1024:,.0f} KiB" for timing in (few, many))
        rows.append((network.name, f"{counts[0]:,}", f"{many.seconds / few.seconds:.1f}", *memory))
    print_table(
        "Ten times the samples",
        ("Network", "n", "Time, 10 n over n", "Working memory, n", "Working memory, 10 n"),
        rows,
    )
