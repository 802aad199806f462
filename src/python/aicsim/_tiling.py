"""What a tiling function in Python needs: the chip's sizes, and Matmul's tiler."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _worker
from ._arguments import Struct, plain
from ._arrays import dtype_name
from ._options import PathLike, assignments, product_name

_FREE = (-1, -1, -1)


@dataclass(frozen=True)
class Platform:
    """A chip's cores and memories, as PlatformAscendC reports them."""

    soc: str
    cube_cores: int
    vector_cores: int
    ub_bytes: int
    l1_bytes: int
    l0a_bytes: int
    l0b_bytes: int
    l0c_bytes: int
    l2_bytes: int
    system_workspace_bytes: int


@dataclass(frozen=True)
class Matrix:
    """One matrix of a product, as SetAType and its siblings describe it.

    `dtype` is NumPy's, PyTorch's or a name. `position` names a TPosition, and `format` a CubeFormat.
    """

    dtype: Any
    position: str = "GM"
    format: str = "ND"
    transposed: bool = False


def _ask(action: str, product: PathLike, overrides: Mapping[str, Any] | None, **request: Any) -> Any:
    request = {key: plain(value, key) for key, value in request.items()}
    request |= {"do": action, "product": product_name(product), "overrides": assignments(overrides or {})}
    return _worker.ask(request)[0]["value"]


def platform(product: PathLike = "a2", *, overrides: Mapping[str, Any] | None = None) -> Platform:
    """Returns the cores and memories of a product."""
    return Platform(**_ask("platform", product, overrides))


def _described(matrix: Any) -> dict[str, Any]:
    whole = matrix if isinstance(matrix, Matrix) else Matrix(matrix)
    return {**vars(whole), "dtype": dtype_name(whole.dtype)}


def matmul_tiling(
    m: int,
    n: int,
    k: int,
    *,
    a: Any = "float16",
    b: Any = "float16",
    c: Any = "float32",
    bias: Any = None,
    cores: int | None = None,
    base: Sequence[int] = _FREE,
    single_shape: Sequence[int] = _FREE,
    original_shape: Sequence[int] | None = None,
    buffer_space: Sequence[int] = _FREE,
    split_k: bool = False,
    traverse: str = "NOSET",
    product: PathLike = "a2",
    overrides: Mapping[str, Any] | None = None,
) -> Struct:
    """Returns the TCubeTiling that MultiCoreMatmulTiling chooses for C[m, n] = A[m, k] B[k, n].

    The result is a dict of its fields, such as "usedCoreNum", which a kernel takes by value or through a
    GM_ADDR. Raises `BadInput`, with the reason, if nothing meets the request. A size of -1 is left to the
    tiler.

    Args:
        a, b, c, bias: Each is a dtype, or a `Matrix`. There is no bias by default.
        cores: The most cores to use, as for SetDim. The default is one, or as many as the shares need.
        base: The base block's M, N and K, as for SetFixSplit.
        single_shape: One core's M, N and K, as for SetSingleShape.
        original_shape: The M, N and K of the whole matrices, as for SetOrgShape.
        buffer_space: The bytes of L1, L0C and UB to use, as for SetBufferSpace.
        split_k: Whether K may be shared among cores.
        traverse: "FIRSTM" or "FIRSTN", as for SetTraverse.
    """
    fields = _ask(
        "tile",
        product,
        overrides,
        shape=(m, n, k),
        a=_described(a),
        b=_described(b),
        c=_described(c),
        bias=None if bias is None else _described(bias),
        cores=cores,
        base=base,
        single_shape=single_shape,
        original_shape=(m, n, k) if original_shape is None else original_shape,
        buffer_space=buffer_space,
        split_k=split_k,
        traverse=traverse,
    )
    return Struct("AscendC::tiling::TCubeTiling", fields)
