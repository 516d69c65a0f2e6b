"""The two tools, each behind a few calls."""

import contextlib
import io
import json
import os
import statistics
import subprocess
import time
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


@dataclass(frozen=True)
class Lutra:
    program: Path
    # "wall", or "cpu" on a busy machine.
    clock: str

    def call(self, **arguments: object) -> Any:
        """Runs lutra-benchmark, whose arguments are described in main.cpp."""
        words = [f"{key}={value}" for key, value in arguments.items()]
        return json.loads(subprocess.run([self.program, *words], check=True, stdout=subprocess.PIPE).stdout)

    def measure(self, name: str, **arguments: object) -> Timing:
        """The median time of one of the measurements in measurements.cpp. Threads are always timed by the wall."""
        result = self.call(measure=name, **arguments)
        seconds = statistics.median(result["wall" if "threads" in arguments else self.clock])
        return Timing(seconds, result["samples"], result["multiplies"], result["working_bytes"], result["target"])


class Hls4ml:
    """One design, compiled by hls4ml's own build script."""

    def __init__(self, model: Path, config: dict[str, Any], folder: Path, clock: str) -> None:
        import hls4ml
        import keras

        self._clock = clock
        network = keras.models.load_model(model)
        start = self._now()
        with contextlib.redirect_stdout(io.StringIO()):
            self._model = hls4ml.converters.convert_from_keras_model(
                network,
                hls_config=config["HLSConfig"],
                io_type=config["IOType"],
                backend="Vitis",
                output_dir=str(folder),
            )
            self._model.compile()
        self.compile_seconds = self._now() - start

    def predict(self, inputs: Path) -> tuple[NDArray[np.float64], float]:
        """The outputs, a sample a row, and the seconds that they took."""
        samples = np.load(inputs).astype(np.float64)
        start = self._now()
        outputs = self._model.predict(samples)
        seconds = self._now() - start
        return np.asarray(outputs, dtype=np.float64).reshape(len(samples), -1), seconds

    def _now(self) -> float:
        # The CPU time includes that of the compiler.
        return time.perf_counter() if self._clock == "wall" else sum(os.times()[:4])
