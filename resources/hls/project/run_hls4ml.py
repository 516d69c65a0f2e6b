#!/usr/bin/env python3
# SPDX-License-Identifier: 0BSD
"""Builds this design in hls4ml 1.3 from hls4ml_config.json, and compares its outputs with Lutra's."""

import argparse
import contextlib
import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
FRAMEWORK = "@FRAMEWORK@"
INPUT_SIZES = json.loads("[@INPUT_SIZES@]")


def load_keras(path: Path, weights: Path | None) -> Any:
    custom: dict[str, Any] = {}
    if FRAMEWORK == "keras2":
        keras = importlib.import_module("tensorflow").keras
        with contextlib.suppress(ImportError):  # Only a QKeras model needs them.
            importlib.import_module("qkeras.utils")._add_supported_quantized_objects(custom)
    else:
        keras = importlib.import_module("keras")
    if path.suffix == ".json":
        model = keras.models.model_from_json(path.read_text(), custom_objects=custom)
        beside = [path.with_name(path.stem + end) for end in ("_weights.h5", ".weights.h5", ".h5")]
        model.load_weights(weights or next(filter(Path.exists, beside), beside[0]))
    else:
        model = keras.models.load_model(path, custom_objects=custom, compile=False)
    # hls4ml chooses its reader by the version of the module "keras", which is 3 where tf-keras is installed beside it.
    if type(model).__module__.startswith("tf_keras."):
        sys.modules["keras"] = sys.modules["tf_keras"]
    return model


def convert(path: Path, weights: Path | None, folder: Path) -> Any:
    if FRAMEWORK == "keras2":
        os.environ.setdefault("TF_USE_LEGACY_KERAS", "1")
    # hls4ml 1.3 writes power-of-two weights with a function that NumPy 2 has dropped.
    vars(np).setdefault("product", np.prod)
    converters = importlib.import_module("hls4ml.converters")
    config = json.loads((HERE / "hls4ml_config.json").read_text())
    options = {
        "hls_config": config["HLSConfig"],
        "backend": config["Backend"],
        "part": config["Part"],
        "clock_period": config["ClockPeriod"],
        "io_type": config["IOType"],
        "output_dir": str(folder),
    }
    if FRAMEWORK == "onnx":
        return converters.convert_from_onnx_model(importlib.import_module("onnx").load(path), **options)
    return converters.convert_from_keras_model(load_keras(path, weights), **options)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the model file that this project was exported from")
    parser.add_argument("--weights", type=Path, help="the weights of a JSON model")
    parser.add_argument("--output", type=Path, default=HERE / "hls4ml_project", help="the folder that hls4ml writes")
    arguments = parser.parse_args()

    model = convert(arguments.model, arguments.weights, arguments.output)
    model.compile()
    samples = np.loadtxt(HERE / "tb_data/inputs.txt", ndmin=2)
    expected = np.loadtxt(HERE / "tb_data/expected.txt", ndmin=2)
    inputs = [np.ascontiguousarray(x) for x in np.split(samples, np.cumsum(INPUT_SIZES)[:-1], axis=1)]
    outputs = model.predict(inputs if len(inputs) > 1 else inputs[0])
    several = isinstance(outputs, list | tuple)
    got = np.hstack([np.reshape(y, (len(samples), -1)) for y in (outputs if several else [outputs])])
    if differing := int((got != expected).sum()):
        print(f"FAILED: {differing} of {expected.size} outputs of hls4ml differ from Lutra's; see README.md")
        return 1
    print(f"PASSED: all {expected.size} outputs of hls4ml equal Lutra's, bit for bit")
    return 0


if __name__ == "__main__":
    sys.exit(main())
