"""What a NumPy user would write in place of a kernel. The arguments are a function's name and its sizes."""

import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np
from numpy.typing import NDArray

Work = Callable[[], object]
RANDOM = np.random.default_rng(1)


def uniform(bound: float, *shape: int) -> NDArray[np.float32]:
    values = RANDOM.random(shape, np.float32)
    values *= 2 * bound
    values -= bound
    return values


def rms_norm(rows: int, columns: int) -> Work:
    """Gives the sums, the quanta and the scales. Like the kernel, it applies the root only to the scales."""
    x, residual, gamma = uniform(4, rows, columns), uniform(1, rows, columns), uniform(2, columns)

    def work() -> object:
        sums = x + residual
        roots = np.sqrt(np.einsum("ij,ij->i", sums, sums) / columns + 1e-6)
        values = sums * gamma
        peaks = np.maximum(values.max(axis=1), -values.min(axis=1))
        values *= (127 / peaks)[:, None]
        return sums, np.rint(values, out=values).astype(np.int8), peaks / 127 / roots

    return work


def attention(heads: int, length: int, width: int) -> Work:
    """Takes one head at a time, with the softmax in place, and scales the small matrices, not the scores."""
    q, k, v = (uniform(bound, heads, length, width) for bound in (3, 3, 1))

    def work() -> object:
        out = np.empty_like(q)
        scores = np.empty((length, length), np.float32)
        for head in range(heads):
            np.matmul(q[head] * width**-0.5, k[head].T, out=scores)
            scores -= scores.max(axis=1, keepdims=True)
            np.exp(scores, out=scores)
            out[head] = scores @ v[head] / scores.sum(axis=1, keepdims=True)
        return out

    return work


def random_float16(count: int) -> Work:
    return lambda: uniform(1, count).astype(np.float16)


def random_float32(count: int) -> Work:
    return lambda: uniform(1, count)


def random_int8(count: int) -> Work:
    """NumPy draws 16-bit integers in this range several times as fast as 8-bit ones."""
    return lambda: RANDOM.integers(-100, 100, count, np.int16, endpoint=True).astype(np.int8)


def seconds_of(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(name: str, *sizes: str) -> None:
    work = globals()[name](*map(int, sizes))
    print(f"NumPy {np.__version__}\n{median(seconds_of(work) for _ in range(3)):f} seconds")


if __name__ == "__main__":
    main(*sys.argv[1:])
