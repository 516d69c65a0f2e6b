"""Models and arrays that are in memory."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from conftest import DIGITS, MODEL, ROOT

import lutra

LAYOUTS = {
    "float64": lambda x: x.astype(np.float64),
    "float16": lambda x: x.astype(np.float16),
    "big-endian": lambda x: x.astype(">f4"),
    "columns first": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "unaligned": lambda x: np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(x.shape),
    "objects": lambda x: x.astype(object),
    "lists": lambda x: x.tolist(),
    "frame": lambda x: pd.DataFrame(x).rename(columns={0: "index", 1: "label"}),
    "nullable frame": lambda x: pd.DataFrame(x).astype("Float32"),
    "file": lambda x: DIGITS / "x.npy",
}


@pytest.mark.parametrize("arrange", LAYOUTS.values(), ids=list(LAYOUTS))
def test_every_layout_gives_the_same_bits(model, x, arrange):
    np.testing.assert_array_equal(model.predict(arrange(x)), model.predict(x))


def test_rows_are_used_where_they_lie_and_then_let_go(model, x, y):
    seen = []

    def address(truth, output, inputs):
        seen.append(np.shares_memory(inputs, x))
        return 0

    references = sys.getrefcount(x)
    model.evaluate(x, y, metric=lutra.Metric(address, higher_is_better=True))
    assert seen[0]
    assert sys.getrefcount(x) == references


def test_outputs_are_not_copied_and_belong_to_the_caller(model, x):
    many = np.tile(x, (20, 1))
    tracemalloc.start()
    outputs = model.predict(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < outputs.nbytes / 4
    outputs[:] = -1
    assert model.predict(many).min() >= 0


def test_labels_may_be_one_hot_or_names(model, x, y):
    expected = model.evaluate(x, y)["fixed"]
    names = list("abcdefghij")
    assert model.evaluate(x, np.eye(10, dtype=bool)[y])["fixed"] == expected
    assert model.evaluate(x, [names[label] for label in y], classes=names)["fixed"] == expected
    assert model.evaluate(x, pd.Series(np.array(names)[y], dtype="category"), classes=names)["fixed"] == expected


def test_event_weights_count(model, x, y):
    weights = np.arange(len(x)) % 3
    right = model.predict(x).argmax(axis=1) == y
    accuracy = model.evaluate(x, y, event_weights=weights)["fixed"]["accuracy"]
    assert accuracy == pytest.approx(np.average(right, weights=weights))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: x[:, :60], r"<x>: its shape is \(600, 60\)"),
        (lambda x: x[:0], "<x>: .* holds no values"),
        (lambda x: np.where(np.arange(600)[:, None] == 7, np.nan, x), r"<x>: row 7 \(from 0\)"),
        (lambda x: np.ma.masked_equal(x, 0), "<x>: some of its values are masked"),
        (lambda x: [[1, 2], [3]], "<x>: it is no array"),
        (lambda x: x.astype("datetime64[s]"), "<x>: "),
        (lambda x: 3, "<x>: it holds a single value"),
    ],
)
def test_bad_arrays_are_refused(model, x, spoil, message):
    with pytest.raises(lutra.Error, match=message):
        model.predict(spoil(x))


def test_a_keras_model_with_two_inputs_and_outputs():
    import keras

    keras.utils.set_random_seed(1)
    first, second = keras.Input((3,), name="first"), keras.Input((2,), name="second")
    hidden = keras.layers.Dense(4, activation="relu")(keras.layers.Concatenate()([first, second]))
    network = keras.Model([first, second], [hidden, keras.layers.Dense(1)(hidden)])
    inputs = [np.random.default_rng(1).normal(size=(20, size)).astype(np.float32) for size in (3, 2)]
    model = lutra.load(network)
    for given in (inputs, {"second": inputs[1], "first": inputs[0]}):
        for ours, theirs in zip(model.predict(given, float=True), network(inputs), strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-5)
    with pytest.raises(lutra.UsageError, match="inputs are first, second"):
        model.predict({"first": inputs[0]})


def test_a_project_knows_a_keras_model_that_is_loaded_again(x, y):
    import keras

    for added in (1, 0):
        model = lutra.load(keras.models.load_model(MODEL))
        assert model.sweep(x, y, vary={"bits": 8}, project="p.lutra").attrs["added"] == added


def test_an_onnx_model():
    import onnx

    path = ROOT / "tests/fixtures/onnx/keras-dense.onnx"
    expected = lutra.load(path).predict(random=20)
    np.testing.assert_array_equal(lutra.load(onnx.load(path)).predict(random=20), expected)
    np.testing.assert_array_equal(lutra.load(path.read_bytes()).predict(random=20), expected)


def test_what_is_no_model_is_refused():
    with pytest.raises(TypeError, match="not dict"):
        lutra.load({})
    with pytest.raises(lutra.Error, match="missing.keras"):
        lutra.load("missing.keras")


def test_damaged_hdf5_files_leave_the_interpreter_and_h5py_alive(model, x, tmp_path):
    import h5py

    with h5py.File("whole.h5", "w") as file:
        file.create_dataset("x", data=x[:40], chunks=(4, 64), compression="gzip")
    whole = np.fromfile("whole.h5", np.uint8)
    random = np.random.default_rng(1)
    refused = 0
    with h5py.File("mine.h5", "w") as mine, h5py.File("whole.h5") as also_open:
        mine["before"] = 1
        np.testing.assert_array_equal(model.predict("whole.h5:x"), model.predict(also_open["x"]))
        for _ in range(30):
            damaged = whole.copy()
            damaged[random.integers(8, 2000, 12)] = 255
            damaged.tofile("damaged.h5")
            try:
                model.predict("damaged.h5:x")
            except lutra.Error as error:
                refused += "damaged.h5" in str(error)
        mine["after"] = 2
    assert refused > 10
    with h5py.File("mine.h5") as mine:
        assert [mine["before"][()], mine["after"][()]] == [1, 2]


def test_a_result_can_go_to_another_process(model):
    estimate = model.estimate()
    assert pickle.loads(pickle.dumps(estimate)) == estimate


def test_no_framework_is_imported():
    script = "import lutra, sys; print({'keras', 'onnx', 'torch', 'pandas', 'matplotlib'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
