"""What the verbs return."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import NDArray

from lutra import _html

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lutra.design import Design


class Result(dict[str, Any]):
    """A command's JSON."""

    design: Design
    """The design that the command made, or else the one that it worked on. The result serves as `config=`."""
    notices: list[str]

    def __reduce__(self) -> tuple[type[dict[str, Any]], tuple[dict[str, Any]]]:
        """Only the JSON can go to another process."""
        return dict, (dict(self),)

    def __copy__(self) -> Self:
        twin = type(self)(self)
        twin.__dict__.update(self.__dict__)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = type(self)(copy.deepcopy(dict(self), memo))
        twin.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return twin

    def _repr_html_(self) -> str:
        lists = {key: value for key, value in self.items() if _html.is_records(value)}
        rest = {key: value for key, value in self.items() if key not in lists}
        scores = ""
        if isinstance(rest.get("fixed"), dict):
            exact, fixed, loss = rest.pop("float"), rest.pop("fixed"), rest.pop("loss", {})
            rows = ([name, exact[name], value, loss.get(name)] for name, value in fixed.items())
            scores = _html.table(["metric", "float", "fixed, emulated", "loss"], rows)
        tables = (_html.records(rows, key) for key, rows in lists.items())
        return scores + _html.table([], rest.items()) + "".join(tables)


class Trace(Result):
    """The JSON of `trace`, with the outputs of each layer."""

    float: dict[str, NDArray[Any]]
    """By layer, as the framework computes them."""
    fixed: dict[str, NDArray[Any]]
    """By layer, as the FPGA does."""

    def plot(self, axes: Axes | None = None) -> Axes:
        """Draws how far each layer is from float, and how much of that the layer adds itself."""
        from matplotlib import pyplot, ticker

        layers = [layer for layer in self["layers"] if layer["error"]]
        axes = axes or pyplot.subplots(figsize=(7, 1.2 + 0.35 * len(layers)), layout="constrained")[1]
        for key, label, offset in (("error", "All", -0.2), ("own_error", "The layer's own", 0.2)):
            errors = [(layer[key] or {}).get("relative") or 0 for layer in layers]
            axes.barh([row + offset for row in range(len(layers))], errors, height=0.4, label=label)
        axes.set_yticks(range(len(layers)), [layer["name"] for layer in layers], parse_math=False)
        axes.yaxis.set_inverted(True)
        axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
        axes.set_xlabel("Difference from float, over the RMS of the values (emulated)")
        axes.legend()
        return axes

    def _repr_html_(self) -> str:
        def relative(error: dict[str, Any] | None) -> Any:
            return error and error["relative"]

        layers = (
            [layer["name"], layer["kind"], relative(layer["error"]), relative(layer["own_error"]), layer["harm"]]
            for layer in self["layers"]
        )
        findings = (
            [each["severity"], each["layer"], each["message"], each["fix"] and each["fix"]["label"]]
            for each in self["findings"]
        )
        title = f"Emulated on {self['samples']} samples"
        return _html.table(["layer", "kind", "error", "own error", "harm"], layers, title) + _html.table(
            ["severity", "layer", "finding", "fix"], findings, "Findings, the most harmful first"
        )
