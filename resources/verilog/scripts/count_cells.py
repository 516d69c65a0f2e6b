# SPDX-License-Identifier: 0BSD
"""Counts what the cells that Yosys has mapped would take of an FPGA, and writes that as a report.

Usage: count_cells.py CELLS.json REPORT

Yosys has one cell for each logic function, but a physical LUT has two outputs. It holds a second function if that reads
no other signals than the first, and five at most. Each bit of a carry chain blocks a LUT, with or without logic in it.
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

SHAREABLE = {"LUT2", "LUT3", "LUT4", "LUT5"}
WHOLE = {"INV", "LUT1", "LUT6", "LUT6_2", "SRL16E", "SRLC32E"}
MEMORIES = {
    1: ["RAM32X1S", "RAM64X1S"],
    2: ["RAM32X1D", "RAM64X1D", "RAM128X1S"],
    4: ["RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"],
    8: ["RAM32M16", "RAM64M8", "RAM256X1D", "RAM512X1S", "RAM32X16DR8", "RAM64X8SW"],
}


class Sites:
    """Physical LUTs, into which functions are put from the widest to the narrowest."""

    def __init__(self) -> None:
        self.count = 0
        self.full: set[int] = set()
        self.offering: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)

    def add(self, signals: tuple[str, ...]) -> None:
        self.count += 1
        for size in range(1, len(signals) + 1):
            for subset in combinations(signals, size):
                self.offering[subset].append(self.count)

    def share_or_add(self, signals: tuple[str, ...]) -> None:
        offers = self.offering[signals]
        while offers and offers[-1] in self.full:
            offers.pop()
        if offers:
            self.full.add(offers.pop())
        else:
            self.add(signals)


def physical_luts(cells: list[dict[str, Any]]) -> int:
    chains = [cell["connections"] for cell in cells if cell["type"] in ("CARRY4", "CARRY8")]
    # A constant is a string, and a signal a number.
    carry_bits = Counter(bit for chain in chains for bit in chain["S"] if not isinstance(bit, str))
    sites = Sites()
    others = []
    whole = 0
    for cell in cells:
        pins = cell["connections"]
        if cell["type"] not in SHAREABLE | WHOLE:
            continue
        output = pins.get("O", pins.get("O6", [None]))[0]
        if cell["type"] in WHOLE:
            whole += 1
        else:
            signals = tuple(sorted({str(bits[0]) for pin, bits in pins.items() if pin != "O"}))
            if output in carry_bits:
                sites.add(signals)
            else:
                others.append(signals)
        if output in carry_bits:
            carry_bits[output] -= 1
    for signals in sorted(others, key=len, reverse=True):
        sites.share_or_add(signals)
    return whole + sites.count + sum(carry_bits.values())


def main() -> None:
    netlist = json.loads(Path(sys.argv[1]).read_text())
    [(top, module)] = netlist["modules"].items()
    cells = list(module["cells"].values())
    kinds = Counter(cell["type"] for cell in cells if not cell["type"].startswith("$scopeinfo"))
    figures = {
        "version": netlist["creator"].split()[1],
        "top": top,
        "lut": physical_luts(cells) + sum(luts * kinds[kind] for luts, some in MEMORIES.items() for kind in some),
        "ff": sum(kinds[kind] for kind in ("FDRE", "FDSE", "FDCE", "FDPE")),
        "dsp": kinds["DSP48E2"],
        "bram18": kinds["RAMB18E2"] + 2 * kinds["RAMB36E2"],
        "cells": ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items())) or "none",
    }
    lines = [
        "Resources of UltraScale+ after synthesis in Yosys",
        *(f"{key}: {value}" for key, value in figures.items()),
    ]
    Path(sys.argv[2]).write_text("\n".join(lines) + "\n")
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
