"""Takes the simulator's launches and findings, and turns the findings into exceptions and warnings."""

import ctypes
import json
import re
import sys
import threading
import warnings
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import torch

from aicsim._errors import KernelWarning, error_for

from ._backend import PACKAGE, backend, simulator


class Launch(NamedTuple):
    """One simulated launch. `task_us` includes the time to start and end it."""

    kernel: str
    blocks: int
    cycles: int
    task_us: float


launches: list[Launch] = []
"""Every launch of this process so far. It may be cleared."""


class _Thread(threading.local):
    error: BaseException | None = None  # It waits for the call that caused it to return.


_thread = _Thread()


def _hold(error: BaseException) -> None:
    if _thread.error is None:
        _thread.error = error
    else:
        _thread.error.add_note(str(error))


def _warn(text: str) -> None:
    """Blames the nearest caller outside PyTorch. With no launch's number, Python shows a repeat only once."""
    frame: FrameType | None = sys._getframe()
    level = 1
    ours = (f"{Path(torch.__file__).parent}/", f"{PACKAGE}/")
    while frame is not None and frame.f_code.co_filename.startswith(ours):
        frame, level = frame.f_back, level + 1
    warnings.warn(re.sub(r",? in launch \d+", "", text), KernelWarning, stacklevel=level)


def _record(news: dict[str, Any]) -> None:
    launches.extend(Launch(**launch) for launch in news["launches"])
    if "report" not in news:
        return
    text = news["text"].rstrip()
    if error := error_for(news["report"], text):
        _hold(error)
        return
    try:
        _warn(text)
    except KernelWarning as made_an_error:
        _hold(made_an_error)


def _take_error() -> BaseException | None:
    error, _thread.error = _thread.error, None
    return error


def on_news(news: bytes, interruption: BaseException | None = None) -> type[BaseException] | None:
    """Returns the class that csrc/python.cpp is to raise, if any.

    If Ctrl-C interrupts this function, it is called again with that exception.
    """
    if interruption is not None:
        _hold(interruption)
    _record(json.loads(news))
    if _thread.error is None:
        return None
    # Only a class can be raised from outside, so this one gives the waiting error in place of a new instance.
    return type("Raiser", (type(_thread.error),), {"__new__": lambda _: _take_error()})


def check() -> None:
    """Raises an error that no call has raised, because it arose on a thread that runs no Python."""
    simulator.aclrtGetDeviceCount(ctypes.byref(ctypes.c_uint32()))  # Any call brings the news.


def listen() -> None:
    backend.aicsim_npu_listen(on_news)
