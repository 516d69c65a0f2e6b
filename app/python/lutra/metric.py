"""A measure of quality that the user computes."""

import inspect
import re
from collections.abc import Callable
from typing import Any, SupportsFloat

from numpy.typing import NDArray

from lutra import _core

Values = NDArray[Any]


class Metric:
    """Stands wherever the name of one of Lutra's metrics does.

    `function(truth, output)` gets the class indices, or else the targets, or else the output in float, and then the
    design's output. It also gets `sample_weight`, `inputs`, `targets` and `float_output` if it has parameters of those
    names. Any thread may call it, on any subset of the rows.
    """

    def __init__(
        self, function: Callable[..., SupportsFloat], *, higher_is_better: bool, name: str | None = None
    ) -> None:
        self.function = function
        self.higher_is_better = higher_is_better
        self.name = name or re.sub(r"\W", "", getattr(function, "__name__", ""), flags=re.ASCII) or "own_metric"
        self._parameters = set(list(inspect.signature(function).parameters)[2:])

    def __repr__(self) -> str:
        return f"<lutra.Metric {self.name}>"

    def _declare(self) -> _core.OwnMetric:
        return _core.OwnMetric(self.name, self.higher_is_better, self._compute)

    def _compute(
        self,
        output: Values,
        float_output: Values,
        inputs: list[Values],
        labels: Values | None,
        targets: Values | None,
        weights: Values | None,
    ) -> float:
        if weights is not None and "sample_weight" not in self._parameters:
            raise _core.UsageError(f"the data has event weights, so {self.name} needs a parameter sample_weight")
        offered = {
            "sample_weight": weights,
            "inputs": inputs[0] if len(inputs) == 1 else inputs,
            "targets": targets,
            "float_output": float_output,
        }
        if labels is not None and labels.shape[1:] == (1,):
            labels = labels[:, 0]
        truth = next(values for values in (labels, targets, float_output) if values is not None)
        return float(self.function(truth, output, **{key: offered[key] for key in offered.keys() & self._parameters}))
