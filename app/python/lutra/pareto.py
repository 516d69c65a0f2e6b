"""The designs that no other beats."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lutra import _core
from lutra.metric import Metric
from lutra.result import Result

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def pareto_front(results: pd.DataFrame | Result, *columns: str | Metric) -> pd.DataFrame:
    """The rows of a sweep, or of a search's front, that no other beats in these columns; the best in the first leads.

    Less is better in every column but that of a metric in which more is.
    """
    if not columns:
        raise _core.UsageError("a front needs a column or more")
    frame = _comparable(results)
    directions = _core.metric_directions() | frame.attrs.get("higher_is_better", {})
    objectives = [
        (
            frame[_name_of(column)].astype(float).tolist(),
            column.higher_is_better if isinstance(column, Metric) else directions.get(column, False),
        )
        for column in columns
    ]
    return frame.iloc[_core.pareto_front(objectives)]


def plot_front(
    results: pd.DataFrame | Result, cost: str = "area", metric: str | Metric = "loss", axes: Axes | None = None
) -> Axes:
    """Draws every design, and a line through the Pareto front."""
    from matplotlib import pyplot

    frame, front, name = _comparable(results), pareto_front(results, cost, metric), _name_of(metric)
    axes = axes or pyplot.subplots(layout="constrained")[1]
    axes.scatter(frame[cost], frame[name], color="0.7", label="Designs")
    axes.step(front[cost], front[name], "o-", where="post", label="Pareto front")
    bases = frame["basis"].dropna().unique() if "basis" in frame else ["estimated"]
    axes.set_xlabel(f"{cost} ({' or '.join(bases)})")
    axes.set_ylabel(f"{name} (emulated)")
    axes.legend()
    return axes


def _name_of(column: str | Metric) -> str:
    return column.name if isinstance(column, Metric) else column


def _comparable(results: pd.DataFrame | Result) -> pd.DataFrame:
    import pandas as pd

    frame = pd.DataFrame(results["front"]) if isinstance(results, Result) else results
    return frame[frame["status"] == "ok"] if "status" in frame else frame
