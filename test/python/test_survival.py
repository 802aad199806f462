"""Python outlives whatever a kernel does, and the worker never outlives Python."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import HERE, PROBES, Misdeed, assert_a_call_works, counting, optional_module, probe

import aicsim


def line_of(text: str) -> int:
    return next(n for n, line in enumerate(PROBES.read_text("utf-8").splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    ("misdeed", "kind", "statement"),
    [
        (Misdeed.RACE, "race", "DataCopyPad(output, tile, shape)"),
        (Misdeed.OVERRUN, "out_of_bounds", "DataCopyPad(tile, input, shape"),
        (Misdeed.DEADLOCK, "deadlock", "WaitFlag"),
        (Misdeed.NULL_POINTER, "crash", "*null = 1"),
        (Misdeed.TRAP, "crash", "__builtin_trap"),
        (Misdeed.LOOP, "timeout", "goes_on"),
    ],
)
def test_a_fault_raises_and_changes_nothing(misdeed: Misdeed, kind: str, statement: str) -> None:
    y = np.full(8, -1, np.int32)
    # On a busy host, a short limit may end before the kernel has reached its loop.
    for timeout in [0.3, 5] if kind == "timeout" else [60]:
        with pytest.raises(aicsim.KernelFault) as caught:
            probe("misbehave", timeout=timeout)[1](counting(), y, misdeed, None)
        fault = caught.value
        first = next(finding for finding in fault.findings if finding.severity == "error")
        lines = [site["line"] for site in first.sites]
        if line_of(statement) in lines:
            break
    assert first.kind == kind
    assert line_of(statement) in lines
    assert f"[{kind}]" in str(fault)
    assert statement in str(fault)
    assert isinstance(fault, aicsim.Timeout) == (kind == "timeout")
    assert pickle.loads(pickle.dumps(fault)).findings == fault.findings
    assert fault.run is not None
    assert '"type":"slices"' in fault.run.html()
    assert y.tolist() == [-1] * 8
    assert_a_call_works()


def test_a_time_limit_ends_with_its_call() -> None:
    probe("misbehave")[1](counting(), counting(), Misdeed.NONE, None)  # The first call is the slowest.
    probe("misbehave", timeout=1)[1](counting(), counting(), Misdeed.NONE, None)
    before = descendants(os.getpid())
    time.sleep(2.2)  # past the limit and its grace
    assert descendants(os.getpid()) == before


def test_threads_take_turns() -> None:
    total = np.zeros(8, np.int32)

    def work(number: int) -> None:
        if number % 10 == 0:
            with pytest.raises(aicsim.KernelFault):
                probe("misbehave")[1](total, total, Misdeed.TRAP, None)
        probe("step")[1](total, total, 8)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))
    assert total.tolist() == [40] * 8


def step_from(start: int) -> list[int]:
    x = np.full(8, start, np.int32)
    for _ in range(10):
        probe("step")[1](x, x, 8)
    return list(x)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_has_a_worker_of_its_own() -> None:
    assert_a_call_works()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        theirs = pool.map_async(step_from, [100, 200])
        assert step_from(0) == [10] * 8
        assert theirs.get(60) == [[110] * 8, [210] * 8]
    assert_a_call_works()


def descendants(process: int) -> list[int]:
    """Those that run aicsim, each before its own children."""
    lists = [each.read_text() for each in Path(f"/proc/{process}/task").glob("*/children")]
    children = [int(child) for child in " ".join(lists).split()]
    ours = [child for child in children if Path(f"/proc/{child}/comm").read_text() == "aicsim\n"]
    return [each for child in ours for each in [child, *descendants(child)]]


def is_running(process: int) -> bool:
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("which", [0, -1])
def test_a_worker_that_was_killed_is_replaced(which: int) -> None:
    assert_a_call_works()
    processes = descendants(os.getpid())
    os.kill(processes[which], signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, processes)))
    assert_a_call_works()


LOOPS_UNTIL_INTERRUPTED = """
import signal
from support import *
signal.signal(signal.SIGINT, signal.default_int_handler)
y = counting()
try:
    probe("misbehave")[1](y, y, Misdeed.LOOP, None)
except KeyboardInterrupt:
    assert_a_call_works()
    print("survived", y)
"""


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_an_endless_kernel_ends_with_ctrl_c_or_with_python(sent: signal.Signals) -> None:
    command = [
        sys.executable,
        "-B",
        "-X",
        "utf8",
        "-c",
        f"import sys; sys.path.append({str(HERE)!r})\n{LOOPS_UNTIL_INTERRUPTED}",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
    ) as python:
        assert python.stdout is not None
        assert python.stdout.readline() == "block 0 says ça va\n"
        processes = descendants(python.pid)
        os.killpg(python.pid, sent)  # as a terminal does
        assert python.stdout.read() == ("survived [0 1 2 3 4 5 6 7]\n" if sent == signal.SIGINT else "")
    assert len(processes) == 3
    wait_until(lambda: not any(map(is_running, processes)))


@pytest.mark.parametrize("imports", ["aicsim, torch", "torch, aicsim"])
def test_pytorch_may_be_imported_before_or_after(imports: str) -> None:
    optional_module("torch")
    script = f"""
import {imports}
x = torch.arange(8, dtype=torch.int32)
aicsim.kernel({str(PROBES)!r}, "step")[1](x, x, 8)
print(int(x @ x))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert int(done.stdout) == sum(n * n for n in range(1, 9))


def test_importing_starts_nothing_and_imports_no_pytorch() -> None:
    script = """
import os, sys, aicsim
print("torch" in sys.modules, open(f"/proc/self/task/{os.getpid()}/children").read().split())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "False []\n"


def test_calls_leave_no_descriptor_or_mapping_behind() -> None:
    def usage() -> list[int]:
        for _ in range(50):
            assert_a_call_works()
        server = descendants(os.getpid())[-1]
        time.sleep(0.1)  # The server tidies up after it has replied.
        mappings = Path(f"/proc/{server}/maps").read_text().count("\n")
        return [mappings, *(len(list(Path(f"/proc/{each}/fd").iterdir())) for each in [server, os.getpid()])]

    assert usage() == usage()
