"""Tables, plots and the example notebook."""

import nbformat
import numpy as np
import pandas as pd
from conftest import ROOT
from nbclient import NotebookClient

import lutra


def test_the_example_notebook_runs(monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    folder = ROOT / "resources/examples"
    notebook = nbformat.read(folder / "digits.ipynb", as_version=4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("<table" in data.get("text/html", "") for data in shown) == 6
    assert sum("image/png" in data for data in shown) == 2
    assert "rtl/digits_top.v" in shown[-1]["text/plain"]


def test_names_stay_text_in_tables_and_plots():
    import onnx

    graph = onnx.load(ROOT / "tests/fixtures/onnx/keras-dense.onnx")
    for number, node in enumerate(graph.graph.node):
        node.name = rf"<b>$\x{number}$"
    model = lutra.load(graph)
    trace = model.trace(random=50, precision="ap_fixed<4,1>")
    for shown in (model, model.design, trace, model.estimate()):
        assert "&lt;b&gt;" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()
    axes = trace.plot()
    axes.figure.canvas.draw()
    errors = [layer["error"]["relative"] for layer in trace["layers"] if layer["error"]]
    assert [bar.get_width() for bar in axes.containers[0]] == errors


def test_the_front_goes_by_the_direction_of_each_metric():
    results = pd.DataFrame(
        {
            "area": [1, 2, 3, 4, 0],
            "auc": [0.8, 0.9, 0.85, 0.95, 1],
            "mse": [0.8, 0.9, 0.5, 0.95, 0],
            "status": ["ok", "ok", "ok", "ok", "stale"],
        }
    )
    assert list(lutra.pareto_front(results, "area", "mse").index) == [0, 2]
    line = lutra.plot_front(results, "area", "auc").lines[0]
    np.testing.assert_array_equal(line.get_xydata(), [[1, 0.8], [2, 0.9], [4, 0.95]])
