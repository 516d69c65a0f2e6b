"""A model's settings, layer by layer."""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, Unpack

import lutra_cli
from lutra import _call, _core, _html
from lutra._request import OPTIONS, Request
from lutra._source import Source
from lutra.keywords import DesignKeywords
from lutra.result import Result

if TYPE_CHECKING:
    import pandas as pd

# The keywords after which a call's settled types are those of another design.
NUMERIC_KEYWORDS = ("config", "precision", "set", "score", "cut", "match", "unlock", "original_weights")
# The keywords that ask for text in place of JSON.
TEXT_FORMS = ("csv", "markdown", "latex")


class Design(Mapping[str, "LayerSettings"]):
    """The settings of each layer, by its name: `design["fc1"]["reuse"] = 4`.

    What you set is locked, so that a fit, a sweep or a search leaves it alone. An edit that is refused changes nothing.
    """

    def __init__(self, source: Source, value: _core.Design | None = None) -> None:
        self._start_from(source, value)

    def __getitem__(self, layer: str) -> LayerSettings:
        self._layer(layer)
        return LayerSettings(self, layer)

    def __iter__(self) -> Iterator[str]:
        return (layer["name"] for layer in self._description()["layers"])

    def __len__(self) -> int:
        return len(self._description()["layers"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Design) and self.key == other.key

    def __repr__(self) -> str:
        return f"<lutra.Design {self.key}{', with retrained weights' if self.retrained else ''}>"

    def __deepcopy__(self, memo: object) -> Design:
        return self.copy()

    def _repr_html_(self) -> str:
        title = f"Design {self.key}{', with retrained weights' if self.retrained else ''}"
        return _html.records([self.settings], title) + _html.records(self._rows())

    @property
    def key(self) -> str:
        """Names the design in a project's results."""
        return self._resolved().key

    @property
    def retrained(self) -> bool:
        """Whether it has weights of its own, as a compressed design does."""
        return self._resolved().retrained

    @property
    def settings(self) -> dict[str, Any]:
        """Those of the whole model, such as the part and the clock. `update` changes them."""
        return dict(self._description()["settings"])

    def update(self, **keywords: Unpack[DesignKeywords]) -> None:
        """Keeps what these keywords would do for one call."""
        self._adopt(self._inspect(keywords))
        if keywords.get("config") is not None:
            self._settled_rows = 0

    def copy(self) -> Design:
        return copy.copy(self)

    def to_dict(self) -> dict[str, Any]:
        """The design as a config, in hls4ml's vocabulary."""
        return dict(json.loads(self._resolved().text()))

    def to_frame(self) -> pd.DataFrame:
        """A row for each layer, and a column for each knob."""
        import pandas as pd

        return pd.DataFrame(self._rows()).set_index("layer")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a config, as JSON or by its suffix as YAML."""
        self._resolved().save(os.fsencode(path), self._source.opened())

    def _start_from(self, source: Source, value: _core.Design | None = None) -> None:
        self._source = source
        # None stands for the source's own.
        self._value = value
        self._inspected: _call.Answer | None = None
        self._settled_rows = 0

    def _rows(self) -> list[dict[str, Any]]:
        return [{"layer": layer["name"], **_values_of(layer)} for layer in self._description()["layers"]]

    def _layer(self, name: str) -> dict[str, Any]:
        layers: dict[str, dict[str, Any]] = {layer["name"]: layer for layer in self._description()["layers"]}
        if name not in layers:
            raise KeyError(f"the model has no layer '{name}'{_core.did_you_mean(str(name), list(layers))}")
        return layers[name]

    def _description(self) -> Any:
        return self._inspection().json()

    def _resolved(self) -> _core.Design:
        value = self._value or self._inspection().handover.made_design
        assert value is not None
        return value

    def _inspection(self) -> _call.Answer:
        if self._inspected is None:
            self._inspected = _call.run(self._request("inspect", {}), said=None)
        return self._inspected

    def _inspect(self, keywords: Mapping[str, Any]) -> _call.Answer:
        answer = _call.run(self._request("inspect", keywords), said=self._source.notices)
        if answer.interrupted:
            raise _call.Interrupted
        return answer

    def _adopt(self, answer: _call.Answer) -> None:
        self._value, self._inspected = answer.handover.made_design, None

    def _keep_settled_types(self, answer: _call.Answer, keywords: Mapping[str, Any]) -> None:
        """So that an export without data, or a prediction for one row, has the types that were scored."""
        settled = answer.handover.settled_design
        if settled is not None and all(keywords.get(keyword) is None for keyword in NUMERIC_KEYWORDS):
            self._value, self._inspected = self._resolved().settled_like(settled), None
            self._settled_rows = answer.handover.settled_rows

    def _request(self, command: str, keywords: Mapping[str, Any]) -> Request:
        """A command on this design."""
        request = Request(command, self._source.inputs, self._source.input_rank)
        request.handover.source = self._source.model
        request.handover.design = self._value or self._source.saved_design
        request.handover.project_model = self._source.model_number
        request.handover.settled_rows = self._settled_rows if keywords.get("config") is None else 0
        for keyword, value in keywords.items():
            request.add(keyword, _config_for(request, value) if keyword == "config" else value)
        request.add_default("json", not any(keywords.get(form) for form in TEXT_FORMS))
        request.add_default("source", self._source.project or self._source.name)
        if keywords.get("slurm") or command == "submit":
            request.add_default("program", lutra_cli.PROGRAM)
        if "source" not in OPTIONS[command] and not keywords.get("project"):
            if self._source.project is None:
                raise _core.UsageError(f"{command} needs a project; give project=, or load one")
            request.add_default("project", self._source.project)
        return request


class LayerSettings(MutableMapping[str, Any]):
    """What each knob of one layer comes to. Deleting a knob takes away the layer's own setting."""

    def __init__(self, design: Design, layer: str) -> None:
        self._design = design
        self._name = layer

    def __getitem__(self, knob: str) -> Any:
        return self.details(knob)["value"]

    def __setitem__(self, knob: str, value: Any) -> None:
        self._design.update(set={self._name: {knob: value}})

    def __delitem__(self, knob: str) -> None:
        if knob not in self._design._resolved().knobs_of(self._name):
            self.details(knob)
        reduced = Design(self._design._source, self._design._resolved().without(self._name, knob))
        self._design._adopt(reduced._inspect({}))

    def __iter__(self) -> Iterator[str]:
        return iter(_values_of(self._design._layer(self._name)))

    def __len__(self) -> int:
        return len(self._design._layer(self._name)["settings"])

    def __repr__(self) -> str:
        return repr(_values_of(self._design._layer(self._name)))

    def _repr_html_(self) -> str:
        return _html.records([{"knob": knob, **self.details(knob)} for knob in self], self._name)

    def clear(self) -> None:
        """Takes away all of the layer's own settings."""
        for knob in self._design._resolved().knobs_of(self._name):
            del self[knob]

    def details(self, knob: str) -> dict[str, Any]:
        """The `value`, its `origin`, and whether it is `automatic`, `settled` and `locked`."""
        settings = self._design._layer(self._name)["settings"]
        if knob not in settings:
            raise KeyError(f"{self._name} has no setting '{knob}'{_core.did_you_mean(str(knob), list(settings))}")
        return dict(settings[knob])


def _values_of(layer: Mapping[str, Any]) -> dict[str, Any]:
    return {knob: setting["value"] for knob, setting in layer["settings"].items()}


def _config_for(request: Request, config: Any) -> Any:
    config = config.design if isinstance(config, Result) else config
    if isinstance(config, Design):
        return request.config_named(config._resolved().text())
    return request.config_named(config) if isinstance(config, Mapping) else config
