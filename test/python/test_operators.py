"""Operator projects, called with arrays."""

import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from support import KERNELS, assert_a_call_works, optional_module

import aicsim

PROJECT = KERNELS / "operator/ScaleRows"
X = np.arange(5 * 24, dtype=np.float32).reshape(5, 24)


def test_outputs_are_inferred_and_attributes_named() -> None:
    run = aicsim.operator(PROJECT)(X, X[1], factor=2.5)
    (y,) = run.outputs
    assert (y.dtype, y.tolist()) == (X.dtype, (2.5 * X + X[1]).tolist())
    assert (run.report["tiling"]["key"], run.report["tiling"]["blocks"]) == (2, 5)
    assert '"type":"slices"' in run.html()


def test_an_output_may_be_given_and_may_be_an_input() -> None:
    x = X.copy()
    (y,) = aicsim.operator(PROJECT, "ScaleRows")(x, X[1], out=x, factor=-1).outputs
    assert y is x
    assert np.array_equal(x, X[1] - X)


def test_tensors_give_tensors() -> None:
    torch = optional_module("torch")
    x = torch.from_numpy(X).half()
    (y,) = aicsim.operator(PROJECT)(x, None, factor=0.5).outputs
    assert torch.equal(y, x / 2)


def test_refusals_are_named() -> None:
    scale = aicsim.operator(PROJECT)
    with pytest.raises(aicsim.BadInput, match="bias must have 24 elements"):
        scale(X, X[1, :7])
    with pytest.raises(aicsim.BadInput, match="does not take the dtypes"):
        scale(X.astype(np.int32))
    with pytest.raises(aicsim.BadInput, match=r"'facter'.*'factor'"):
        scale(X, facter=2)
    with pytest.raises(aicsim.BadInput, match="absent is not a folder"):
        aicsim.operator(PROJECT / "absent")


def test_cmake_is_run_again_only_after_an_edit(tmp_path: Path) -> None:
    project = shutil.copytree(PROJECT, tmp_path / "ScaleRows")
    (lists,) = project.glob("*/CMakeLists.txt")
    setting = lists.with_name("setting.txt")
    setting.write_text("off")
    lists.write_text(
        "file(READ setting.txt SETTING)\n"
        "add_ops_compile_options(ScaleRows OPTIONS --cce-auto-sync=${SETTING})\n"
        'string(TIMESTAMP NOW "%s%f")\n'
        "undefined_command(-DNOW=${NOW})\n"
    )
    time.sleep(0.05)  # A file that is younger than a tick of the clock counts as being edited.

    def evaluated_at() -> str:
        """The warning of the undefined command quotes the time."""
        with pytest.warns(aicsim.KernelWarning, match=r"-DNOW=\d+") as caught:
            aicsim.operator(project)(X, X[1])
        return str(caught[0].message)

    assert evaluated_at() == evaluated_at()
    setting.write_text("bad")
    with pytest.raises(aicsim.BadInput, match="bad"):
        aicsim.operator(project)(X, X[1])


def test_host_code_reads_values_and_may_crash(tmp_path: Path) -> None:
    """This copy takes its factor from the first element of the bias, and works in place."""
    host = shutil.copytree(PROJECT, tmp_path / "ScaleRows") / "op_host/scale_rows.cpp"
    text = host.read_text()
    for old, new in {
        '("bias").ParamType(OPTIONAL)': '("bias").ParamType(OPTIONAL).ValueDepend(OPTIONAL)',
        "*context->GetAttrs()->GetFloat(0)": "*context->GetOptionalInputTensor(1)->GetData<float>()",
        'Output("y")': 'Output("x")',
    }.items():
        assert old in text
        text = text.replace(old, new)
    host.write_text(text)
    scale = aicsim.operator(tmp_path / "ScaleRows", defines={"DTYPE_Y": "float"})
    x = X.copy()
    assert scale(x, X[1]).outputs[0] is x
    assert np.array_equal(x, 24 * X + X[1])
    with pytest.raises(aicsim.KernelFault, match="crash"):
        scale(x)
    assert_a_call_works()
