"""Ways of going through GM that are hard on the checkers: what checking costs, and how that grows."""

from dataclasses import replace

from ..workloads import PROGRAMS, Simulated
from .row import Row, share_of_allowance, time_ratio


def rows_of(kernel: str, title: str, count: int = 1_024_000, product: str = "a2") -> tuple[Row, ...]:
    small, large = (
        Simulated(PROGRAMS / "patterns.asc", f"PATTERN={kernel} COUNT={each}", product=product)
        for each in (count, 10 * count)
    )
    name = kernel.replace("_", "-")
    unchecked = replace(small, options=("--no-check",))
    return (
        Row(name, f"{title}, against `--no-check`", (small, unchecked), time_ratio, 4),
        Row(f"tenfold-{name}", "Time for ten times the size", (large, small), time_ratio, 12),
        Row(
            f"memory-{name}",
            "Peak memory at that size, of its allowance",
            (large,),
            share_of_allowance,
            100,
            "%",
        ),
    )


ROWS = (
    *rows_of("strips", "Column strips that are re-read at another pitch", count=4_096_000),
    *rows_of("histogram", "Scalar atomics on 256 bins", product="950pr"),
    *rows_of("gather_by_scalar", "Random gathers by `GetValue`"),
    *rows_of("gather_by_copies", "Random gathers by small copies"),
    *rows_of("scatter_by_copies", "Random scatters by atomic copies"),
    *rows_of("scatter_by_scalar", "Random scatters by scalar atomics", product="950pr"),
    *rows_of("backward", "A backward scalar loop over GM"),
)
