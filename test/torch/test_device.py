"""The npu device gives what the CPU gives."""

import copy
import warnings
from collections.abc import Callable
from typing import Any

import pytest
import torch
import torch_npu
from torch_npu.testing.testcase import TestCase as OperatorCase

import aicsim

functional = torch.nn.functional


def with_out(x: torch.Tensor) -> torch.Tensor:
    return torch.add(x, 1, out=torch.empty(0, device=x.device))


def through_view(x: torch.Tensor) -> torch.Tensor:
    x[1:3, ::2].mul_(3)
    x[:, 1] = 7
    return x


OPERATIONS: dict[str, Callable[[torch.Tensor], Any]] = {
    "arithmetic": lambda x: (x * 2 + x.exp()) / 3,
    "cast": lambda x: x.to(torch.bfloat16).float(),
    "transpose": lambda x: x.t().contiguous(),
    "strided": lambda x: x.view(2, 2, 6)[:, :1, 1::2],
    "expand": lambda x: x[:1].expand(3, 6) + 1,
    "unfold": lambda x: x.unfold(1, 3, 2).clone(),
    "product": lambda x: x @ x.t(),
    "reduce": lambda x: x.max(dim=1),
    "mask": lambda x: x[x > 0],
    "index": lambda x: x[torch.tensor([2, 0])],
    "cat": lambda x: torch.cat([x, x.flip(0)]).sort().values,
    "softmax": lambda x: functional.layer_norm(x.softmax(-1), [6]),
    "convolution": lambda x: functional.conv1d(x[None], x[:2, :4, None]),
    "attention": lambda x: functional.scaled_dot_product_attention(x[None], x[None], x[None]),
    "factories": lambda x: torch.arange(6, device=x.device) + torch.ones_like(x) + x.new_zeros(6),
    "complex": lambda x: torch.view_as_complex(x.view(4, 3, 2)).conj(),
    "resize": lambda x: x.resize_(100)[:24],
    "empty": lambda x: x[:0] + 1,
    "item": lambda x: x[1, 2].item(),
    "out": with_out,
    "in place": through_view,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operator_agrees_with_the_cpu(name: str) -> None:
    x = torch.randn(4, 6)
    result = OPERATIONS[name](x.npu())
    torch.testing.assert_close(result, OPERATIONS[name](x.clone()), check_device=False)
    assert not isinstance(result, torch.Tensor) or result.is_npu


def test_a_module_trains() -> None:
    on_cpu = torch.nn.Sequential(torch.nn.Linear(6, 3), torch.nn.GELU())
    on_npu = copy.deepcopy(on_cpu).npu()
    x = torch.randn(4, 6)
    on_cpu(x).sum().backward()
    on_npu(x.npu()).sum().backward()
    torch.testing.assert_close(on_npu[0].weight.grad.cpu(), on_cpu[0].weight.grad)


def test_a_seed_decides_random_numbers() -> None:
    torch.manual_seed(3)
    expected = torch.rand(5)
    torch.manual_seed(3)
    assert torch.equal(torch.rand(5, device="npu").cpu(), expected)


def test_the_device_takes_masks_of_bytes_and_draws_normal_integers() -> None:
    mask = torch.tensor([0, 2, 1], dtype=torch.uint8).npu()
    assert torch.arange(3).npu().masked_select(mask).tolist() == [1, 2]
    torch.manual_seed(3)
    expected = torch.randn(50).to(torch.int16)
    torch.manual_seed(3)
    assert torch.equal(torch.randn(50, dtype=torch.int16, device="npu").cpu(), expected)


def test_an_output_like_a_transposed_tensor_is_contiguous() -> None:
    x = torch.ones(2, 3).t().npu()
    assert (x.stride(), torch.empty_like(x).stride()) == ((1, 3), (2, 1))


def test_the_card_answers_to_any_number() -> None:
    x = torch.ones(2, device="npu:3", requires_grad=True)
    (x + x).sum().backward()
    assert x.grad.device == torch.device("npu", 3)
    assert x.grad.tolist() == [2, 2]
    with torch.npu.device(5):
        assert torch.ones(1).npu().device.index == 5
    assert torch.npu.current_device() == 0


def test_memory_is_counted_and_can_run_out() -> None:
    before = torch.npu.memory_allocated()
    x = torch.empty(1000, dtype=torch.int16, device="npu")
    assert torch.npu.memory_allocated() == before + 2000
    del x
    assert torch.npu.memory_allocated() == before
    properties = torch.npu.get_device_properties(0)
    assert properties.vector_core_num == 2 * properties.cube_core_num == 48
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(properties.total_memory + 1, dtype=torch.uint8, device="npu")


def test_pinned_memory() -> None:
    x = torch.arange(8).pin_memory()
    assert x[2:].is_pinned()
    assert x.to("npu", non_blocking=True).tolist() == list(range(8))


def test_only_the_undefined_elements_of_a_view_are_reported() -> None:
    x = torch.empty(4, 8, device="npu")
    x[:, :4] = 1
    with warnings.catch_warnings(action="error"):
        assert x[:, :4].sum().item() == 16
    with pytest.warns(aicsim.KernelWarning, match="uninitialized"):
        x[:, :5].cpu()


def test_an_operators_cpu_version_does_not_stand_in_for_its_kernel() -> None:
    library = torch.library.Library("only_cpu", "DEF")
    library.define("same(Tensor x) -> Tensor")
    library.impl("same", torch.clone, "CPU")
    with pytest.raises(NotImplementedError, match="only_cpu::same has no implementation"):
        torch.ops.only_cpu.same(torch.ones(1).npu())


def test_what_the_stand_in_lacks_is_named() -> None:
    assert not hasattr(torch_npu, "npu_rms_norm")
    with pytest.raises(aicsim.Unsupported, match=r"not Huawei's, lacks torch_npu\.npu_rms_norm"):
        _ = torch_npu.npu_rms_norm
    with pytest.raises(aicsim.Unsupported, match="format 29"):
        torch_npu.npu_format_cast(torch.ones(1).npu(), 29)


@pytest.mark.parametrize(
    ("dtype", "value", "near", "far"),
    [
        (torch.float32, 0, 9e-5, 2e-4),
        (torch.float32, 1000, 1000.09, 1000.2),
        (torch.float16, 1, 1.001, 1.002),
    ],
)
def test_a_comparison_lets_no_element_be_off(
    dtype: torch.dtype, value: float, near: float, far: float
) -> None:
    expected = torch.full([100_000], value, dtype=dtype)
    result = expected.clone()
    result[-1] = near
    OperatorCase().assertRtolEqual(result.npu(), expected.numpy())
    for wrong in (far, float("nan"), float("inf")):
        result[-1] = wrong
        with pytest.raises(AssertionError, match=r"1 of 100000 elements .* \(99999,\)"):
            OperatorCase().assertRtolEqual(result, expected)
