"""The fixture cycle_baseline, in a pytest of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import HERE, Misdeed, counting, optional_module, probe

SUITE = f"""
import os, sys, pytest
sys.path.append({str(HERE)!r})
from support import *

@pytest.mark.parametrize("case", range(12))
def test_it(cycle_baseline, case):
    run = probe("misbehave")[1](counting(), counting(), Misdeed[os.environ["MISDEED"]], None)
    cycle_baseline(run, max_slowdown=10_000 if case == 0 else 0)
"""


def run_suite(folder: Path, misdeed: Misdeed, *options: str) -> str:
    (folder / "test_it.py").write_text(SUITE)
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "aicsim.pytest_plugin", *options]
    environment = {**os.environ, "MISDEED": misdeed.name}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True).stdout


def baselines_in(folder: Path) -> object:
    return json.loads((folder / "test_it.cycles.json").read_text())


def baselines_of(misdeed: Misdeed) -> dict[str, int]:
    cycles = probe("misbehave")[1](counting(), counting(), misdeed, None).cycles
    return {f"test_it[{case}] on Ascend910B1": cycles for case in range(12)}


def test_a_slower_kernel_fails_until_it_is_accepted(tmp_path: Path) -> None:
    assert "12 passed, 12 warnings" in run_suite(tmp_path, Misdeed.NONE)
    assert "11 failed, 1 passed" in run_suite(tmp_path, Misdeed.BARRIERS)
    assert baselines_in(tmp_path) == baselines_of(Misdeed.NONE)
    assert "12 passed in" in run_suite(tmp_path, Misdeed.BARRIERS, "--update-cycles")
    assert "12 passed in" in run_suite(tmp_path, Misdeed.NONE)
    assert baselines_in(tmp_path) == baselines_of(Misdeed.BARRIERS)


def test_parallel_tests_lose_no_baseline(tmp_path: Path) -> None:
    optional_module("xdist")
    assert "12 passed" in run_suite(tmp_path, Misdeed.NONE, "-n", "3")
    assert baselines_in(tmp_path) == baselines_of(Misdeed.NONE)


@pytest.mark.parametrize(
    ("text", "cause"), [("<<<<<<< HEAD\n", "not valid JSON"), ('{"a": 1, "b": "12"}', "'b' has \"12\"")]
)
def test_a_damaged_file_is_named_and_kept(tmp_path: Path, text: str, cause: str) -> None:
    (tmp_path / "test_it.cycles.json").write_text(text)
    assert f"test_it.cycles.json: {cause}" in run_suite(tmp_path, Misdeed.NONE, "-x")
    assert (tmp_path / "test_it.cycles.json").read_text() == text
