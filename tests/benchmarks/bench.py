"""What all comparisons share: files that are made once, and the printed report."""

import json
from collections.abc import Sequence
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
    def __init__(self, lutra: Lutra, folder: Path) -> None:
        self.lutra = lutra
        self.folder = folder
        self.missed: list[str] = []
        self._peers: dict[tuple[str, str], Hls4ml] = {}

    def model(self, network: Network) -> Path:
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
        """The classes that the network prefers, with noise, so that its AUC lies well between 0.5 and 1."""
        path = self.folder / f"{network.name}_{samples}_labels.npy"
        scores = self.outputs(self.files(network, samples=samples))
        np.save(path, np.argmax(scores + np.random.default_rng(3).normal(0, 0.05, scores.shape), axis=1))
        return path

    def peer(self, network: Network, design: str) -> Hls4ml:
        """hls4ml with the types that Lutra settles for a design."""
        if (network.name, design) not in self._peers:
            exported = self.folder / f"{network.name}_{design}_hls4ml.json"
            self.lutra.call(hls4ml=exported, **self.files(network, design, network.peer_samples))
            config = json.loads(exported.read_text())
            peer = Hls4ml(self.model(network), config, exported.with_suffix(""), self.lutra.clock)
            self._peers[network.name, design] = peer
        return self._peers[network.name, design]

    def require(self, holds: bool, goal: str) -> None:
        if not holds:
            self.missed.append(goal)


def config_of(network: Network, design: str) -> dict[str, Any]:
    if design == TRUNCATING:
        return {"IOType": network.io_type, "Model": {"Precision": "ap_fixed<16,6>"}}
    return {"Lutra": 1, "IOType": network.io_type, "Model": {"TableForm": "hls4ml", "Implementation": "stable"}}


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"
