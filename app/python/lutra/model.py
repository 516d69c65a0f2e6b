"""A model with its design, and the verbs of lutra-cli."""

from __future__ import annotations

import inspect
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lutra import _call, _core, _html
from lutra import keywords as kw
from lutra._request import OPTIONS
from lutra._source import Source, open_source
from lutra.design import TEXT_FORMS, Design
from lutra.keywords import Data, FilePath
from lutra.metric import Metric
from lutra.result import Result, Trace

if TYPE_CHECKING:
    import pandas as pd

AnyResult = TypeVar("AnyResult", bound=Result)


def load(
    source: FilePath | bytes | Any,
    *,
    weights: FilePath | None = None,
    example: Any = None,
    **keywords: Unpack[kw.DesignKeywords],
) -> Model:
    """Opens a model file or a project, or takes a Keras, QKeras, HGQ2, ONNX or PyTorch model as it is now.

    `weights` is the file that goes with a model in JSON, and `example` some samples for PyTorch's exporter.
    The other keywords make the model's design.
    """
    model = Model(open_source(source, weights, example))
    for notice in model._source.notices:
        _call.LOG.warning("%s", notice)
    if keywords:
        model.design.update(**keywords)
    return model


class Model:
    """What `load` returns. In each verb `x` is the samples and `y` their labels; a project has its own.

    A keyword such as `precision=` holds for that call. What is set in `design` holds for all.
    """

    def __init__(self, source: Source) -> None:
        self._design = Design(source)
        # Where its sweeps and searches have stored designs, the latest last.
        self._projects: list[Path] = []
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def __repr__(self) -> str:
        description = self._design._description()
        return f"<lutra.Model {description['name']}, {len(description['layers'])} layers>"

    def _repr_html_(self) -> str:
        description = self._design._description()
        columns = ("name", "kind", "activation", "shape", "inputs")
        return _html.table(columns, ([layer[key] for key in columns] for layer in description["layers"]), repr(self))

    @property
    def design(self) -> Design:
        """It can be edited in place, or set to anything that `config=` takes. None restores what the source has."""
        return self._design

    @design.setter
    def design(self, config: FilePath | Mapping[str, Any] | None) -> None:
        if config is None:
            self._design._start_from(self._source)
        else:
            self._design.update(config=config)

    @property
    def project(self) -> Path | None:
        """The project that the model was loaded from or saved as."""
        return self._source.project

    def save(
        self,
        path: FilePath | None = None,
        x: Data | None = None,
        y: Data | None = None,
        *,
        overwrite: bool = False,
        **keywords: Unpack[kw.ScoredRunKeywords],
    ) -> None:
        """Saves the design, and any data that is given, in the model's project or in a new one that becomes that.

        `path` may also be a project that this model's sweeps or searches have filled. `overwrite` lets the design
        replace one that another program has saved meanwhile.
        """
        if path is None or (self.project is not None and Path(path).resolve() == self.project.resolve()):
            if not (overwrite or self._source.is_as_loaded()):
                raise _core.Error(
                    f"{self.project}: another program has saved a design in it since it was loaded here; "
                    "save under another name to keep both, or give overwrite=True"
                )
            self._run("save", keywords, input=x, labels=y)
        elif self._has_filled(Path(path)):
            filled = Model(open_source(path))
            filled._design._value = self._design._resolved()
            filled.save(None, x, y, **keywords)
        else:
            self.pack(path, x, y, **keywords)
        self._reopen(path or self.project)

    def inspect(self, x: Data | None = None, **keywords: Unpack[kw.InspectKeywords]) -> Result:
        """Lists the layers, their shapes and their effective settings."""
        return self._result(self._run("inspect", keywords, input=x))

    def predict(self, x: Data | None = None, **keywords: Unpack[kw.PredictKeywords]) -> Any:
        """Returns the outputs as the FPGA will give them: an array, or a list of them if the model has several."""
        arrays = [array for _, array in self._run("predict", keywords, input=x).handover.made_arrays]
        return arrays[0] if len(arrays) == 1 else arrays

    def evaluate(self, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.EvaluateKeywords]) -> Result:
        """Scores the design and the float model."""
        return self._result(self._run("evaluate", keywords, input=x, labels=y))

    @overload
    def trigger(
        self, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.TriggerKeywords]
    ) -> Result: ...
    @overload
    def trigger(
        self,
        x: Data | None = None,
        y: Data | None = None,
        *,
        markdown: bool = False,
        latex: bool = False,
        **keywords: Unpack[kw.TriggerKeywords],
    ) -> str: ...
    def trigger(self, x: Data | None = None, y: Data | None = None, **keywords: Any) -> Any:
        """Gives thresholds, rates and efficiencies at the working point, and turn-on curves."""
        column = keywords.get("turn_on")
        if isinstance(column, str) and column in getattr(x, "columns", ()):
            keywords["turn_on"] = cast("pd.DataFrame", x)[column]
        answer = self._run("trigger", keywords, input=x, labels=y)
        return answer.output if any(keywords.get(form) for form in TEXT_FORMS) else self._result(answer)

    def estimate(self, x: Data | None = None, **keywords: Unpack[kw.EstimateKeywords]) -> Result:
        """Gives the latency and the resources, for the types as they settle on `x` if that is given."""
        return self._result(self._run("estimate", keywords, input=x))

    def trace(
        self,
        x: Data | None = None,
        *,
        reference: FilePath | Mapping[str, ArrayLike] | None = None,
        arrays: bool = True,
        **keywords: Unpack[kw.TraceKeywords],
    ) -> Trace:
        """Compares fixed point with float layer by layer. `arrays=False` saves the memory of the layers' outputs."""
        with tempfile.TemporaryDirectory() as folder:
            if isinstance(reference, Mapping):
                # With the prefix, no layer's name is taken for a parameter of savez.
                outputs: dict[str, Any] = {f"float/{layer}": values for layer, values in reference.items()}
                reference = Path(folder, "reference.npz")
                np.savez(reference, **outputs)
            answer = self._run("trace", keywords, wants_arrays=arrays, input=x, reference=reference)
        layers: dict[str, dict[str, NDArray[Any]]] = {"float": {}, "fixed": {}}
        for name, array in answer.handover.made_arrays:
            arithmetic, _, layer = name.partition("/")
            layers[arithmetic][layer] = array
        trace = self._filled(Trace(), answer)
        trace.float, trace.fixed = layers["float"], layers["fixed"]
        return trace

    def fit(self, x: Data | None = None, **keywords: Unpack[kw.FitKeywords]) -> Result:
        """Fits every type's integer bits and sign to the data. The result's `design` is the fitted one."""
        return self._result(self._run("fit", keywords, input=x))

    @overload
    def sweep(
        self,
        x: Data | None = None,
        y: Data | None = None,
        *,
        dry_run: Literal[True],
        **keywords: Unpack[kw.SweepKeywords],
    ) -> Result: ...
    @overload
    def sweep(
        self,
        x: Data | None = None,
        y: Data | None = None,
        *,
        metric: Metric | Iterable[Metric] | None = None,
        **keywords: Unpack[kw.SweepKeywords],
    ) -> pd.DataFrame: ...
    def sweep(self, x: Data | None = None, y: Data | None = None, **keywords: Any) -> Any:
        """Evaluates a grid of designs, and returns a row for each, with a column for each `metric` of your own.

        Without a project, the designs are kept for `find_design` as long as this model is.
        """
        metrics = _own_metrics(keywords.pop("metric", None))
        keywords = keywords if keywords.get("slurm") else self._with_project(keywords)
        summary = self._result(self._run("sweep", keywords, input=x, labels=y))
        if keywords.get("dry_run"):
            return summary
        listed = {**_data_among(keywords), "project": summary["project"], "sweep": summary["sweep"]}
        if summary.design.settings["score"] != "none":
            listed["config"] = summary.design
        frame = self._results(x, y, metrics, listed)
        frame.attrs.update(summary)
        return frame

    def search(self, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.SearchKeywords]) -> Result:
        """Finds the cheapest design that loses at most `max_loss`. That is the result's `design`."""
        stored = self._with_project(keywords) if keywords.get("front") else keywords
        return self._result(self._run("search", stored, input=x, labels=y))

    def compress(self, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.GoalKeywords]) -> Result:
        """Retrains a copy of the weights for far fewer LUTs. The result's `design` holds them."""
        stored = self._with_project(keywords) if keywords.get("front") else keywords
        return self._result(self._run("compress", stored, input=x, labels=y))

    @overload
    def results(
        self,
        x: Data | None = None,
        y: Data | None = None,
        *,
        metric: Metric | Iterable[Metric] | None = None,
        **keywords: Unpack[kw.ResultsKeywords],
    ) -> pd.DataFrame: ...
    @overload
    def results(
        self,
        x: Data | None = None,
        y: Data | None = None,
        *,
        csv: bool = False,
        markdown: bool = False,
        latex: bool = False,
        **keywords: Unpack[kw.ResultsKeywords],
    ) -> str: ...
    @overload
    def results(
        self, *, design: str, output: FilePath | None = None, **keywords: Unpack[kw.ProjectKeywords]
    ) -> Design: ...
    def results(self, x: Data | None = None, y: Data | None = None, **keywords: Any) -> Any:
        """Lists the results of the model's project or latest sweep, with a column for each `metric` of your own."""
        if not (keywords.get("project") or self.project) and self._projects:
            keywords["project"] = self._projects[-1]
        if keywords.get("design"):
            return self._result(self._run("results", keywords, input=x, labels=y)).design
        if any(keywords.get(form) for form in TEXT_FORMS):
            return self._run("results", keywords, input=x, labels=y).output
        return self._results(x, y, _own_metrics(keywords.pop("metric", None)), keywords)

    def find_design(self, name: str) -> Design:
        """A design by its name or key, from the model's project or one that its sweeps and searches have filled."""
        failures = []
        for project in [*reversed(self._projects), self.project]:
            try:
                return self.results(design=name, project=project)
            except _core.Error as failure:
                failures.append(failure)
        raise failures[0]

    def export(
        self, output: FilePath, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.ExportKeywords]
    ) -> Result:
        """Writes a Vitis HLS or Verilog project with a self-checking test bench."""
        return self._result(self._run("export", keywords, output=output, input=x, labels=y))

    def qonnx(self, output: FilePath, x: Data | None = None, **keywords: Unpack[kw.QonnxKeywords]) -> Result:
        """Writes the design, with its weights and types, as a QONNX model."""
        return self._result(self._run("qonnx", keywords, output=output, input=x))

    def verify(self, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.VerifyKeywords]) -> Result:
        """Exports and simulates, and raises an Error if any bit differs from the emulator's."""
        return self._result(self._run("verify", keywords, input=x, labels=y))

    def synthesise(
        self, output: FilePath, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.SynthesiseKeywords]
    ) -> Result:
        """Exports, runs Vitis HLS or Yosys, and sets its report beside the estimate."""
        return self._result(self._run("synthesise", keywords, output=output, input=x, labels=y))

    def import_report(self, report: FilePath, **keywords: Unpack[kw.ImportReportKeywords]) -> Result:
        """Sets a vendor report beside its design's estimate, and stores both if the model has a project."""
        return self._result(self._run("import-report", keywords, report=report))

    def reports(self, **keywords: Unpack[kw.ReportsKeywords]) -> list[dict[str, Any]]:
        """Lists a project's reports, or removes some."""
        return list(self._run("reports", keywords).json())

    def pack(
        self, output: FilePath, x: Data | None = None, y: Data | None = None, **keywords: Unpack[kw.ScoredRunKeywords]
    ) -> Result:
        """Writes a whole project to send, with its data embedded."""
        return self._result(self._run("pack", keywords, output=output, input=x, labels=y))

    def replace_model(
        self,
        model: FilePath | bytes | Any = None,
        x: Data | None = None,
        y: Data | None = None,
        *,
        weights: FilePath | None = None,
        example: Any = None,
        **keywords: Unpack[kw.ReplaceKeywords],
    ) -> Result:
        """Saves the design, puts what `load` takes into the project, and scores the pinned designs again."""
        if self.project is None:
            raise _core.UsageError("replace_model needs a project; save() makes one")
        incoming = None if model is None else open_source(model, weights, example)
        if self._design._value is not None:
            self.save()
        answer = self._run("replace-model", keywords, model=incoming, input=x, labels=y)
        self._reopen(self.project)
        return self._result(answer)

    def models(self, **keywords: Unpack[kw.ProjectKeywords]) -> list[dict[str, Any]]:
        """Lists the models that a project holds."""
        return list(self._run("models", keywords).json())

    def submit(self, **keywords: Unpack[kw.SubmitKeywords]) -> Any:
        """Synthesises designs of a project on a Slurm cluster, and returns the reports, or with `detach` the job."""
        return self._run("submit", keywords).json()

    def jobs(self, **keywords: Unpack[kw.JobsKeywords]) -> list[dict[str, Any]]:
        """Merges what a project's Slurm jobs have finished, and submits lost tasks again."""
        return list(self._run("jobs", keywords).json())

    @property
    def _source(self) -> Source:
        return self._design._source

    def _with_project(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """With a temporary one if there is no other, so that `find_design` has somewhere to look."""
        if keywords.get("project") or self.project:
            return dict(keywords)
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="lutra-")
        return {**keywords, "project": Path(tempfile.mkdtemp(dir=self._scratch.name), "results.lutra")}

    def _has_filled(self, path: Path) -> bool:
        return path.exists() and any(path.resolve() == project.resolve() for project in self._projects)

    def _reopen(self, project: FilePath | None) -> None:
        self._design._start_from(open_source(project))

    def _run(self, command: str, keywords: Mapping[str, Any], wants_arrays: bool = True, **own: Any) -> _call.Answer:
        given = {**keywords, **{keyword: value for keyword, value in own.items() if value is not None}}
        progress = given.pop("progress", True)
        request = self._design._request(command, given)
        request.handover.wants_arrays = wants_arrays
        try:
            answer = _call.run(request, progress=progress, said=self._source.notices)
        finally:
            if command in ("sweep", "search", "compress") and Path(given.get("project") or "").is_file():
                self._projects.append(Path(given["project"]).absolute())
        self._design._keep_settled_types(answer, given)
        if answer.interrupted:
            raise _call.Interrupted(result=self._result(answer) if command in ("search", "compress") else None)
        return answer

    def _result(self, answer: _call.Answer) -> Result:
        return self._filled(Result(), answer)

    def _filled(self, result: AnyResult, answer: _call.Answer) -> AnyResult:
        result.update(answer.json())
        result.design = Design(self._source, answer.handover.made_design)
        result.notices = answer.notices
        return result

    def _results(
        self, x: Data | None, y: Data | None, metrics: list[Metric], keywords: Mapping[str, Any]
    ) -> pd.DataFrame:
        import pandas as pd

        frame = pd.DataFrame(self._run("results", keywords, input=x, labels=y).json())
        if not metrics or frame.empty:
            return frame
        stored = Model(open_source(keywords.get("project") or self.project))
        # Rows of other data or of an earlier model would get values that are not theirs.
        is_current = frame["status"].isin(["ok", "outdated"])
        if "model" in frame:
            is_current &= frame["model"].str.startswith(f"{stored._source.model_number}:")
        if not is_current.any():
            return frame
        scored = frame["design"][is_current].unique()
        values = stored._run("rescore", _data_among(keywords), input=x, labels=y, design=scored, metric=metrics).json()
        frame.attrs["higher_is_better"] = {}
        for metric, (name, by_design) in zip(metrics, values.items(), strict=True):
            column = f"own_{name}" if name in frame else name
            frame[column] = frame["design"].map(by_design).astype(float).where(is_current)
            frame.attrs["higher_is_better"][column] = metric.higher_is_better
        return frame


def _own_metrics(given: Any) -> list[Metric]:
    metrics = [] if given is None else list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(metric, Metric) for metric in metrics):
        raise TypeError("Lutra's metrics are always listed; give yours as lutra.Metric(function, higher_is_better=...)")
    return list(dict.fromkeys(metrics))


def _data_among(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Those that say which data is meant, and how to run."""
    names = {keyword for keyword, option in OPTIONS["results"].items() if option.group == "Data"}
    return {keyword: keywords[keyword] for keyword in keywords.keys() & {*names, "threads", "progress"}}


def _document(method: Any, options: Mapping[str, _core.Option]) -> None:
    """Adds the command's own help on each option."""
    names = {"input": "x", "labels": "y"}
    listed = options.keys() - {"source", "json", *(["weights"] if "source" in options else [])}
    lines = (
        f"{names.get(keyword, keyword)}: {option.help}" for keyword, option in options.items() if keyword in listed
    )
    method.__doc__ = "\n".join([inspect.getdoc(method) or "", "", *lines])


for _command, _options in OPTIONS.items():
    if _method := getattr(Model, _command.replace("-", "_"), None):
        _document(_method, _options)
