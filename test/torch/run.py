"""Runs this folder's tests under `python -m aicsim`. Arguments go to pytest.

AICSIM_BUILD names the build folder, if it is not build/.
"""

import os
import sys
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

FOLDER = Path(__file__).absolute().parent


def has_recent_torch() -> bool:
    return find_spec("torch") is not None and [int(part) for part in version("torch").split(".")[:2]] >= [
        2,
        7,
    ]


if not has_recent_torch() or find_spec("pytest") is None:
    print(f"skipped: {sys.executable} lacks pytest, or PyTorch 2.7 or later")
    sys.exit("AICSIM_NEEDS_TORCH" in os.environ)

build = Path(os.environ.get("AICSIM_BUILD", FOLDER.parent.parent / "build")).absolute()
os.environ.update(PYTHONPATH=str(build / "share/aicsim/python"), PYTHONDONTWRITEBYTECODE="1")
os.environ.setdefault("AICSIM_CACHE", str(build / "cache"))
pytest = ["pytest", "-p", "no:cacheprovider", "--rootdir", str(FOLDER), *(sys.argv[1:] or [str(FOLDER)])]
os.execv(sys.executable, [sys.executable, "-m", "aicsim", "--timeout", "5", sys.executable, "-m", *pytest])
