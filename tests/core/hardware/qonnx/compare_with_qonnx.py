#!/usr/bin/env python3
"""Writes a design as QONNX, and counts the rows on which qonnx, hls4ml and Lutra's own reader give other outputs.

It needs qonnx, and hls4ml with g++ for --hls4ml. The exit status is 1 if any row differs.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from qonnx.core.modelwrapper import ModelWrapper
from qonnx.core.onnx_exec import execute_onnx

Rows = NDArray[np.float64]
# With this, only the logits are compared: each tool has a softmax of its own.
LOGITS = ("--set", "softmax_form=skip")


def run_in_qonnx(file: Path, rows: Rows) -> Rows:
    model = ModelWrapper(str(file))
    source, result = model.graph.input[0].name, model.graph.output[0].name
    shape = model.get_tensor_shape(source)
    return np.array([execute_onnx(model, {source: row.astype(np.float32).reshape(shape)})[result] for row in rows])


def run_in_hls4ml(file: Path, rows: Rows) -> Rows:
    import hls4ml
    from qonnx.transformation.channels_last import ConvertToChannelsLastAndClean
    from qonnx.util.cleanup import cleanup_model

    model = cleanup_model(ModelWrapper(str(file)))
    model = cleanup_model(model.transform(ConvertToChannelsLastAndClean(make_input_channels_last=False)))
    config = hls4ml.utils.config_from_onnx_model(model, backend="Vitis", default_precision="fixed<40,16>")
    built = hls4ml.converters.convert_from_onnx_model(
        model, hls_config=config, backend="Vitis", output_dir=str(file.with_name("hls4ml"))
    )
    built.compile()
    return np.asarray(built.predict(np.ascontiguousarray(rows)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--config", type=Path, required=True)
    parser.add_argument("--input", type=Path, required=True, help="an .npy file")
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--hls4ml", action="store_true", help="also build the logits in hls4ml")
    parser.add_argument("--cli", type=Path, default=Path("build/app/lutra-cli"))
    arguments = parser.parse_args()
    design = (arguments.model, "--config", arguments.config)

    def lutra(*words: object) -> None:
        subprocess.run([arguments.cli, *map(str, words)], check=True, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as name:
        inputs, outputs, file = Path(name, "x.npy"), Path(name, "y.npy"), Path(name, "design.onnx")
        rows = np.load(arguments.input)[: arguments.rows].astype(np.float32).astype(np.float64)
        np.save(inputs, rows)

        def predicted(*source: object) -> Rows:
            lutra("predict", *source, "--input", inputs, "--output", outputs)
            return np.asarray(np.load(outputs))

        lutra("qonnx", *design, "--output", file)
        expected = predicted(*design)
        pairs = {"qonnx": (run_in_qonnx(file, rows), expected), "Lutra's reader": (predicted(file), expected)}
        if arguments.hls4ml:
            lutra("qonnx", *design, *LOGITS, "--output", file)
            pairs["hls4ml"] = (run_in_hls4ml(file, rows), predicted(*design, *LOGITS))
    counts = {
        tool: int((found.reshape(len(rows), -1) != wanted.reshape(len(rows), -1)).any(axis=1).sum())
        for tool, (found, wanted) in pairs.items()
    }
    for tool, count in counts.items():
        print(f"{tool}: {count} of {len(rows)} rows differ")
    sys.exit(any(counts.values()))


if __name__ == "__main__":
    main()
