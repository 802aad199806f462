"""A kernel's mistake raises at the call that launched it, and the next launch works."""

import ctypes
import os
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch_npu
from commands import KERNELS, line_of, run

import aicsim

SOURCE = KERNELS / "mistakes.asc"
NONE, RACE, OVERRUN, DEADLOCK, NULL_POINTER, ENDLESS, ENDLESS_CALLS, HALF_WRITTEN = range(8)

Copy = Callable[..., torch.Tensor]


@pytest.fixture(scope="module")
def library(tmp_path_factory: pytest.TempPathFactory) -> ctypes.CDLL:
    file = tmp_path_factory.mktemp("mistakes") / "libmistakes.so"
    run("bisheng", "-shared", "-fPIC", "--npu-arch=dav-2201", SOURCE, "-o", file)
    run("strip", file)
    return ctypes.CDLL(str(file))


@pytest.fixture
def copy(library: ctypes.CDLL) -> Copy:
    def launch(x: torch.Tensor, mistake: int = NONE) -> torch.Tensor:
        y = torch.empty_like(x)
        pointers = [ctypes.c_void_p(tensor.data_ptr()) for tensor in (x, y)]
        library.launch_copy(torch.npu.current_stream(), *pointers, mistake)
        return y

    return launch


@pytest.fixture
def x() -> torch.Tensor:
    return torch.arange(64.0).npu()


@pytest.mark.parametrize(
    ("mistake", "kind", "faulty_line"),
    [
        (RACE, "race", "DataCopy(output"),
        (OVERRUN, "out_of_bounds", "DataCopy(tile"),
        (DEADLOCK, "deadlock", "WaitFlag"),
        (NULL_POINTER, "crash", "*null = 1"),
        (ENDLESS, "timeout", "spins"),
    ],
)
def test_a_mistake_raises(copy: Copy, x: torch.Tensor, mistake: int, kind: str, faulty_line: str) -> None:
    with pytest.raises(aicsim.KernelFault, match=line_of(SOURCE, faulty_line)) as raised:
        copy(x, mistake)
    assert raised.value.findings[0].kind == kind
    assert torch.equal(copy(x), x)


def test_a_mistake_raises_each_time(copy: Copy, x: torch.Tensor) -> None:
    for mistake in (RACE, RACE, NULL_POINTER, NULL_POINTER):
        with pytest.raises(aicsim.KernelFault):
            copy(x, mistake)


@pytest.mark.parametrize("mistake", [ENDLESS, ENDLESS_CALLS])
def test_ctrl_c_ends_a_launch(copy: Copy, x: torch.Tensor, mistake: int) -> None:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        copy(x, mistake)
    assert "ended by signal SIGINT" in raised.value.__notes__[0]
    assert torch.equal(copy(x), x)


def test_each_thread_gets_its_own_errors(copy: Copy, x: torch.Tensor) -> None:
    mistakes = [NONE, RACE, NONE, NULL_POINTER] * 10
    with ThreadPoolExecutor(4) as pool:
        calls = [pool.submit(copy, x, mistake) for mistake in mistakes]
    kinds = [getattr(call.exception(), "findings", [{"kind": None}])[0]["kind"] for call in calls]
    assert kinds == [None, "race", None, "crash"] * 10


def test_an_error_outside_python_raises_at_the_next_use(library: ctypes.CDLL, x: torch.Tensor) -> None:
    system, thread = ctypes.CDLL(None), ctypes.c_void_p()
    system.pthread_create(ctypes.byref(thread), None, library.peek, ctypes.c_void_p(x.data_ptr()))
    system.pthread_join(thread, None)
    with pytest.raises(aicsim.KernelFault, match="host code reads device memory"):
        torch.npu.synchronize()


def test_an_unwritten_output_warns(copy: Copy, x: torch.Tensor) -> None:
    y = copy(x, HALF_WRITTEN)
    with pytest.warns(aicsim.KernelWarning, match="uninitialized") as caught:
        y.cpu()
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"), pytest.raises(aicsim.KernelWarning):
        copy(x, HALF_WRITTEN).cpu()


def test_host_code_may_not_read_gm(library: ctypes.CDLL, x: torch.Tensor) -> None:
    with pytest.raises(aicsim.KernelFault, match=line_of(SOURCE, "peek")):
        library.peek(ctypes.c_void_p(x.data_ptr()))


def test_streams_must_wait_for_each_other(copy: Copy) -> None:
    side = torch.npu.Stream()
    ones = torch.ones(64, device="npu")
    side.wait_stream(torch.npu.current_stream())
    with torch.npu.stream(side):
        assert torch.npu.current_stream() == side
        y = copy(ones)
    torch.npu.current_stream().wait_event(side.record_event())
    assert y.sum().item() == 64

    with torch.npu.stream(side):
        y = copy(ones)
    with pytest.raises(aicsim.KernelFault, match=r"the kernel copy may still be writing(.|\n)*wait_stream"):
        y.sum()
    torch.npu.synchronize()


def test_events_give_the_time_of_the_launches_between_them(copy: Copy, x: torch.Tensor) -> None:
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    start.record()
    copy(copy(x))
    end.record()
    end.synchronize()
    first, second = torch_npu.launches[-2:]
    assert (first.kernel, first.blocks) == ("copy", 1)
    assert 0 < first.cycles < first.task_us * 1850  # A task has overheads, and the A2 runs at 1850 MHz.
    assert start.elapsed_time(end) * 1000 == pytest.approx(first.task_us + second.task_us, rel=1e-5)
