import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def mofn():
    """Runs the command line, and gives what it printed."""

    def run(*arguments):
        binary = os.environ.get("MOFN", ROOT / "target/debug/mofn")
        done = subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def heart():
    X = pd.read_csv(ROOT / "fixtures/heart.csv")
    return X, X.pop("diagnosis")


@pytest.fixture
def signs():
    """Sick means at least three of the first five signs, with no noise."""
    rows = np.arange(256)
    X = pd.DataFrame({f"sign{i}": np.where(rows >> i & 1, "yes", "no") for i in range(6)})
    sick = (X.iloc[:, :5] == "yes").sum(axis=1) >= 3
    return X, pd.Series(np.where(sick, "sick", "well"), name="diagnosis")
