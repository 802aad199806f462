"""Findings, and the exceptions and warnings that carry them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._run import Run


class Finding(dict[str, Any]):
    """One entry of a report's `findings`. Its main keys are attributes too."""

    def __init__(self, entry: Mapping[str, Any], text: str = "") -> None:
        super().__init__(entry)
        self.severity: str = entry["severity"]
        self.kind: str = entry["kind"]
        self.message: str = entry["message"]
        self.fix: str = entry["fix"]
        self.sites: list[dict[str, Any]] = entry["sites"]
        self._text = text.rstrip("\n")

    def __str__(self) -> str:
        """The finding as the command prints it, with its source lines."""
        return self._text or f"{self.severity}: {self.message} [{self.kind}]"


class Error(RuntimeError):
    """The base of aicsim's exceptions.

    `findings` and `report` are empty if the mistake was caught in Python. `run` is set if the call reached
    the simulator, so that `run.save_html` can show how far the kernel got.
    """

    def __init__(self, text: str, report: Mapping[str, Any] | None = None) -> None:
        super().__init__(text)
        self.report: dict[str, Any] = dict(report or {})
        self.findings = [Finding(entry) for entry in self.report.get("findings", [])]
        self.run: Run | None = None


class KernelFault(Error):
    """The kernel has an error, such as a race, an access out of bounds, a deadlock or a crash."""


class Timeout(KernelFault):
    """The kernel was still running at its `timeout`."""


class BadInput(Error):
    """An argument or an option is wrong, or the source does not compile."""


class Unsupported(Error):
    """The kernel uses something that aicsim does not model."""


class Incomplete(Error):
    """aicsim could not finish, as for want of memory or of a compiler."""


class Disagreement(Error):
    """Two points of `autotune` ran without a fault, but their outputs differ."""


class KernelWarning(UserWarning):
    """A finding whose severity is `warning`."""


_ERRORS = {"fault": KernelFault, "bad_input": BadInput, "unsupported": Unsupported, "incomplete": Incomplete}


def error_for(report: Mapping[str, Any], text: str) -> Error | None:
    """The exception that goes with a report's status, or None if that is `ok`."""
    if report["status"] == "ok":
        return None
    errors = [finding["kind"] for finding in report["findings"] if finding["severity"] == "error"]
    return (Timeout if errors[:1] == ["timeout"] else _ERRORS[report["status"]])(text, report)


def findings_of(reply: Mapping[str, Any]) -> list[Finding]:
    """The findings in a reply of the worker's."""
    return [Finding(*pair) for pair in zip(reply["report"]["findings"], reply["texts"], strict=True)]


def raise_any_error(reply: Mapping[str, Any], run: Run | None = None) -> None:
    if "report" not in reply or reply["report"]["status"] == "ok":
        return
    findings = findings_of(reply)
    error = error_for(reply["report"], "\n".join(map(str, findings)))
    assert error is not None
    error.findings, error.run = findings, run
    try:
        raise error
    finally:
        del error  # Otherwise a cycle through this frame would keep the call's arrays alive.
