"""Designs, and projects on their way between Python and the other front ends."""

import copy
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from conftest import DATA, MODEL, ROOT, cli_json

import lutra

RETRAINED = ROOT / "tests/fixtures/projects/retrained.keras"


def test_an_edit_of_a_layer_holds_and_is_locked(model, x):
    layer = list(model.design)[1]
    before, untouched = model.predict(x), model.design.copy()
    model.design[layer]["result"] = "ap_fixed<6,3>"
    assert model.design[layer].details("result")["locked"]
    assert model.design != untouched
    np.testing.assert_array_equal(model.predict(x), lutra.load(MODEL).predict(x, set=f"{layer}:result=ap_fixed<6,3>"))
    assert model.fit(x, bits=12).design[layer]["result"] == model.design[layer]["result"]
    del model.design[layer]["result"]
    assert model.design == untouched
    np.testing.assert_array_equal(model.predict(x), before)


def test_a_refused_edit_changes_nothing(model):
    layer, key = list(model.design)[1], model.design.key
    with pytest.raises(lutra.UsageError, match="reuse"):
        model.design.update(clock=3, set={layer: {"reuse": -1}})
    with pytest.raises(KeyError, match=f"did you mean '{layer}'"):
        model.design[layer + "x"]
    assert model.design.key == key


def test_keywords_of_a_call_do_not_last_and_those_of_load_do(x):
    model = lutra.load(MODEL, precision="ap_fixed<12,5>", clock=4)
    model.estimate(clock=10)
    assert model.design.settings["clock"] == 4
    # The model's precision is where a fit starts, and does not bind it.
    assert model.fit(x, bits=6)["changes"]


def test_a_design_travels_as_a_result_a_dictionary_and_a_file(model, x):
    fitted = model.fit(x, bits=6)
    fitted.design.save("d.yml")
    for config in (fitted, fitted.design, fitted.design.to_dict(), "d.yml"):
        assert model.estimate(config=config).design == fitted.design
    assert list(fitted.design.to_frame().index) == list(model.design)


def test_a_dictionary_means_what_the_file_of_hls4ml_does(model, x):
    Path("c.json").write_text('{"Model": {"Precision": "ap_fixed<12,6>", "ReuseFactor": 2}}')
    config = {"Model": {"Precision": "ap_fixed<12,6>", "ReuseFactor": np.int64(2)}}
    assert model.estimate(config=config) == cli_json("estimate", MODEL, "--config=c.json")
    with pytest.raises(lutra.Error, match="<config>: .*Precison"):
        model.estimate(config={"Model": {"Precison": "ap_fixed<12,6>"}})


def test_a_sweep_of_arrays_makes_a_project_that_needs_no_other_file(model, x, y):
    model.sweep(x, y, vary={"reuse": [1, 2]}, project="p.lutra")
    swept = model.sweep(x, y, vary={"bits": range(4, 7), "reuse": [1, 2]}, project="p.lutra")
    assert sorted(zip(swept["bits"], swept["reuse"], strict=True)) == [(b, r) for b in (4, 5, 6) for r in (1, 2)]
    Path("elsewhere").mkdir()
    shutil.move("p.lutra", "elsewhere")
    listed = cli_json("results", "elsewhere/p.lutra", "--sweep=2")
    assert [(row["auc"], row["lut"], row["status"]) for row in listed] == list(
        zip(swept["auc"], swept["lut"], ["ok"] * 6, strict=True)
    )
    assert cli_json("evaluate", "elsewhere/p.lutra") == model.evaluate(x, y)


def test_a_sweep_needs_no_project(model, x, y):
    swept = model.sweep(x, y, vary={"precision": ["ap_fixed<6,3>", "ap_fixed<12,6>"]})
    other = model.sweep(x[:300], y[:300], vary={"bits": [5]})
    assert list(other["status"]) == ["ok"]
    assert model.evaluate(x, y, config=model.find_design(swept["design"][0]))["fixed"]["auc"] == swept["auc"][0]
    assert model.sweep(x, y, vary={"bits": [5, 6, 7]}, dry_run=True)["points"] == 3
    assert list(Path().glob("*.lutra")) == []


def test_a_project_of_the_command_line_opens_and_is_saved_again():
    cli_json("sweep", MODEL, *DATA, "--vary=bits=5,9", "--project=p.lutra")
    model = lutra.load("p.lutra")
    best = model.results(sort="auc").iloc[0]
    assert best["bits"] == 9
    assert model.results(csv=True).startswith("name,bits,")
    model.design = model.find_design(best["design"])
    assert cli_json("evaluate", "p.lutra")["fixed"]["auc"] != best["auc"]
    model.save()
    assert cli_json("evaluate", "p.lutra")["fixed"]["auc"] == best["auc"]
    assert model.reports() == model.jobs() == []


def test_saving_embeds_arrays_and_replaces_no_project(model, x, y):
    model.design.update(reuse=4)
    model.save("p.lutra", x, y)
    assert model.project == Path("p.lutra").absolute()
    assert cli_json("estimate", "p.lutra")["ii"] == 4
    model.save("p.lutra", x[:100], y[:100])
    assert cli_json("evaluate", "p.lutra")["samples"] == 100
    weights = np.arange(100)
    assert model.evaluate(event_weights=weights) == model.evaluate(x[:100], y[:100], event_weights=weights)
    with pytest.raises(lutra.UsageError, match="would replace a project"):
        lutra.load(MODEL).save("p.lutra")
    with pytest.raises(lutra.Error, match="would replace a project"):
        model.design.save("p.lutra")


def test_a_project_of_the_first_release_opens():
    shutil.copy(ROOT / "tests/fixtures/projects/version-1.lutra", "old.lutra")
    assert lutra.load("old.lutra").estimate() == cli_json("estimate", "old.lutra")


def accuracy(truth, output, sample_weight=None):
    return np.average(output.argmax(axis=1) == truth, weights=sample_weight)


def hits(scale=1, name="hits"):
    return lutra.Metric(lambda truth, output: scale * accuracy(truth, output), higher_is_better=True, name=name)


def test_an_own_metric_has_the_value_and_about_the_interval_of_its_twin(model, x, y):
    mine = lutra.Metric(accuracy, higher_is_better=True, name="mine")
    weights = 1 + np.arange(len(x)) % 2
    result = model.evaluate(x, y, precision="ap_fixed<7,4>", metric=[mine, "accuracy"], event_weights=weights)
    for key in ("float", "fixed"):
        assert result[key]["mine"] == pytest.approx(result[key]["accuracy"])
    ours, twin = (result["loss"][name]["high"] - result["loss"][name]["low"] for name in ("mine", "accuracy"))
    assert ours == pytest.approx(twin, rel=0.35)


def test_a_function_that_would_ignore_event_weights_is_refused(model, x, y):
    with pytest.raises(lutra.UsageError, match="hits needs a parameter sample_weight"):
        model.evaluate(x, y, metric=hits(), event_weights=np.ones(len(x)))


def test_two_metrics_of_one_name_are_never_confused(model, x, y):
    for scale in (1, 100):
        swept = model.sweep(x, y, vary={"bits": [3, 8]}, metric=hits(scale), project="p.lutra")
        np.testing.assert_allclose(swept["hits"], scale * swept["accuracy"])
    assert "hits" not in model.results(project="p.lutra")
    both = model.results(project="p.lutra", metric=[hits(2), hits(3), hits(4, "area")])
    for column, scale in (("hits", 2), ("own_hits", 3), ("own_area", 4)):
        np.testing.assert_allclose(both[column], scale * both["accuracy"])


def test_a_search_keeps_the_limit_on_an_own_metric(model, x, y):
    def log_loss(truth, output):
        return -np.log(np.maximum(output[np.arange(len(truth)), truth], 1e-3)).mean()

    metric = lutra.Metric(log_loss, higher_is_better=False)
    tight, loose = (model.search(x, y, max_loss={metric: loss}, effort=10, project="p.lutra") for loss in (0.01, 0.5))
    assert loose["area"] < tight["area"]
    assert tight["log_loss"] == log_loss(y, model.predict(x, config=tight))
    assert tight["log_loss"] - log_loss(y, model.predict(x, float=True)) <= 0.01
    with sqlite3.connect("p.lutra") as project:
        assert "log_loss" not in str(project.execute("SELECT * FROM sqlite_master, float_metrics").fetchall())
    assert set(model.results(project="p.lutra")["status"]) == {"ok"}


def test_a_failing_metric_raises_its_own_error(model, x, y):
    scores = {"present": 1.0}
    broken = lutra.Metric(lambda truth, output: scores["missing"], higher_is_better=True)
    with pytest.raises(KeyError, match="missing"):
        model.search(x, y, max_loss={broken: 0.1})
    with pytest.raises(TypeError, match="lutra.Metric"):
        model.evaluate(x, y, metric=accuracy)
    with pytest.raises(lutra.Error, match="has a metric named accuracy"):
        model.evaluate(x, y, metric=lutra.Metric(accuracy, higher_is_better=True))


def test_a_retrained_model_replaces_the_projects_and_keeps_its_edits(model, x, y):
    model.save("digits.lutra", x, y)
    model.design.update(reuse=4)
    retrained = ROOT / "tests/fixtures/projects/retrained.keras"
    done = model.replace_model(retrained.read_bytes())
    assert done["designs"][0]["after"]["auc"] == lutra.load(retrained).evaluate(x, y)["fixed"]["auc"]
    assert model.estimate()["ii"] == 4
    model.replace_model(bring_back=1)
    assert [each["current"] for each in model.models()] == [True, False]


def test_a_turn_on_curve_takes_a_column_from_memory(model, x, y):
    brightness = x.reshape(len(x), -1).sum(axis=1)
    edges = np.quantile(brightness, [0, 0.5, 1]).astype(float)
    classes = y.argmax(axis=1) if y.ndim > 1 else y
    for digit, signal in enumerate(model.trigger(x, y, turn_on=brightness, bins=edges)["signals"]):
        counts = np.histogram(brightness[classes == digit], edges)[0]
        assert [each["samples"] for each in signal["turn_on"]] == counts.tolist()


def test_saving_undoes_no_save_of_another_program(model, x, y):
    model.save("p.lutra", x, y)
    other = lutra.load("p.lutra")
    other.design.update(reuse=4)
    other.save()
    assert model.estimate()["ii"] == 1
    with pytest.raises(lutra.Error, match="another program has saved"):
        model.save()
    assert cli_json("estimate", "p.lutra")["ii"] == 4
    model.save(overwrite=True)
    assert cli_json("estimate", "p.lutra")["ii"] == 1
    cli_json("replace-model", "p.lutra", RETRAINED)
    with pytest.raises(lutra.Error, match="replaced the project's model"):
        model.evaluate()


def test_the_types_that_were_scored_are_those_of_later_calls():
    folder = ROOT / "resources/examples/anomaly-trigger"
    model, x = lutra.load(folder / "model.keras"), np.load(folder / "x.npy")
    model.predict(x[:1])
    outputs = model.predict(x)
    np.testing.assert_array_equal(outputs, lutra.load(folder / "model.keras").predict(x))
    np.testing.assert_array_equal(model.predict(x[:1]), outputs[:1])
    model.export("hls")
    np.testing.assert_array_equal(model.predict(x, config="hls/lutra_design.json"), outputs)
    model.design = None
    assert model.design == lutra.load(folder / "model.keras").design


def test_an_own_metric_is_not_computed_with_another_model(model, x, y):
    model.save("p.lutra", x, y)
    model.sweep(vary={"reuse": [2]})
    model.replace_model(RETRAINED)
    model.sweep(vary={"reuse": [2]})
    listed = model.results(metric=hits())
    assert np.isnan(listed["hits"][0])
    assert listed["hits"][1] == listed["accuracy"][1]


def test_a_design_does_not_replace_its_model():
    shutil.copy(MODEL, "mine.keras")
    with pytest.raises(lutra.Error, match="would replace"):
        lutra.load("mine.keras").design.save("mine.keras")


def test_what_sweeps_and_fronts_found_stays_within_reach(model, x, y):
    front = model.search(x, y, front=True, effort=5)["front"]
    assert model.find_design(front[0]["design"]).key == front[0]["design"]
    model.sweep(x, y, vary={"bits": [6, 8]}, project="p.lutra")
    model.design.update(reuse=4)
    assert len(model.results()) == 2
    model.save("p.lutra")
    assert (len(cli_json("results", "p.lutra")), cli_json("estimate", "p.lutra")["ii"]) == (2, 4)


def test_the_precision_of_a_layer_can_be_taken_back(model):
    untouched = model.design.copy()
    model.design["fc1"]["precision"] = "ap_fixed<8,3>"
    model.design["fc1"].clear()
    assert model.design == untouched


def test_a_list_of_arrays_is_like_several_files(model, x, y):
    whole = model.evaluate(x, y)
    assert copy.deepcopy(whole).design == whole.design
    assert model.evaluate([x[:200], x[200:]], [y[:200], y[200:]]) == whole
    np.testing.assert_array_equal(model.predict([x]), model.predict(list(x)))
