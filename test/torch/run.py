"""Runs this folder's tests under `python -m aicsim`. Arguments go to pytest.

AICSIM_BUILD names the build folder, if it is not build/.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

FOLDER = Path(__file__).absolute().parent

if missing := [name for name in ("torch", "pytest") if find_spec(name) is None]:
    print(f"skipped: {sys.executable} lacks {' and '.join(missing)}")
    sys.exit("AICSIM_NEEDS_TORCH" in os.environ)

build = Path(os.environ.get("AICSIM_BUILD", FOLDER.parent.parent / "build")).absolute()
os.environ.update(PYTHONPATH=str(build / "share/aicsim/python"), PYTHONDONTWRITEBYTECODE="1")
os.environ.setdefault("AICSIM_CACHE", str(build / "cache"))
pytest = ["pytest", "-p", "no:cacheprovider", "--rootdir", str(FOLDER), *(sys.argv[1:] or [str(FOLDER)])]
os.execv(sys.executable, [sys.executable, "-m", "aicsim", "--timeout", "5", sys.executable, "-m", *pytest])
