"""What all comparisons share: files that are made once, and the printed report."""

import json
import os
import platform
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from networks import Network
from numpy.typing import NDArray
from tools import Hls4ml, Lutra

# hls4ml's plain default: one type for everything, so that every product is truncated into a wrapping accumulator.
TRUNCATING = "truncating"
# Lutra's default types and exact accumulators, with the table forms that hls4ml has too.
AUTOMATIC = "automatic"


class Bench:
    def __init__(self, lutra: Lutra, folder: Path, networks: Sequence[Network]) -> None:
        self.lutra = lutra
        self.folder = folder
        self.networks = networks
        self.jet, self.lenet, self.lstm = networks
        self.missed: list[str] = []
        self._peers: dict[tuple[str, str], Hls4ml] = {}

    def model(self, network: Network) -> Path:
        if network.given is not None:
            return network.given.resolve()
        path = self.folder / f"{network.name}.keras"
        return path if path.exists() else network.save(self.folder)

    def files(self, network: Network, design: str | None = None, samples: int | None = None) -> dict[str, Path]:
        """Arguments for Lutra.measure. Without a design, nothing is set."""
        files = {"model": self.model(network), "input": network.save_inputs(self.folder, samples or network.samples)}
        if design is not None:
            files["config"] = self.folder / f"{network.name}_{design}.json"
            files["config"].write_text(json.dumps(config_of(network, design)))
        return files

    def outputs(self, files: dict[str, Path]) -> NDArray[np.float64]:
        """What Lutra emulates, a sample a row."""
        path = self.folder / "outputs.npy"
        self.lutra.call(output=path, **files)
        outputs: NDArray[np.float64] = np.load(path)
        return outputs.reshape(len(outputs), -1)

    def labels(self, network: Network, samples: int) -> Path:
        """Real classes, or else those that the network prefers, with noise, so that its AUC is well below 1."""
        path = self.folder / f"{network.name}_{samples}_labels.npy"
        scores = network.real_rows("y.npy", samples)
        if scores is None:
            scores = self.outputs(self.files(network, samples=samples))
            scores += np.random.default_rng(3).normal(0, 0.05, scores.shape)
        np.save(path, scores if scores.ndim == 1 else np.argmax(scores, axis=1))
        return path

    def hls4ml_config(self, files: dict[str, Path]) -> dict[str, Any]:
        """The types that Lutra settles for a design, all of them explicit."""
        exported = self.folder / "hls4ml_config.json"
        self.lutra.call(hls4ml=exported, **files)
        config: dict[str, Any] = json.loads(exported.read_text())
        return config

    def convert(self, files: dict[str, Path], traced: bool = False) -> Hls4ml:
        config = self.hls4ml_config(files)
        for layer in config["HLSConfig"]["LayerName"].values():
            layer["Trace"] = traced
        folder = self.folder / f"{files['config'].stem}_{'traced' if traced else 'hls4ml'}"
        return Hls4ml(files["model"], config, folder, self.lutra.clock)

    def peer(self, network: Network, design: str) -> Hls4ml:
        """A design as hls4ml has compiled it."""
        if (network.name, design) not in self._peers:
            self._peers[network.name, design] = self.convert(self.files(network, design, network.peer_samples))
            self._peers[network.name, design].compile()
        return self._peers[network.name, design]

    def compare_bits(self, case: str, ours: NDArray[np.float64], theirs: NDArray[np.float64]) -> str:
        """How many values differ, for a table. None may."""
        differing = np.count_nonzero(ours != theirs)
        self.require(ours.shape == theirs.shape and differing == 0, f"{case}: the same bits as hls4ml")
        return f"{differing} of {theirs.size:,}"

    def require(self, holds: bool, goal: str) -> None:
        if not holds:
            self.missed.append(goal)


def config_of(network: Network, design: str) -> dict[str, Any]:
    if design == TRUNCATING:
        return {"IOType": network.io_type, "Model": {"Precision": "ap_fixed<16,6>"}}
    return {"Lutra": 1, "IOType": network.io_type, "Model": {"TableForm": "hls4ml", "Implementation": "stable"}}


def print_machine(bench: Bench) -> None:
    cpus = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", cpus.read_text() if cpus.exists() else "")
    given = [network.name for network in bench.networks if network.given is not None]
    print(
        f"{name[1] if name else platform.machine()}, {os.cpu_count()} cores, hls4ml {metadata.version('hls4ml')}, "
        f"{bench.lutra.clock} time. Models given as files: {', '.join(given) or 'none'}."
    )


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n**{title}**\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"
