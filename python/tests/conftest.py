import os
from pathlib import Path

import pytest

import dfalearn


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    """Each test runs in an empty directory, and its subprocesses import the package under test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(dfalearn.__file__).parent.parent), prepend=os.pathsep)


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[2]
