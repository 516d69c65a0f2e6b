#!/usr/bin/env python3
"""Exports dense, convolutional and QKeras designs, and runs each project's run_hls4ml.py, which builds the design
in hls4ml from the exported config and compares every output bit with Lutra's.

Run it with a Python that has hls4ml 1.3, TensorFlow, Keras 3, tf-keras and QKeras. Exits with 1 if any bit differs.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
EXAMPLES = ROOT / "resources/examples"
SAMPLES = 200
# The digits' scores lie up to 45 apart, which is beyond half the range of both these types and the default.
NARROW_SCORES = ("--set", "digit:result=ap_fixed<10,5,AP_RND,AP_SAT>")
SATURATING_SUMS = ("--set", "fc1:accum=ap_fixed<12,2,AP_RND,AP_SAT>", "--set", "fc1:result=ap_fixed<8,2,AP_RND,AP_SAT>")


@dataclass(frozen=True)
class Case:
    name: str
    model: Path
    # Without data, the test bench has seeded random inputs.
    data: Path | None
    flags: tuple[str, ...] = ()


CASES = (
    Case("dense", EXAMPLES / "digits-dense/model.keras", EXAMPLES / "digits-dense/x.npy"),
    Case(
        "saturating",
        EXAMPLES / "digits-dense/model.keras",
        EXAMPLES / "digits-dense/x.npy",
        (*NARROW_SCORES, *SATURATING_SUMS),
    ),
    Case(
        "convolutional",
        EXAMPLES / "digits-conv/model.keras",
        EXAMPLES / "digits-conv/x.npy",
        ("--io", "stream", "--strategy", "resource", "--reuse", "4"),
    ),
    Case("qkeras", ROOT / "tests/fixtures/keras/keras2/qkeras_network_h5/model.h5", None),
)


def agrees(case: Case, cli: Path, folder: Path) -> bool:
    data: tuple[str | Path, ...] = ("--input", case.data) if case.data else ()
    export: list[str | Path] = [cli, "export", case.model, "--samples", str(SAMPLES), "--output", folder]
    rebuild: list[str | Path] = [sys.executable, folder / "run_hls4ml.py", case.model]
    for command in ([*export, *data, *case.flags], rebuild):
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            print(f"{case.name} failed:\n{done.stdout}{done.stderr}", flush=True)
            return False
    print(f"{case.name}: {done.stdout.splitlines()[-1]}", flush=True)
    return True


def main() -> int:
    names = [case.name for case in CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, default=ROOT / "build/app/lutra-cli", help="the lutra-cli to test")
    parser.add_argument("--cases", nargs="+", choices=names, default=names)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        chosen = [case for case in CASES if case.name in arguments.cases]
        outcomes = [agrees(case, arguments.cli.resolve(), Path(work) / case.name) for case in chosen]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
