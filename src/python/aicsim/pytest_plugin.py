"""The pytest fixture `cycle_baseline`, which fails a test whose kernel has become slower.

pip registers this plugin. After any other installation, give pytest `-p aicsim.pytest_plugin`.
"""

import fcntl
import json
import os
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from ._run import Run


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("aicsim").addoption(
        "--update-cycles", action="store_true", help="record new baselines for the fixture cycle_baseline"
    )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keeps out the other processes of pytest-xdist. The folder is locked because the file is replaced."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _read(file: Path) -> dict[str, int]:
    try:
        baselines = json.loads(file.read_bytes()) if file.exists() else {}
    except ValueError as error:
        pytest.fail(f"{file}: not valid JSON: {error}", pytrace=False)
    if not isinstance(baselines, dict):
        pytest.fail(f"{file}: expected an object with a number of cycles for each test", pytrace=False)
    for key, cycles in baselines.items():
        if type(cycles) is not int:
            pytest.fail(
                f"{file}: '{key}' has {json.dumps(cycles)}; write its cycles in plain digits, or delete it",
                pytrace=False,
            )
    return dict(baselines)


def _write(file: Path, baselines: dict[str, int]) -> None:
    partial = file.with_name(file.name + ".partial")
    partial.write_text(json.dumps(baselines, indent=2, sort_keys=True) + "\n", encoding="utf-8")
    partial.replace(file)


class CycleBaseline:
    """Holds runs to the cycles recorded in test_NAME.cycles.json, beside test_NAME.py."""

    def __init__(self, file: Path, test: str, updates: bool) -> None:
        self._file = file
        self._test = test
        self._updates = updates
        self._uses: Counter[str] = Counter()

    def __call__(self, run: Run, name: str = "", *, max_slowdown: float = 0) -> None:
        """Fails if the run takes over `max_slowdown` percent more cycles than its baseline.

        A run without a baseline records one, with a warning. `name` tells apart the runs of one test, which
        otherwise count in order.
        """
        __tracebackhide__ = True
        key = " ".join(filter(None, [self._test, name, "on", run.report["product"]["soc"]]))
        self._uses[key] += 1
        if self._uses[key] > 1:
            key += f" #{self._uses[key]}"
        with _locked(self._file.parent):
            baselines = _read(self._file)
            baseline = baselines.get(key)
            if baseline != run.cycles and (baseline is None or self._updates):
                _write(self._file, {**baselines, key: run.cycles})
        if self._updates:
            return
        if baseline is None:
            warnings.warn(f"recorded a first baseline for '{key}' in {self._file}", stacklevel=2)
        elif run.cycles > baseline * (1 + max_slowdown / 100):
            pytest.fail(
                f"'{key}' takes {run.cycles} cycles, {run.cycles - baseline} more than the {baseline} in "
                f"{self._file.name}; --update-cycles accepts that\n\n{run}"
            )


@pytest.fixture
def cycle_baseline(request: pytest.FixtureRequest) -> CycleBaseline:
    """`cycle_baseline(run)` fails the test if the run takes more cycles than it did when it was recorded."""
    return CycleBaseline(
        request.path.with_suffix(".cycles.json"),
        request.node.nodeid.partition("::")[2],
        request.config.getoption("--update-cycles"),
    )
