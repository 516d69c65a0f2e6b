"""The package against lutra-cli: the same verbs, options, numbers and messages."""

import inspect
import re
import typing
from pathlib import Path

import numpy as np
import pytest
from conftest import DATA, MODEL, ROOT, cli_json, run_cli

import lutra

COMMANDS = re.findall(r"^  ([a-z-]+) ", run_cli("--help").stdout, re.MULTILINE)
# What Python has besides the options.
OWN_KEYWORDS = {"self", "progress", "arrays", "metric", "example"}


def options_of(command):
    """As keywords, going by the program's help."""
    text = run_cli(command, "--help").stdout.partition("Example:")[0]
    names = re.findall(r"^  (?:--)?([A-Za-z][\w-]*)(?= |$)", text, re.MULTILINE)
    keywords = {name.replace("-", "_").lower() for name in names} - {"json"}
    # load() takes SOURCE and its weights.
    keywords -= {"source", "weights"} if "source" in keywords else set()
    return {{"input": "x", "labels": "y"}.get(keyword, keyword) for keyword in keywords}


def typed_keywords(function):
    names = set()
    for form in typing.get_overloads(function) or [function]:
        for parameter in inspect.signature(form).parameters.values():
            if parameter.kind is parameter.VAR_KEYWORD:
                [keywords] = typing.get_args(eval(parameter.annotation, form.__globals__))
                names |= keywords.__annotations__.keys()
            else:
                names.add(parameter.name)
    return names


def test_the_help_lists_the_commands():
    assert {"predict", "import-report", "task"} < set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_and_option_has_a_typed_counterpart(command):
    name = command.replace("-", "_")
    verb = getattr(lutra.Model, name, None) or getattr(lutra, name)
    options, keywords = options_of(command), typed_keywords(verb)
    # A model is replaced in its own project.
    options -= {"project"} if command == "replace-model" else set()
    assert options - keywords == set(), "add these to app/python/lutra/keywords.py"
    assert keywords - options - OWN_KEYWORDS == set()


def test_docstrings_have_the_help_on_each_option():
    assert "reuse: The reuse factor of all layers" in str(lutra.Model.predict.__doc__)


@pytest.mark.parametrize(
    ("verb", "keywords", "flags"),
    [
        ("evaluate", {}, ""),
        (
            "evaluate",
            {"precision": "ap_fixed<9,4>", "metric": ["auc", "accuracy"]},
            "--precision=ap_fixed<9,4> --metric=auc,accuracy",
        ),
        ("evaluate", {"background_rate": 0.05, "threads": 1}, "--background-rate=5%"),
        ("search", {"max_loss": {"auc": 0.01}, "effort": 10}, "--max-loss=auc=0.01 --effort=10"),
        (
            "inspect",
            {"set": {"clock": 4, "Dense": {"reuse": 2}}, "widths": True},
            "--set=clock=4 --set=Dense:reuse=2 --widths",
        ),
        ("estimate", {"reuse": np.int64(4), "budget": {"lut": "1k", "ii": 2}}, "--reuse=4 --budget=lut=1k,ii=2"),
        ("trace", {"precision": "ap_fixed<8,3>", "samples": 100}, "--precision=ap_fixed<8,3> --samples=100"),
    ],
)
def test_results_equal_the_json_of_the_command(model, x, y, verb, keywords, flags):
    arrays = (x, y) if verb in ("evaluate", "search") else (x,)
    assert getattr(model, verb)(*arrays, **keywords) == cli_json(verb, MODEL, *DATA[: 2 * len(arrays)], *flags.split())


@pytest.mark.parametrize("flags", [[], ["--float"]])
def test_predict_gives_the_bits_of_the_command_and_writes_nothing(model, x, flags):
    outputs = model.predict(x, float=bool(flags))
    assert list(Path().iterdir()) == []
    cli_json("predict", MODEL, *DATA[:2], "--output=y.npy", *flags)
    np.testing.assert_array_equal(outputs, np.load("y.npy"), strict=True)


def test_a_trace_holds_the_arrays_that_the_command_writes(model, x):
    trace = model.trace(x, samples=50)
    cli_json("trace", MODEL, *DATA[:2], "--samples=50", "--output=t.npz")
    ours = {f"{kind}/{layer}": array for kind in ("float", "fixed") for layer, array in getattr(trace, kind).items()}
    np.testing.assert_equal(ours, dict(np.load("t.npz")))
    assert model.trace(x, arrays=False).fixed == {}
    against_itself = model.trace(x[:50], reference=trace.fixed)
    assert [layer["error"]["largest"] for layer in against_itself["layers"]] == [0, 0, 0, 0]


def test_a_fit_is_the_design_that_the_command_writes(model, x):
    model.fit(x, bits=7).design.save("ours.json")
    cli_json("fit", MODEL, *DATA[:2], "--bits=7", "--output=theirs.json")
    assert Path("ours.json").read_text() == Path("theirs.json").read_text()


def test_an_export_has_the_firmware_of_the_command(model, x):
    exported = model.export("ours", x, name="net")
    cli_json("export", MODEL, *DATA[:2], "--name=net", "--output=theirs")
    code = [name for name in exported["files"] if name.endswith((".cpp", ".h", ".txt"))]
    assert len(code) > 5
    assert [Path("ours", name).read_text() for name in code] == [Path("theirs", name).read_text() for name in code]


def test_verify_simulates_the_design(x):
    model = lutra.load(ROOT / "tests/fixtures/onnx/keras-dense.onnx")
    assert model.verify(random=8, backend="verilog", precision="ap_fixed<4,2>")["passed"]


@pytest.mark.parametrize(
    ("keywords", "flag", "kind", "status"),
    [
        ({"precision": "ap_fixed<4"}, "--precision=ap_fixed<4", lutra.Error, 1),
        ({"reuse": 0}, "--reuse=0", lutra.UsageError, 2),
        ({"config": "missing.json"}, "--config=missing.json", lutra.Error, 1),
        ({"metric": "acu"}, "--metric=acu", lutra.Error, 1),
    ],
)
def test_errors_have_the_message_of_the_command(model, x, y, keywords, flag, kind, status):
    with pytest.raises(lutra.Error) as raised:
        model.evaluate(x, y, **keywords)
    done = run_cli("evaluate", MODEL, *DATA, flag)
    assert (raised.type, done.returncode) == (kind, status)
    assert done.stderr.endswith(f"error: {raised.value}\n")


def test_wrong_keywords_are_named(model, x):
    with pytest.raises(TypeError, match="no keyword 'precison'; did you mean 'precision'"):
        model.predict(x, precison=None)
    with pytest.raises(TypeError, match="float is True or False"):
        model.predict(x, float="no")
    with pytest.raises(lutra.UsageError, match=r"sweep\(\) needs vary="):
        model.sweep(x)
    with pytest.raises(lutra.UsageError, match="results needs a project"):
        model.results()


def test_notices_are_logged_and_kept(model, caplog):
    notices = model.estimate(reuse=7, strategy="resource").notices
    assert any("reuse" in notice for notice in notices)
    assert caplog.messages == notices
