"""Explore the precision, latency and resources of a neural network on an FPGA.

    model = lutra.load("model.keras")
    model.evaluate(x, y, precision="ap_fixed<10,4>")["fixed"]["auc"]
    model.export("hls", x)

Each command of lutra-cli is a method of Model, each option a keyword, and results have the keys of its JSON.
"""

from lutra._call import Interrupted, task
from lutra._core import Error, UsageError
from lutra._core import version as __version__
from lutra.design import Design, LayerSettings
from lutra.metric import Metric
from lutra.model import Model, load
from lutra.pareto import pareto_front, plot_front
from lutra.result import Result, Trace

__all__ = [
    "Design",
    "Error",
    "Interrupted",
    "LayerSettings",
    "Metric",
    "Model",
    "Result",
    "Trace",
    "UsageError",
    "__version__",
    "load",
    "pareto_front",
    "plot_front",
    "task",
]
