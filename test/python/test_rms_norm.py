"""The fused add, RMSNorm and quantisation of kernels/add_rms_norm_quant, against PyTorch."""

from typing import Any

import pytest
from support import KERNELS, optional_module

import aicsim

torch = optional_module("torch")

EPSILON = 1e-6
TYPES = {"half": torch.float16, "bfloat16_t": torch.bfloat16, "float": torch.float32}
# One element, less than a block, ragged rows, more rows than cores, several tiles a core, and long rows.
SHAPES = [
    *[(1, 1), (3, 7), (2, 32), (5, 33), (48, 256), (49, 100)],
    *[(97, 1001), (3200, 24), (4, 16, 768), (150, 2048), (3, 4096)],
]


def tiling_for(rows: int, columns: int, element_bytes: int) -> dict[str, Any]:
    """Shares the rows among the vector cores, in tiles of as many rows as fit in UB."""
    chip = aicsim.platform("a2")
    pitch = -(-columns // 32) * 32
    fixed_bytes = 4 * (pitch + pitch // 8 + 8 + 64 * 20)
    row_bytes = pitch * (2 * (3 * element_bytes + 1) + 8)
    rows_per_core = -(-rows // chip.vector_cores)
    return {
        "rows": rows,
        "columns": columns,
        "pitch": pitch,
        "rows_per_core": rows_per_core,
        "rows_per_tile": min((chip.ub_bytes - fixed_bytes) // row_bytes, rows_per_core, 64),
        "mean_factor": 1 / columns,
        "epsilon": EPSILON,
    }


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("real", TYPES)
def test_it_agrees_with_pytorch(real: str, shape: tuple[int, ...]) -> None:
    kernel = aicsim.kernel(
        KERNELS / "add_rms_norm_quant/add_rms_norm_quant.asc", f"add_rms_norm_quant<{real}>"
    )
    torch.manual_seed(len(real) + sum(shape))
    x, residual, gamma = (torch.randn(each).to(TYPES[real]) for each in [shape, shape, shape[-1:]])
    total = aicsim.empty(shape, x.dtype)
    quanta = aicsim.empty(shape, torch.int8)
    scales = aicsim.empty((*shape[:-1], 1), torch.float32)
    tiling = tiling_for(scales.numel(), shape[-1], x.element_size())

    run = kernel[-(-tiling["rows"] // tiling["rows_per_core"])](
        x, residual, gamma, total, quanta, scales, tiling
    )

    assert run.findings == []
    assert torch.equal(total, (x.float() + residual.float()).to(x.dtype))
    exact = x.double() + residual.double()
    normed = exact * torch.rsqrt(exact.square().mean(-1, keepdim=True) + EPSILON) * gamma.double()
    expected_scales = normed.abs().amax(-1, keepdim=True) / 127
    torch.testing.assert_close(scales.double(), expected_scales, rtol=1e-5, atol=0)
    # A value within a float's error of a tie may round either way.
    torch.testing.assert_close(quanta.double(), normed / expected_scales, rtol=0, atol=0.5001)
