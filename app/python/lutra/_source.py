"""Models from files and from the frameworks' objects."""

import io
import json
import os
import re
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lutra import _core

Files = list[tuple[str, bytes]]


@dataclass(frozen=True)
class Source:
    """What commands get as SOURCE. A project is opened anew for each, since other programs may change it."""

    name: str
    inputs: list[str]
    # The axes of a sample of the first input.
    input_rank: int
    notices: list[str]
    model: _core.Source | None
    project: Path | None
    # What a project held when it was loaded.
    saved_design: _core.Design | None = None
    model_number: int | None = None

    def opened(self) -> _core.Source:
        return self.model or _core.Source.open(os.fsencode(self.project or ""), b"")

    def is_as_loaded(self) -> bool:
        """False once another program has saved another design in the project."""
        return self.saved_design is None or self.opened().design.text() == self.saved_design.text()


def open_source(model: Any, weights: str | os.PathLike[str] | None = None, example: Any = None) -> Source:
    if isinstance(model, str | os.PathLike):
        name = os.fsdecode(model)
        opened = _core.Source.open(os.fsencode(model), os.fsencode(weights or ""))
    else:
        name = "<model>"
        opened = _core.Source.of_files(_files_of(model, example))
    if weights is not None and (opened.is_project or name == "<model>"):
        raise _core.UsageError("weights= is for a model in a JSON file")
    if opened.is_project:
        return Source(
            name,
            opened.inputs,
            opened.input_rank,
            opened.notices,
            None,
            Path(name).absolute(),
            opened.design,
            opened.model_number,
        )
    return Source(name, opened.inputs, opened.input_rank, opened.notices, opened, None)


def _files_of(model: Any, example: Any) -> Files:
    """The frameworks are told by their classes, so that none has to be imported."""
    packages = [kind.__module__.partition(".")[0] for kind in type(model).__mro__]
    if isinstance(model, bytes):
        return [("model", model)]
    if hasattr(model, "SerializeToString"):
        return [("model.onnx", model.SerializeToString())]
    if {"keras", "tf_keras"} & set(packages):
        return _keras_files(model)
    if "torch" in packages:
        return [("model.onnx", _torch_to_onnx(model, example))]
    raise TypeError(f"a model is a path, or a Keras, ONNX or PyTorch model, not {type(model).__name__}")


def _keras_files(model: Any) -> Files:
    # Keras saves only to a path.
    with tempfile.TemporaryDirectory() as folder:
        if hasattr(model, "_serialize_to_tensors"):
            path = Path(folder, "model.h5")
            model.save(str(path), include_optimizer=False)
            return [(path.name, path.read_bytes())]
        path = Path(folder, "model.keras")
        model.save(path)
        with zipfile.ZipFile(path) as archive:
            config, weights, metadata = map(archive.read, ("config.json", "model.weights.h5", "metadata.json"))
    # A project knows its model by these bytes, so they must not hold the time or the addresses of objects.
    version = json.dumps({"keras_version": json.loads(metadata)["keras_version"]})
    config = re.sub(rb'(?<!\\)"shared_object_id": \d+', b'"shared_object_id": 0', config)
    return [("model.json", config), ("model.weights.h5", weights), ("metadata.json", version.encode())]


def _torch_to_onnx(module: Any, example: Any) -> bytes:
    import torch

    if example is None:
        raise _core.UsageError("PyTorch's exporter has to run the model; give some samples as example=")
    like = next(module.parameters(), torch.zeros(()))
    tensors = [torch.as_tensor(each)[:2] for each in (example if isinstance(example, tuple | list) else [example])]
    inputs = tuple(each.to(like) if each.is_floating_point() else each.to(like.device) for each in tensors)
    names = [f"input_{number}" for number in range(1, len(inputs) + 1)]
    written = io.BytesIO()
    batches = {name: {0: "samples"} for name in names}
    torch.onnx.export(module, inputs, written, input_names=names, dynamic_axes=batches, dynamo=False)
    return written.getvalue()
