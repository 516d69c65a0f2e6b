#!/usr/bin/env python3
"""Fuzzes the parsers, starting from the cases of this folder and from the tests' fixtures.

Build the program first: cmake --preset fuzz && cmake --build --preset fuzz
What it learns stays in build-fuzz/corpus, and an input that shows a fault is written to build-fuzz/found.
"""

import argparse
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-fuzz"
CASES = ROOT / "tests/fuzz/cases"
FIXTURES = ROOT / "tests/fixtures"
LARGEST_ONNX_SEED = 8000


def fixture_seeds(parser: str) -> Iterator[bytes]:
    if parser == "keras":
        for model in sorted(FIXTURES.glob("keras/*/*/model.keras")):
            with zipfile.ZipFile(model) as archive:
                name = model.parent.relative_to(FIXTURES / "keras").as_posix()
                yield name.encode() + b"\n" + archive.read("config.json")
    elif parser == "onnx":
        models = sorted(FIXTURES.glob("onnx/*.onnx"))
        yield from (model.read_bytes() for model in models if model.stat().st_size < LARGEST_ONNX_SEED)
    elif parser == "npy":
        for arrays in sorted(FIXTURES.glob("data/*.npz")):
            with zipfile.ZipFile(arrays) as archive:
                yield from map(archive.read, archive.namelist())


def fuzz(parser: str, options: list[str]) -> bool:
    corpus = BUILD / "corpus" / parser
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(fixture_seeds(parser)):
        (corpus / f"seed-{number}").write_bytes(seed)
    (BUILD / "found").mkdir(exist_ok=True)
    command = [f"{BUILD}/tests/fuzz/lutra-fuzz", f"--parser={parser}", f"-artifact_prefix={BUILD}/found/{parser}-"]
    return subprocess.run([*command, *options, str(corpus), str(CASES / parser)], cwd=ROOT, check=False).returncode == 0


def main() -> int:
    known = sorted(folder.name for folder in CASES.iterdir())
    line = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    line.add_argument("--parser", action="append", choices=known, help="repeats; all if none is given")
    line.add_argument("--seconds", type=int, default=60, help="for each parser")
    arguments, for_libfuzzer = line.parse_known_args()
    options = [f"-max_total_time={arguments.seconds}", "-timeout=25", "-print_final_stats=1", *for_libfuzzer]
    faulty = [parser for parser in arguments.parser or known if not fuzz(parser, options)]
    print(f"fuzz: faults in {', '.join(faulty)}" if faulty else "fuzz: no faults")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main())
