"""What a call returns."""

import html
import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol

from . import _worker
from ._arguments import Arguments
from ._arrays import Array, Buffers, telling_autograd
from ._errors import Finding, KernelWarning, findings_of, raise_any_error
from ._options import PathLike


def preformatted(text: str) -> str:
    """Wrapping would break up a table, so long lines scroll."""
    return f'<pre style="white-space: pre; overflow-x: auto">{html.escape(text)}</pre>'


class Run:
    """The result of one call of a kernel or an operator. `print(run)` shows the command's summary.

    Attributes:
        cycles: From the first core's start to the last core's end.
        task_us: The predicted time in microseconds, with the launch overhead.
        findings: The warnings and notes.
        outputs: An operator's outputs. For a kernel, its arrays in order, without any workspace.
        report: All that `aicsim run --report` would write.
    """

    def __init__(self, reply: Mapping[str, Any], recording: bytes) -> None:
        self.report: dict[str, Any] = reply["report"]
        self.findings: list[Finding] = findings_of(reply)
        self.cycles: int = sum(launch["cycles"] for launch in self.report["launches"])
        self.task_us: float = sum(launch["task_us"] for launch in self.report["launches"])
        self.outputs: tuple[Any, ...] = ()
        self._summary: str = reply["summary"]
        self._recording = recording

    def html(self) -> str:
        """The page of `aicsim run --html`: the verdict, the timeline and the source."""
        return _worker.ask({"do": "page", "report": self.report}, self._recording)[1].decode()

    def save_html(self, path: PathLike) -> None:
        """Writes the page, which works offline."""
        Path(path).write_text(self.html(), encoding="utf-8")

    def save_report(self, path: PathLike) -> None:
        """Writes the report, which `aicsim stalls`, `compare` and `diff` read."""
        Path(path).write_text(json.dumps(self.report) + "\n", encoding="utf-8")

    def _headline(self) -> str:
        kernels = ", ".join(launch["kernel"] for launch in self.report["launches"]) or "no launch"
        return f"{kernels}: {self.cycles:,} cycles, {self.task_us:.2f} us"

    def __repr__(self) -> str:
        kinds = "".join(f", {finding.kind} {finding.severity}" for finding in self.findings)
        return f"<Run of {self._headline()}{kinds}>"

    def __str__(self) -> str:
        return self._summary.rstrip("\n")

    def _repr_html_(self) -> str:
        """A notebook shows this."""
        return (
            f"<details open><summary><b>{html.escape(self._headline())}</b></summary>"
            f"{preformatted(str(self))}</details>"
        )


class Watcher(Protocol):
    """Hears of the calls that `autotune`'s function makes, and takes over their warnings."""

    def before_call(self, arrays: Sequence[Array]) -> None: ...

    def after_call(self, run: Run) -> None: ...


watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def warn_of(run: Run, stacklevel: int) -> None:
    for finding in run.findings:
        if finding.severity == "warning":
            warnings.warn(str(finding), KernelWarning, stacklevel=stacklevel + 1)


def perform(
    request: Mapping[str, Any],
    arguments: Arguments,
    outputs_of: Callable[[Mapping[str, Any], Buffers], Sequence[Any]],
) -> Run:
    """Makes a call, and raises or warns of its findings. `outputs_of` is given the worker's reply."""
    if listener := watcher.get():
        listener.before_call(arguments.arrays)
    buffers = arguments.lay_out()
    with telling_autograd(arguments.arrays):
        reply, recording = _worker.exchange(request, buffers=buffers)
    run = Run(reply, recording)
    raise_any_error(reply, run)
    run.outputs = tuple(outputs_of(reply, buffers))
    if listener:
        listener.after_call(run)
    else:
        warn_of(run, stacklevel=3)
    return run
