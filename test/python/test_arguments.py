"""How arrays, numbers and structs reach a kernel, and which are refused."""

import dataclasses
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pytest
from support import assert_a_call_works, counting, optional_module, probe

import aicsim

OUTER = {"count": 2**63 + 1, "factor": 0.5, "inner": {"sizes": [3, -4], "flag": True}}
IN_GM = aicsim.Struct("Outer", {**OUTER, "count": 7})


def test_arrays_are_updated_in_place() -> None:
    x, y = counting(), np.full(8, -1, np.int32)
    run = probe("step")[1](x, count=5, to=y)
    assert y.tolist() == [1, 2, 3, 4, 5, -1, -1, -1]
    assert x.tolist() == [*range(8)]
    assert [id(each) for each in run.outputs] == [id(x), id(y)]


def test_one_array_may_be_input_and_output() -> None:
    x = counting()
    probe("step")[1](x, x, 8)
    assert x.tolist() == [*range(1, 9)]


@pytest.mark.parametrize(("source", "target"), [(0, 8), (8, 0), (0, 16), (24, 3)])
def test_views_of_one_array_keep_their_places(source: int, target: int) -> None:
    whole = 10 * counting(48)
    expected = whole.copy()
    expected[target : target + 16] = whole[source : source + 16] + 1
    probe("step")[1](whole[source : source + 16], whole[target : target + 16], 16)
    assert whole.tolist() == expected.tolist()


def test_an_array_of_several_windows_arrives_and_returns_whole() -> None:
    x = counting(5_000_003)
    expected = x.copy()
    for start in [1_048_570, 3_000_000, 4_999_990]:
        # The views overlap the workspace, and so share its buffer.
        probe("stage")[1](x[start:], x[:8], x, 8)
        expected[8:16], expected[:8] = expected[start : start + 8] + 1, expected[start : start + 8] + 2
        assert np.array_equal(x, expected)


@pytest.mark.filterwarnings("ignore:The given NumPy array is not writ")
def test_a_tensor_in_read_only_memory_is_refused(tmp_path: Path) -> None:
    torch = optional_module("torch")
    counting().tofile(tmp_path / "x")
    x = torch.from_numpy(np.memmap(tmp_path / "x", np.int32, "r"))
    with pytest.raises(aicsim.BadInput, match="read-only memory"):
        probe("step")[1](x, x, 8)
    assert_a_call_works()


def test_an_access_past_a_view_is_out_of_bounds() -> None:
    whole = counting(512)
    with pytest.raises(aicsim.KernelFault, match="the argument 'to' of 32 bytes"):
        probe("step")[1](counting(64), whole[8:16], 64)
    assert whole.tolist() == [*range(512)]


def test_arrays_may_have_no_elements_or_no_dimensions() -> None:
    x = counting()
    assert probe("step")[1](x[4:4], aicsim.empty((0, 3), np.int32), 0).findings == []
    y = np.array(0, np.int32)
    probe("step")[1](x[6:], y, 1)
    assert y == 7


def test_a_list_of_arrays_is_a_tensor_list() -> None:
    parts, joined = [counting(), 2 * counting()], aicsim.empty(16, np.int32)
    probe("join")[1](parts, joined, 32)
    assert joined.tolist() == np.concatenate(parts).tolist()


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2"])
def test_narrow_floats_pass_from_numpy_and_pytorch(name: str) -> None:
    torch, ml_dtypes = optional_module("torch"), optional_module("ml_dtypes")
    values = [0.5, -1, 1.5, 3]
    array = np.array(values, getattr(ml_dtypes, name))
    tensor = torch.tensor(values).to(getattr(torch, name))
    for dtype in [name, tensor.dtype]:
        joined = aicsim.empty(8, dtype)
        probe("join")[1]([array, tensor], joined, array.nbytes)
        assert [float(each) for each in joined] == values * 2


def test_a_tensor_may_be_a_view_or_need_gradients() -> None:
    torch = optional_module("torch")
    weights, whole = torch.nn.Parameter(torch.arange(8.0)), torch.zeros(3, 8)
    probe("join")[1]([weights], whole[1], 32)
    assert whole.tolist() == [[0] * 8, [*range(8)], [0] * 8]
    for tensor, cause in [(whole.T, "strided"), (torch.empty(8, device="meta"), "on the device 'meta'")]:
        with pytest.raises(aicsim.BadInput, match=rf"join: args\[1\] is {cause}"):
            probe("join")[1]([weights], tensor, 32)


@pytest.mark.filterwarnings("ignore:The PyTorch API of nested tensors")
def test_a_tensor_without_dense_memory_is_refused() -> None:
    torch = optional_module("torch")
    shrunk, nested = torch.zeros(16)[8:], torch.nested.nested_tensor([torch.zeros(8)])
    shrunk.untyped_storage().resize_(60)
    for tensor, cause in [(shrunk, "freed or shrunk"), (nested, "nested")]:
        with pytest.raises(aicsim.BadInput, match=cause):
            probe("join")[1]([counting()], tensor, 32)


def test_autograd_notices_only_the_tensors_that_a_kernel_changed() -> None:
    torch = optional_module("torch")
    weights = torch.zeros(8, requires_grad=True)
    read, overwritten = weights.exp(), (weights + 1).exp()  # The gradient of exp needs its result.
    probe("join")[1]([read], overwritten, 32)
    read.sum().backward()
    assert weights.grad.tolist() == [1] * 8
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        overwritten.sum().backward()


def test_a_changed_copy_of_a_struct_keeps_its_type() -> None:
    tiling = aicsim.Struct("Tiling", {"rows": 1, "columns": 2})
    changed = tiling.copy() | {"rows": 3}
    assert (changed.type_name, changed, tiling["rows"]) == ("Tiling", {"rows": 3, "columns": 2}, 1)


def test_packed_elements_are_passed_as_their_bytes() -> None:
    packed, joined = np.arange(4, dtype=np.uint8), np.zeros(4, np.uint8)
    probe("join")[1]([aicsim.Reinterpreted(packed, "int4", [8])], joined, 4)
    assert joined.tolist() == [0, 1, 2, 3]
    with pytest.raises(aicsim.BadInput, match=r"has 4 bytes, but int4b_t\[16\] takes 8"):
        probe("join")[1]([aicsim.Reinterpreted(packed, "int4", [16])], joined, 4)


def test_mx_scales_pass_as_they_are_and_4_bit_floats_only_packed() -> None:
    ml_dtypes = optional_module("ml_dtypes")
    joined = aicsim.empty(4, "float8_e8m0fnu")
    probe("join")[1]([np.array([0.25, 1, 2, 64], ml_dtypes.float8_e8m0fnu)], joined, 4)
    assert joined.view(np.uint8).tolist() == [125, 127, 128, 133]
    probe("join")[1]([aicsim.Reinterpreted(np.arange(4, dtype=np.uint8), "float4_e2m1", [8])], joined, 4)
    assert joined.view(np.uint8).tolist() == [0, 1, 2, 3]
    with pytest.raises(aicsim.BadInput, match="a kernel wants two in a byte"):
        probe("join")[1]([np.zeros(8, ml_dtypes.float4_e2m1fn)], joined, 4)


class Inner(NamedTuple):
    sizes: Any
    flag: Any


@dataclasses.dataclass
class Outer:
    count: Any
    factor: Any
    inner: Inner


def test_structs_numbers_and_null_arrive(capsys: pytest.CaptureFixture[str]) -> None:
    probe("echo")[1](OUTER, IN_GM, 2.5, None)
    assert capsys.readouterr().out == f"{2**63 + 1} 0.500000 -4 1; 7; 2.500000; 1\n"
    by_value = Outer(np.uint64(9), np.float32(4), Inner(np.array([1, 2]), np.bool_(False)))
    probe("echo")[1](by_value, IN_GM, -math.inf, aicsim.Workspace(64))
    assert capsys.readouterr().out == "9 4.000000 2 0; 7; -inf; 0\n"


def read_only() -> Any:
    return np.frombuffer(bytes(32), np.int32)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((counting(), np.zeros(8, np.float32), 8), r"'to' is .*, but the tensor is float\[8\]"),
        ((counting(), np.zeros(8, np.int64), 8), r"'to' is .*, but the tensor is int64_t\[8\]"),
        ((counting(), counting(16)[::2], 8), r"args\[1\] is strided"),
        ((counting(), counting().reshape(2, 4).T, 8), r"args\[1\] is strided"),
        ((counting(), read_only(), 8), r"args\[1\] is read-only"),
        ((counting(), counting().astype(">i4"), 8), r"args\[1\] has the dtype >i4"),
        ((counting(), counting().astype(object), 8), r"args\[1\] has the dtype object"),
        ((counting(), 0, 8), "'to' is .*, so it takes an array or None"),
        ((counting(), [1, 2], 8), "'to' is .*, so it takes an array or None"),
        ((counting(), b"bytes", 8), r"args\[1\] is a bytes"),
        ((counting(), counting(), counting()), "'count' is .*, so it takes a number"),
        ((counting(), counting(), -1), "from 0 to 4294967295, found -1"),
        ((counting(), counting(), 2.5), "expected a whole number"),
        ((counting(), counting()), r"step\(.* count\): 'count' is not given"),
        ((counting(), counting(), 8, 8), "4 arguments are given, but it takes 3"),
    ],
)
def test_a_wrong_argument_is_named(arguments: tuple[Any, ...], message: str) -> None:
    with pytest.raises(aicsim.BadInput, match=message):
        probe("step")[1](*arguments)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"by_value": {"count": 1, "inner": {"sizes": [1, 2]}}}, "by_value.factor, by_value.inner.flag"),
        ({"by_value": {**OUTER, "cuont": 1}}, "'cuont'.*'count'"),
        ({"by_value": 3}, "a struct, so it takes a dict"),
        ({"in_gm": OUTER}, "aicsim.Struct"),
        ({"number": 1e6}, "beyond the range of half"),
        ({"nmuber": 1}, "'nmuber'.*'number'"),
    ],
)
def test_a_wrong_field_or_keyword_is_named(changes: dict[str, Any], message: str) -> None:
    with pytest.raises(aicsim.BadInput, match=message):
        probe("echo")[1](**{"by_value": OUTER, "in_gm": IN_GM, "number": 1, "optional": None, **changes})


@pytest.mark.parametrize(
    ("dtype", "name"), [("float32", "float"), ("float64", "double"), ("int64", "int64_t")]
)
def test_a_gm_addr_is_checked_against_its_use(dtype: str, name: str) -> None:
    floats = np.zeros(16, np.float32)
    message = (
        rf"(?s)DataCopy takes the argument 'untyped' as half, but that array holds {name} .*DataCopy\(tile"
    )
    with pytest.raises(aicsim.BadInput, match=message):
        probe("read_halves")[1](np.zeros(16, dtype), floats, floats)


@pytest.mark.parametrize("dtype", ["float16", "uint16", "uint8"])
def test_bits_a_typed_pointer_and_a_workspace_may_be_used_as_any_float(dtype: str) -> None:
    arrays = [np.zeros(32, each) for each in [dtype, "float32", "float64"]]
    assert probe("read_halves")[1](*arrays).findings == []


def test_mx_scales_may_be_copied_in_pairs() -> None:
    scales = np.ones(32, pytest.importorskip("ml_dtypes").float8_e8m0fnu)
    assert probe("read_halves")[1](scales, np.zeros(32, "float32"), np.zeros(32, "float32")).findings == []


def test_a_workspace_may_stay_undefined_and_is_no_output() -> None:
    x, y, workspace = counting(), aicsim.empty(8, np.int32), aicsim.empty(64, np.int32)
    for run in [
        probe("stage")[1](x, y, workspace, 8),
        probe("stage")[1](x, y, skip=8, userWorkspace=workspace),
    ]:
        assert run.findings == []
        assert [id(each) for each in run.outputs] == [id(x), id(y)]
    assert (workspace[8:16].tolist(), y.tolist()) == ([*range(1, 9)], [*range(2, 10)])


def test_wrong_blocks_are_refused() -> None:
    with pytest.raises(aicsim.BadInput, match="blocks: expected a whole number from 1 to 65535, found 0"):
        probe("step")[0](counting(), counting(), 8)
    with pytest.raises(aicsim.BadInput, match="give the number of blocks first"):
        probe("step")(counting(), counting(), 8)


def test_a_simt_kernel_takes_a_grid_threads_and_dynamic_ub(tmp_path: Path) -> None:
    (tmp_path / "k.asc").write_text("""
        __global__ void mirror(int* x) {
          extern __ubuf__ int tile[];
          x += (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x;
          tile[threadIdx.x] = x[threadIdx.x];
          asc_syncthreads();
          x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
        }""")
    mirror = aicsim.kernel(tmp_path / "k.asc", "mirror", product="950pr", flags=["--enable-simt"])
    x = counting(6 * 64)
    mirror[(2, 3), 64, 256](x)
    assert x.tolist() == counting(6 * 64).reshape(6, 64)[:, ::-1].ravel().tolist()
    with pytest.raises(aicsim.KernelFault, match="only the first 128 bytes of UB"):
        mirror[1, 64, 128](x)
    with pytest.raises(aicsim.BadInput, match="the grid has 65536 blocks"):
        mirror[(256, 256), 1](x)
    with pytest.raises(aicsim.BadInput, match="gives no number of threads"):
        mirror[1](x)


def test_a_kernel_that_starts_its_own_threads_takes_no_number_of_them(tmp_path: Path) -> None:
    (tmp_path / "k.asc").write_text("""
        __simt_vf__ inline void fill(__gm__ int* x) { x[threadIdx.x] = 7; }
        __global__ __vector__ void k(__gm__ int* x) { asc_vf_call<fill>(dim3(8), x); }""")
    hybrid, x = aicsim.kernel(tmp_path / "k.asc", "k", product="950pr"), counting()
    hybrid[1, None, 256](x)
    assert x.tolist() == [7] * 8
    with pytest.raises(aicsim.BadInput, match="starts its own with asc_vf_call"):
        hybrid[1, 256](x)


def test_an_empty_array_is_undefined_until_it_is_written() -> None:
    x, y = aicsim.empty(8, np.int32), np.zeros(8, np.int32)
    with pytest.warns(aicsim.KernelWarning) as caught:
        run = probe("step")[1](x, y, 8)
    assert {finding.kind for finding in run.findings} == {"uninitialized"}
    assert any("'to'" in str(each.message) for each in caught)
    assert caught[0].filename == __file__
    x[:] = -1
    assert probe("step")[1](x, y, 8).findings == []
    assert y.tolist() == [0] * 8


def test_an_output_that_is_partly_written_stays_partly_undefined() -> None:
    y = aicsim.empty(16, np.int32)
    with pytest.warns(aicsim.KernelWarning, match="undefined data: bytes 32.*'to'"):
        probe("step")[1](counting(), y, 8)
    assert probe("step")[1](y[:8], np.zeros(8, np.int32), 8).findings == []
    with pytest.warns(aicsim.KernelWarning, match="undefined"):
        probe("step")[1](y[8:], np.zeros(8, np.int32), 8)
    assert probe("step")[1](y[:8], y[8:], 8).findings == []
    assert y.tolist() == [*range(1, 9), *range(2, 10)]
