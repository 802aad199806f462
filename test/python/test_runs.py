"""Compiling, options, and what a run holds."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import KERNELS, PROBES, REPOSITORY, Misdeed, counting, probe

import aicsim
from aicsim._installation import executable

SCALE_ROWS = KERNELS / "launch/scale_rows.asc"


def command(*words: str | Path) -> str:
    return subprocess.run([executable(), *words], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, []),
        ({"warm": True}, ["--warm"]),
        ({"advise": True, "overrides": {"clock_mhz": 1000}}, ["--advise", "--set", "clock_mhz=1000"]),
    ],
)
def test_every_call_reports_what_the_launch_file_does(
    options: dict[str, Any], words: list[str], tmp_path: Path
) -> None:
    command("run", SCALE_ROWS.with_suffix(".json"), "--report", tmp_path / "report.json", *words)
    expected = json.loads((tmp_path / "report.json").read_text())
    scale = aicsim.kernel(SCALE_ROWS, "scale_rows<half>", defines=expected["defines"], **options)
    x = np.random.default_rng(1).uniform(-1, 1, (64, 1024)).astype(np.float16)
    for _ in range(2):
        y = aicsim.empty(x.shape, x.dtype)
        run = scale[8](x, y, 2.5, {"rows": 64, "columns": 1024})
        assert run.report == expected
        assert np.array_equal(y, x * np.float16(2.5))
    assert (run.cycles, run.task_us) == (
        expected["launches"][0]["cycles"],
        expected["launches"][0]["task_us"],
    )


def test_a_warm_call_works_in_place_once() -> None:
    x = counting()
    probe("step", warm=True)[1](x, x, 8)
    assert x.tolist() == [*range(1, 9)]


def test_a_run_is_shown_as_text_and_pages(tmp_path: Path) -> None:
    run = probe("step")[1](counting(), counting(), 8)
    assert f"step: {run.cycles} cycles" in str(run)
    assert f"{run.cycles:,} cycles" in repr(run)
    assert "status: ok" in run._repr_html_()
    probe("misbehave")[1](counting(), counting(), Misdeed.NONE, None)
    run.save_html(tmp_path / "page.html")
    assert '"type":"begin","index":0,"kernel":"step"' in (tmp_path / "page.html").read_text("utf-8")
    run.save_report(tmp_path / "report.json")
    assert "pipe_barrier" in command("stalls", tmp_path / "report.json")


def test_a_cut_timeline_is_no_warning() -> None:
    run = probe("step", page_limit=2)[1](counting(), counting(), 8)
    assert run.findings == []
    assert "limit of 2 slices" in run.html()


def test_printf_reaches_sys_stdout(capsys: pytest.CaptureFixture[str]) -> None:
    probe("misbehave")[1](counting(), counting(), Misdeed.PRINT, None)
    assert capsys.readouterr().out == "block 0 says ça va\n"


def test_no_static_variable_carries_over(capsys: pytest.CaptureFixture[str]) -> None:
    for _ in range(2):
        probe("count_calls")[1]()
    assert capsys.readouterr().out == "1\n1\n"


def test_an_edit_is_seen_by_the_next_call(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    folder = tmp_path / "内核 sources"
    (folder / "include").mkdir(parents=True)
    (folder / "k.asc").write_text(
        '#define HEADER "step.h"\n#include HEADER\n' + PROBES.read_text("utf-8"), "utf-8"
    )
    (folder / "include/step.h").write_text("#define STEP 2\n")
    monkeypatch.chdir(folder)
    step = aicsim.kernel("k.asc", "step", include="include")
    monkeypatch.chdir(tmp_path)

    def added() -> int:
        x = counting()
        step[1](x, x, 8)
        return int(x[0])

    assert added() == 2
    (folder / "include/step.h").write_text("#define STEP 3\n")
    assert added() == 3
    (folder / "step.h").write_text("#define STEP mistake\n")  # It hides the other.
    with pytest.raises(aicsim.BadInput, match="undeclared identifier 'mistake'"):
        added()
    (folder / "step.h").unlink()
    assert added() == 3


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (PROBES.with_name("absent.asc"), {}, "absent.asc: cannot read"),
        (PROBES, {"product": "a9"}, "a9"),
        (PROBES, {"timeuot": 1}, "there is no option 'timeuot'"),
        (PROBES, {"timeout": -1}, "timeout: must be above 0"),
        (PROBES, {"flags": ["-O3"]}, "-O3"),
        (PROBES, {"defines": {"STEP": [1]}}, "defines.STEP"),
    ],
)
def test_a_wrong_option_is_named(source: Path, options: dict[str, Any], message: str) -> None:
    with pytest.raises(aicsim.BadInput, match=message):
        aicsim.kernel(source, "step", **options)


def test_what_is_not_modelled_is_unsupported(tmp_path: Path) -> None:
    (tmp_path / "k.asc").write_text(
        '#include "kernel_operator.h"\nstruct Bits { int low : 4; };\n'
        "__global__ __vector__ void k(Bits bits) {}\n"
    )
    with pytest.raises(aicsim.Unsupported, match="bit-field"):
        aicsim.kernel(tmp_path / "k.asc", "k")[1]({"low": 1})


def test_the_tiler_serves_a_matmul() -> None:
    m, n, k = 100, 200, 72
    tiling = aicsim.matmul_tiling(m, n, k, a=np.float16, b=aicsim.Matrix("half"), bias=np.float32, cores=4)
    assert (tiling["M"], tiling["N"], tiling["Ka"], tiling["isBias"]) == (m, n, k, 1)
    random = np.random.default_rng(2)
    a, b = (random.integers(-4, 5, shape).astype(np.float16) for shape in [(m, k), (k, n)])
    bias, c = random.integers(-4, 5, n).astype(np.float32), aicsim.empty((m, n), np.float32)
    aicsim.kernel(KERNELS / "matmul/to_gm.asc", "matmul_to_gm")[tiling["usedCoreNum"]](a, b, bias, c, tiling)
    assert np.array_equal(c, a.astype(np.float32) @ b.astype(np.float32) + bias)


def test_the_tiler_obeys_or_says_why_not() -> None:
    tiling = aicsim.matmul_tiling(512, 512, 512, base=(32, 64, -1), single_shape=(256, 128, -1))
    assert [tiling[name] for name in ["baseM", "baseN", "singleCoreM", "usedCoreNum"]] == [32, 64, 256, 8]
    with pytest.raises(aicsim.BadInput, match="needs 262144 bytes of L0C"):
        aicsim.matmul_tiling(512, 512, 512, base=(256, 256, 16))


def test_the_platform_follows_the_product() -> None:
    chip = aicsim.platform("a2", overrides={"memory.l0c_bytes": 65536})
    assert (chip.cube_cores, chip.vector_cores, chip.ub_bytes, chip.l0c_bytes) == (24, 48, 196352, 65536)


def test_the_version_is_the_commands() -> None:
    assert command("--version") == f"aicsim {aicsim.__version__}\n"


@pytest.mark.parametrize("page", ["README.md", "docs/guide/python.md"])
def test_the_manual_runs(page: str, tmp_path: Path) -> None:
    """A page's Python blocks make one script, which checks its own results."""
    script = "\n".join(
        re.findall(r"^```python\n(.*?)^```", (REPOSITORY / page).read_text("utf-8"), re.M | re.S)
    )
    assert "assert" in script
    (tmp_path / "kernels").symlink_to(KERNELS)
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", script], cwd=tmp_path, check=True)
