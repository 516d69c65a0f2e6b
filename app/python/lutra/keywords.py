"""The keywords of each verb, for editors and type checkers. They are lutra-cli's options, with underscores.

Their meaning, defaults and checks are the command's: see help(lutra.Model.sweep). None leaves a keyword out.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from lutra.metric import Metric

FilePath: TypeAlias = str | os.PathLike[str]
# An array, a DataFrame, or FILE[:PART] as on the command line. A list or a dictionary holds one for each input.
Data: TypeAlias = ArrayLike | FilePath | Sequence[ArrayLike | FilePath] | Mapping[str, ArrayLike | FilePath]
# A number, or text with a unit, such as "0.5%" or "200MHz".
Amount: TypeAlias = float | str
Names: TypeAlias = str | Iterable[str]
Metrics: TypeAlias = str | Metric | Iterable[str | Metric]
# {"auc": 0.002}, or text as on the command line.
Limits: TypeAlias = Amount | Mapping[Any, Amount] | Iterable[str]


class CallKeywords(TypedDict, total=False):
    threads: int | None
    progress: bool


class DesignKeywords(TypedDict, total=False):
    # A file, a dictionary in hls4ml's vocabulary, a Design or a Result.
    config: FilePath | Mapping[str, Any] | None
    precision: str | None
    reuse: int | None
    strategy: Literal["latency", "resource", "distributed"] | None
    parallel: int | Literal["all"] | None
    io: Literal["parallel", "stream"] | None
    part: str | None
    clock: Amount | None
    backend: Literal["vitis", "vivado", "verilog"] | None
    match: Literal["hls4ml"] | None
    score: Literal["none", "mse", "mae", "squares"] | None
    cut: Amount | None
    # {"cycles": 7, "fc1": {"reuse": 4}}
    set: Mapping[str, Any] | Names | None
    unlock: Names | None
    original_weights: bool


class SampleKeywords(CallKeywords, total=False):
    random: int | None
    seed: int | None


class TruthKeywords(SampleKeywords, total=False):
    targets: Data | None
    classes: Names | None
    scored_output: int | None
    event_weights: Data | None
    file_label: str | Iterable[str | int] | None
    file_weight: Amount | Iterable[Amount] | None


class ScoringKeywords(TruthKeywords, total=False):
    background_rate: Amount | None


class RunKeywords(DesignKeywords, SampleKeywords, total=False):
    settle: bool


class ScoredRunKeywords(RunKeywords, ScoringKeywords, total=False):
    pass


class InspectKeywords(RunKeywords, total=False):
    widths: bool


class PredictKeywords(RunKeywords, total=False):
    float: bool
    output: FilePath | Sequence[FilePath] | None


class EvaluateKeywords(ScoredRunKeywords, total=False):
    metric: Metrics | None


class TriggerKeywords(ScoredRunKeywords, total=False):
    rates: bool
    # The name of a column, or one number for each sample.
    turn_on: ArrayLike | FilePath | None
    bins: int | str | Iterable[float] | None


class EstimateKeywords(RunKeywords, total=False):
    budget: Limits | None


class TraceKeywords(RunKeywords, total=False):
    output: FilePath | None
    threshold: float | None
    samples: int | None


class FitKeywords(RunKeywords, total=False):
    bits: int | None
    weight_bits: int | None
    output: FilePath | None


class QonnxKeywords(RunKeywords, total=False):
    for_hls4ml: bool


class ExportKeywords(ScoredRunKeywords, total=False):
    samples: int | None
    name: str | None
    cms_wrapper: bool


class VerifyKeywords(ExportKeywords, total=False):
    output: FilePath | None
    ap_types: FilePath | None


class SynthesiseKeywords(ExportKeywords, total=False):
    vitis: FilePath | None


class ImportReportKeywords(DesignKeywords, CallKeywords, total=False):
    top: str | None


class ProjectKeywords(CallKeywords, total=False):
    project: FilePath | None


class SlurmKeywords(ProjectKeywords, total=False):
    partition: str | None
    time: int | str | None
    memory: int | str | None
    cpus: int | None
    at_once: int | None
    sbatch: Names | None
    attempts: int | None
    program: FilePath | None
    detach: bool


class SweepKeywords(ScoredRunKeywords, SlurmKeywords, total=False):
    # {"bits": range(4, 17), "fc1": {"reuse": [1, 2, 4]}}
    vary: Mapping[Any, Any] | Names
    sample: int | None
    slurm: bool
    tasks: int | None


class GoalKeywords(ScoredRunKeywords, ProjectKeywords, total=False):
    max_loss: Limits | None
    budget: Limits | None
    front: bool
    metric: str | Metric | None
    effort: float | None
    time_limit: float | None
    output: FilePath | None


class SearchKeywords(GoalKeywords, total=False):
    minimize: Names | None


class ResultsKeywords(ScoringKeywords, ProjectKeywords, total=False):
    sweep: int | None
    where: Names | None
    front: Names | None
    sort: str | None
    compare: Names | None
    influence: bool
    score: str | None
    config: Any


class ReplaceKeywords(TruthKeywords, total=False):
    bring_back: int | None
    without_data: bool


class ReportsKeywords(ProjectKeywords, total=False):
    remove: int | Iterable[int] | None
    design: int | None
    output: FilePath | None


class SubmitKeywords(SlurmKeywords, total=False):
    design: Names | None
    tool: FilePath | None


class JobsKeywords(ProjectKeywords, total=False):
    wait: bool
    cancel: bool
