"""Threads, Ctrl-C, progress and forks."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import MODEL
from tqdm import tqdm

import lutra
from lutra import _call

# Far more than any test waits for.
ENDLESS = {"bits": range(4, 25), "reuse": [1, 2], "clock": range(2, 200), "rounding": "all"}


def test_a_long_call_lets_python_run_shows_progress_and_stops_on_ctrl_c(model, x, y, monkeypatch, capsys):
    class PressingCtrlC(tqdm):  # type: ignore[type-arg]  # Only its stubs are generic.
        def update(self, n=1):
            if self.desc == "Sweeping" and not pressed and len(model.results(project="p.lutra")) > 0:
                pressed.append(True)
                os.kill(os.getpid(), signal.SIGINT)

    pressed: list[bool] = []
    monkeypatch.setattr(_call, "tqdm", PressingCtrlC)
    with pytest.raises(KeyboardInterrupt, match="its finished points are stored"):
        model.sweep(x, y, vary=ENDLESS, project="p.lutra")
    assert "Sweeping:" in capsys.readouterr().err
    assert 0 < len(model.results(project="p.lutra")) < 21 * 2 * 198


def test_an_interrupted_search_raises_and_holds_its_best_design(model, x, y):
    stopped = threading.Event()

    def hits(truth, output):
        if Path("p.lutra").exists() and not stopped.is_set():
            stopped.set()
            os.kill(os.getpid(), signal.SIGINT)
        return np.mean(output.argmax(axis=1) == truth)

    with pytest.raises(lutra.Interrupted) as raised:
        model.search(x, y, max_loss={lutra.Metric(hits, higher_is_better=True): 0.05}, project="p.lutra")
    best = raised.value.result
    assert best["stopped"]
    assert model.evaluate(x, y, config=best)["fixed"]["accuracy"] == best["accuracy"]


def test_threads_share_a_model(model, x):
    def predict(bits):
        return model.predict(x, precision=f"ap_fixed<{bits},5>")

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(predict, range(6, 18))), list(map(predict, range(6, 18))))


def predict_twice(x):
    return [lutra.load(MODEL).predict(x, threads=3).sum() for _ in range(2)]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_can_run_on_several_threads(x):
    many = np.tile(x, (20, 1))
    expected = predict_twice(many)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(predict_twice, [many]).get(timeout=300) == expected
