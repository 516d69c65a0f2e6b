#!/usr/bin/env python3
# SPDX-License-Identifier: 0BSD
"""Builds this design in hls4ml 1.3 from hls4ml_config.json, and compares its outputs with Lutra's."""

import argparse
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


def load_keras2(path: Path, weights: Path | None) -> Any:
    keras = importlib.import_module("tensorflow").keras
    custom: dict[str, Any] = {}
    try:
        importlib.import_module("qkeras.utils")._add_supported_quantized_objects(custom)
    except ImportError:
        pass  # Only a QKeras model needs them.
    if path.suffix != ".json":
        return keras.models.load_model(path, custom_objects=custom, compile=False)
    model = keras.models.model_from_json(path.read_text(), custom_objects=custom)
    model.load_weights(weights or path.with_name(f"{path.stem}_weights.h5"))
    return model


def convert(path: Path, weights: Path | None, folder: Path) -> Any:
    if FRAMEWORK == "keras2":
        os.environ.setdefault("TF_USE_LEGACY_KERAS", "1")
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
    if FRAMEWORK == "keras2":
        return converters.convert_from_keras_model(load_keras2(path, weights), **options)
    model = importlib.import_module("keras").models.load_model(path, compile=False)
    return converters.convert_from_keras_model(model, **options)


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
