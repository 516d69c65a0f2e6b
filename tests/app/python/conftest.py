import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import lutra
import lutra_cli

os.environ.update(KERAS_BACKEND="jax", MPLBACKEND="agg")

ROOT = Path(__file__).parents[3]
DIGITS = ROOT / "resources/examples/digits-dense"
MODEL = DIGITS / "model.keras"
DATA = ("--input", DIGITS / "x.npy", "--labels", DIGITS / "y.npy")


def run_cli(*words):
    return subprocess.run([lutra_cli.PROGRAM, *map(str, words)], capture_output=True, text=True, check=False)


def cli_json(*words):
    done = run_cli(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def model():
    return lutra.load(MODEL)


@pytest.fixture
def x():
    return np.load(DIGITS / "x.npy")


@pytest.fixture
def y():
    return np.load(DIGITS / "y.npy")
