"""Finds the rest of the installation that this package belongs to."""

from functools import cache
from pathlib import Path

from ._errors import Incomplete


@cache
def prefix() -> Path:
    """The nearest folder above this package that holds bin/aicsim and share/aicsim.

    That is an environment that pip installed into, the prefix of `cmake --install`, or a build folder. The
    last holds only a link to the package, so links are followed only after the path as given has failed.
    """
    here = Path(__file__).absolute()
    for folder in [*here.parents, *here.resolve().parents]:
        if (folder / "bin/aicsim").is_file() and (folder / "share/aicsim").is_dir():
            return folder
    raise Incomplete(
        f"no folder above {here.parent} holds bin/aicsim; install aicsim, "
        "or build it and put build/share/aicsim/python on PYTHONPATH"
    )


def executable() -> Path:
    return prefix() / "bin/aicsim"
