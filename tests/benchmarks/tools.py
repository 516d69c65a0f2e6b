"""The two tools, each behind a few calls."""

import contextlib
import io
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Timing:
    seconds: float
    samples: int
    multiplies: int
    working_bytes: int
    target: str

    @property
    def per_sample(self) -> float:
        return self.seconds / self.samples


def now(clock: str) -> float:
    """The CPU time includes that of finished child processes, such as a compiler."""
    return time.perf_counter() if clock == "wall" else sum(os.times()[:4])


def run_program(program: Path | str, words: Iterable[object]) -> str:
    result = subprocess.run([program, *map(str, words)], capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{Path(program).name} failed: {result.stderr}")
    return result.stdout


@dataclass(frozen=True)
class Lutra:
    build: Path
    # "wall", or "cpu" on a busy machine.
    clock: str

    def programs(self) -> tuple[Path, Path]:
        return self.build / "tests" / "lutra-benchmark", self.build / "app" / "lutra-cli"

    def call(self, **arguments: object) -> Any:
        """Runs lutra-benchmark, whose arguments are described in main.cpp."""
        return json.loads(run_program(self.programs()[0], (f"{key}={value}" for key, value in arguments.items())))

    def command(self, *words: object) -> float:
        """Runs lutra-cli, and gives the seconds from its start to its end."""
        start = now(self.clock)
        run_program(self.programs()[1], words)
        return now(self.clock) - start

    def window(self, *files: Path) -> Any:
        """Runs lutra-window-benchmark. None if the window is not built."""
        program = self.build / "tests" / "lutra-window-benchmark"
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        return json.loads(run_program(program, files)) if program.exists() else None

    def measure(self, name: str, **arguments: object) -> Timing:
        """The median time of one of the measurements in measurements.cpp. Threads are always timed by the wall."""
        result = self.call(measure=name, **arguments)
        seconds = statistics.median(result["wall" if "threads" in arguments else self.clock])
        return Timing(seconds, result["samples"], result["multiplies"], result["working_bytes"], result["target"])

    def alternate(self, *cases: tuple[str, Mapping[str, object]]) -> list[Timing]:
        """For a ratio near its goal: the cases take turns, so that a slow spell of the machine does not fall on one."""
        rounds = [[self.measure(name, repeat=3, **case) for name, case in cases] for _ in range(3)]
        return [min(timings, key=lambda timing: timing.seconds) for timings in zip(*rounds, strict=True)]


class Hls4ml:
    """One design, converted by hls4ml and compiled by its own build script."""

    def __init__(self, model: Path, config: dict[str, Any], folder: Path, clock: str) -> None:
        import hls4ml
        import keras  # hls4ml would import it for an .h5 file too, which is not to be timed.

        settings = hls4ml.utils.config.create_config(str(folder), backend="Vitis", io_type=config["IOType"])
        settings["HLSConfig"] = config["HLSConfig"]
        if model.suffix == ".h5":
            settings["KerasH5"] = str(model)
            convert = hls4ml.converters.keras_v2_to_hls
        else:
            settings["KerasModel"] = keras.models.load_model(model)
            convert = hls4ml.converters.convert_from_config
        self._clock = clock
        self._model, self.compile_seconds = self._timed(lambda: convert(settings))

    def compile(self) -> None:
        self.compile_seconds += self._timed(self._model.compile)[1]

    def predict(self, inputs: Path) -> tuple[NDArray[np.float64], float]:
        """The outputs, a sample a row, and the seconds that they took."""
        samples = np.load(inputs).astype(np.float64)
        outputs, seconds = self._timed(lambda: self._model.predict(samples))
        return np.asarray(outputs, dtype=np.float64).reshape(len(samples), -1), seconds

    def trace(self, inputs: Path) -> tuple[dict[str, NDArray[np.float64]], float]:
        """Each layer's outputs under hls4ml's name for it, and the seconds that they took, which include a compile."""
        samples = np.load(inputs).astype(np.float64)
        (_, layers), seconds = self._timed(lambda: self._model.trace(samples))
        return layers, seconds

    def _timed(self, work: Callable[[], Any]) -> tuple[Any, float]:
        start = now(self._clock)
        with contextlib.redirect_stdout(io.StringIO()):
            result = work()
        return result, now(self._clock) - start
