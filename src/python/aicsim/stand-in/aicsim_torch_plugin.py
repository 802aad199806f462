"""The pytest plugin of `python -m aicsim`: lists launches, and fails a test on findings left unraised."""

import sys
from collections.abc import Generator
from typing import Any

import pytest

_PROPERTY = "aicsim_launches"


def pytest_report_header() -> str:
    return "aicsim: the npu device is simulated, by a stand-in for torch_npu that is not Huawei's"


def _launches() -> Any:
    return getattr(sys.modules.get("torch_npu"), "launches", [])


@pytest.hookimpl(wrapper=True)  # type: ignore[misc]
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    earlier = len(_launches())
    try:
        yield
    finally:
        try:
            if findings := sys.modules.get("torch_npu._findings"):
                findings.check()
        finally:
            # A property also reaches the main process of pytest-xdist, and a JUnit file.
            if own := [[launch.kernel, launch.cycles] for launch in _launches()[earlier:]]:
                item.user_properties.append((_PROPERTY, own))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = [*terminalreporter.stats.get("passed", []), *terminalreporter.stats.get("failed", [])]
    rows = [
        (report.nodeid, own)
        for report in reports
        for name, own in report.user_properties
        if name == _PROPERTY
    ]
    if rows:
        terminalreporter.section("simulated cycles")
    for test, own in rows:
        by_kernel: dict[str, list[int]] = {}
        for kernel, cycles in own:
            by_kernel.setdefault(kernel, []).append(cycles)
        for kernel, counts in by_kernel.items():
            repeats = f" in {len(counts)} launches" if len(counts) > 1 else ""
            terminalreporter.line(f"{sum(counts):>10}  {kernel}{repeats}  {test}")
