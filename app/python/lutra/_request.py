"""Turns keywords into a command's options. The commands declare those, so nothing here knows any of them."""

import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lutra import _core
from lutra._source import Source
from lutra.metric import Metric


def keyword_of(option: _core.Option) -> str:
    return option.name.lstrip("-").replace("-", "_").lower()


# By command and keyword.
OPTIONS = {command.name: {keyword_of(each): each for each in command.options} for command in _core.commands()}


class Request:
    """The options of one command, with what passes in memory. `<keyword>` stands for that in options and messages."""

    def __init__(self, command: str, input_names: Sequence[str] = (), input_rank: int = 1) -> None:
        self.command = command
        self.options: dict[str, list[bytes]] = {}
        self.handover = _core.Handover()
        self._metric_ids: dict[Metric, str] = {}
        self._input_names = input_names
        self._input_rank = input_rank

    def add(self, keyword: str, value: Any) -> None:
        declared = OPTIONS[self.command]
        if keyword not in declared:
            suggestion = _core.did_you_mean(keyword, list(declared))
            raise TypeError(f"{self.command.replace('-', '_')}() has no keyword '{keyword}'{suggestion}")
        option = declared[keyword]
        if value is None:
            return
        if option.name.startswith("-") and not option.value:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{keyword} is True or False, not {value!r}")
            words = [""] if value else []
        elif option.value.startswith("FILE[:"):
            words = self._array_words(keyword, value)
        else:
            words = self._words(keyword, value)
            words = words if option.repeats or not words else [",".join(words)]
        if words:
            self.options[option.name] = [os.fsencode(word) for word in words]

    def add_default(self, keyword: str, value: Any) -> None:
        """Adds it if the command has such an option, and that is not given."""
        option = OPTIONS[self.command].get(keyword)
        if option is not None and option.name not in self.options:
            self.add(keyword, value)

    def config_named(self, config: str | Mapping[str, Any]) -> str:
        text = config if isinstance(config, str) else json.dumps(config, default=_plain)
        self.handover.add_config("<config>", text)
        return "<config>"

    def model_named(self, source: Source) -> str:
        if source.model is not None:
            self.handover.add_model(source.name, source.model)
        return source.name

    def require_all(self) -> None:
        """Raises an error if a required option is missing. An output that is returned needs no file."""
        for keyword, option in OPTIONS[self.command].items():
            is_returned = option.name == "--output" and self.command in ("predict", "fit")
            if option.required and option.name not in self.options and not is_returned:
                raise _core.UsageError(f"{self.command.replace('-', '_')}() needs {keyword}=")

    def with_metric_names(self, text: str) -> str:
        """Puts the names of the user's metrics in place of their ids, unless the JSON has such a key already."""
        for metric, tagged in self._metric_ids.items():
            name = metric.name
            while f'"{name}":' in text:
                name = f"own_{name}"
            text = text.replace(tagged, name)
        return text

    def _words(self, keyword: str, value: Any) -> list[str]:
        if isinstance(value, Metric):
            if value not in self._metric_ids:
                declared = value._declare()
                self.handover.add_metric(declared)
                self._metric_ids[value] = declared.id
            return [self._metric_ids[value]]
        if isinstance(value, str | bytes | os.PathLike):
            return [os.fsdecode(value)]
        if isinstance(value, Source):
            return [self.model_named(value)]
        if isinstance(value, Mapping):
            return [word for key, each in value.items() for word in self._assignments(keyword, key, each)]
        if isinstance(value, Iterable):
            return [word for each in value for word in self._words(keyword, each)]
        if callable(value):
            raise TypeError(f"{keyword}: give a function as lutra.Metric(function, higher_is_better=...)")
        return [str(value)]

    def _assignments(self, keyword: str, key: Any, value: Any) -> list[str]:
        name = ",".join(self._words(keyword, key))
        if isinstance(value, Mapping):
            return [f"{name}:{word}" for word in self._words(keyword, value)]
        return [f"{name}={','.join(self._words(keyword, value))}"]

    def _array_words(self, keyword: str, value: Any) -> list[str]:
        if keyword == "input":
            parts = _inputs_in(value, self._input_names, self._input_rank)
        else:
            # A list holds labels or weights, unless x names several files and so needs as many of these.
            has_parts = len(self.options.get("--input", ())) > len(self._input_names)
            parts = list(value) if has_parts and isinstance(value, list | tuple) else [value]
        label = {"input": "x", "labels": "y"}.get(keyword, keyword)
        return [
            self._array_word(f"<{label}[{index}]>" if len(parts) > 1 else f"<{label}>", part)
            for index, part in enumerate(parts)
        ]

    def _array_word(self, name: str, value: Any) -> str:
        if isinstance(value, str | os.PathLike):
            return os.fsdecode(value)
        array = _as_array(name, value)
        header = io.BytesIO()
        np.lib.format.write_array_header_2_0(header, np.lib.format.header_data_from_array_1_0(array))
        self.handover.add_array(name, header.getvalue(), array)
        return name


def _is_a_part(first: Any, rank: int) -> bool:
    """Whether a list that starts so holds files or whole arrays, and not samples of this rank."""
    return isinstance(first, str | os.PathLike) or getattr(first, "ndim", 0) > rank


def _inputs_in(x: Any, names: Sequence[str], rank: int) -> list[Any]:
    """The arrays or files, as `--input` takes them."""
    if isinstance(x, Mapping):
        if set(x) != set(names):
            raise _core.UsageError(f"the model's inputs are {', '.join(names)}, but x has {', '.join(map(str, x))}")
        return [x[name] for name in names]
    if isinstance(x, list | tuple) and x and (len(names) > 1 or _is_a_part(x[0], rank)):
        return list(x)
    return [x]


def _as_array(name: str, value: Any) -> NDArray[Any]:
    """A view of the values if they lie in rows, and else a copy."""
    if np.ma.is_masked(value):
        raise _core.Error(f"{name}: some of its values are masked; fill them in, or drop their rows")
    try:
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value, order="C")
        if array.dtype.kind in "OT":
            has_words = array.size == len(array) and all(isinstance(each, str | bytes) for each in array.flat)
            array = np.array([os.fsdecode(each) for each in array.flat]) if has_words else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise _core.Error(f"{name}: it is no array of numbers, and no list of class names: {error}") from None
    return array


def _plain(value: Any) -> Any:
    """For json.dumps: NumPy's numbers and arrays, and the objects that hls4ml's configs may hold."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
