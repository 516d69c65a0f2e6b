"""Drives an exported Verilog project through cocotbext-axi, as a DMA engine would, in Icarus Verilog.

Usage: axi_streams.py PROJECT TOP OUTPUT

The top's port x_in takes pixels of 3 values, and its port OUTPUT gives such pixels, all signed and of 10 bits.
"""

import itertools
import os
import random
import sys
from pathlib import Path

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, with_timeout
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamSink, AxiStreamSource

CHANNELS = 3
SIGN = 1 << 9


def buffers(name):
    """Each sample as it lies in a processor's memory: int16, with a fourth channel that fills the beat."""
    lines = Path(os.environ["PROJECT"], "tb_data", name).read_text().splitlines()
    codes = np.array([[int(word, 16) for word in line.split()] for line in lines])
    pixels = ((codes ^ SIGN) - SIGN).reshape(len(lines), -1, CHANNELS)
    return [sample.astype("<i2").tobytes() for sample in np.pad(pixels, ((0, 0), (0, 0), (0, 1)))]


def pauses(seed, share):
    """Runs of pauses and of none, some long enough to fill or to drain every FIFO."""
    dice = random.Random(seed)
    while True:
        yield from itertools.repeat(dice.random() < share, dice.choice([1, 1, 1, 2, 3, 40]))


class Board:
    def __init__(self, top):
        self.top = top
        self.inputs = buffers("inputs.hex")
        self.expected = buffers("expected.hex")

    async def start(self):
        top = self.top
        top.rst.value = 1
        Clock(top.clk, 10, "ns").start()
        await ClockCycles(top.clk, 2)
        self.source = AxiStreamSource(AxiStreamBus.from_prefix(top, "x_in"), top.clk, top.rst)
        self.sink = AxiStreamSink(AxiStreamBus.from_prefix(top, os.environ["OUTPUT"]), top.clk, top.rst)
        await self.reset()
        return self

    async def reset(self):
        self.top.rst.value = 1
        await ClockCycles(self.top.clk, 1)
        self.top.rst.value = 0

    async def exchange(self, packets):
        """Sends packets of samples, and expects just their results."""
        for packet in packets:
            await self.source.send(b"".join(self.inputs[index] for index in packet))
        for packet in packets:
            frame = await with_timeout(self.sink.recv(), 200, "us")
            assert bytes(frame.tdata) == b"".join(self.expected[index] for index in packet)
        await ClockCycles(self.top.clk, 100)
        assert self.sink.empty()
        assert self.sink.idle()


@cocotb.test()
async def a_lone_sample_comes_out(top):
    board = await Board(top).start()
    await board.exchange([[0]])
    await board.exchange([[1]])


@cocotb.test()
@cocotb.parametrize((("gaps", "stalls"), [(0.0, 0.7), (0.7, 0.0), (0.4, 0.4)]))
async def packets_keep_their_bits_and_ends(top, gaps, stalls):
    board = await Board(top).start()
    board.source.set_pause_generator(pauses(1, gaps))
    board.sink.set_pause_generator(pauses(2, stalls))
    await board.exchange([[0], [1, 2, 3], [2], [3, 0]])


@cocotb.test()
async def a_reset_in_mid_sample_leaves_nothing_behind(top):
    board = await Board(top).start()
    for cycles in (3, 17, 70, 131):
        await board.source.send(b"".join(board.inputs))
        await ClockCycles(top.clk, cycles)
        assert not board.source.idle()
        await board.reset()
        await board.exchange([[2, 1]])


def main():
    project = Path(sys.argv[1]).resolve()
    top, output = sys.argv[2:]
    runner = get_runner("icarus")
    runner.build(
        sources=sorted(project.glob("rtl/*.v")),
        hdl_toplevel=top,
        build_dir=project / "cocotb",
        timescale=("1ns", "1ps"),
    )
    quiet = {"COCOTB_LOG_LEVEL": "ERROR", "PYTHONWARNINGS": "ignore::DeprecationWarning"}
    environment = {"PROJECT": str(project), "OUTPUT": output, "PYTHONDONTWRITEBYTECODE": "1", **quiet}
    tests, failures = get_results(runner.test(Path(__file__).stem, top, extra_env=environment))
    print(f"{tests - failures} of {tests} passed")
    sys.exit(failures)


if __name__ == "__main__":
    main()
