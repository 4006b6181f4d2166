"""The acceptance suite for one unit. It works in throwaway stores, beside the real one."""

import tempfile
from pathlib import Path

import pytest

from firmware_app.bench import pictures
from firmware_app.inference.installed import runtime_in, save_runtime
from firmware_app.screening.home import home_folder


def pytest_addoption(parser):
    parser.addoption("--minutes", type=float, default=20, help="of full load, for the heat test")
    parser.addoption("--photographs", type=int, default=2000, help="for the memory test")
    parser.addoption("--reference", type=Path, help="`eyecamp analyse --json` from another machine")


@pytest.fixture
def home():
    """On the same disk as the real one, and with its runtime."""
    (real := home_folder()).mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=real, prefix=".acceptance") as folder:
        save_runtime(Path(folder), runtime_in(real))
        yield Path(folder)


@pytest.fixture(scope="session")
def sources():
    return pictures.sources([])
