"""Runs builds and programs. They inherit the environment of `python -m aicsim`."""

import subprocess
from pathlib import Path

KERNELS = Path(__file__).parent / "kernels"


def run(*command: str | Path, folder: Path | None = None, status: int = 0) -> str:
    """Returns all that the command printed."""
    result = subprocess.run(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
        check=False,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def line_of(source: Path, text: str) -> str:
    """Returns "NAME:NUMBER" for the source's one line that has the text."""
    [number] = [number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return f"{source.name}:{number}"
