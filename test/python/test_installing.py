"""`cmake --install` and pip both give the module and the command."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import HERE, KERNELS, REPOSITORY, optional_module

from aicsim._installation import prefix

BUILD = prefix()
SCRIPT = f"""
import aicsim, numpy
x = numpy.ones(16, numpy.float32)
scale = aicsim.kernel({str(KERNELS / "launch/scale_rows.asc")!r}, "scale_rows<float>")
scale[1](x, x, 3, dict(rows=1, columns=16))
print(x.sum(), aicsim._installation.prefix())
"""

pytestmark = pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="needs a build folder")


def output_of(*command: str | Path, **variables: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_python_finds_an_installation_in_its_user_folder(tmp_path: Path) -> None:
    """That is ~/.local. The installation is moved afterwards, which it must survive."""
    first, moved = tmp_path / "first", tmp_path / "软件 包"
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    output_of("cmake", "--install", BUILD, "--prefix", first, PATH=path, PYTHONUSERBASE=str(first))
    first.rename(moved)
    assert not list(moved.rglob("__pycache__"))
    assert (moved / "lib/python3/dist-packages/aicsim/py.typed").is_file()
    site = sysconfig.get_path("purelib", "posix_user", {"userbase": str(moved)})
    assert output_of(sys.executable, "-c", SCRIPT, PYTHONPATH=site) == f"48.0 {moved}\n"


def test_a_wheel_holds_the_module_the_command_and_the_fixture(tmp_path: Path) -> None:
    optional_module("scikit_build_core")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    settings = [f"cmake.source-dir={HERE / 'prebuilt'}", f"cmake.define.AICSIM_BUILD={BUILD}"]
    options = ["--no-index", "--no-deps", "--no-build-isolation", *(f"-C{each}" for each in settings)]
    output_of(*pip, "wheel", *options, "--wheel-dir", tmp_path, REPOSITORY)
    (wheel,) = tmp_path.glob("aicsim-*-py3-none-linux_*.whl")

    python = tmp_path / "venv/bin/python"
    output_of(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", tmp_path / "venv")
    output_of(python, "-m", "pip", "install", "--no-index", wheel)
    assert output_of(python, "-c", SCRIPT) == f"48.0 {tmp_path / 'venv'}\n"
    assert "a2" in output_of(tmp_path / "venv/bin/aicsim", "products")
    assert "--update-cycles" in output_of(python, "-m", "pytest", "--help")
    assert [each.parent.parent.name for each in tmp_path.rglob("aicsim/py.typed")] == ["site-packages"]
