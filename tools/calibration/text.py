"""The tables that tools/accuracy prints.

row        figure    measured  predicted   error
add-a2-4   task_us     264.02     270.11   +2.3%
           aiv_mte2_us 250.53     255.20   +1.9%  *
"""

from collections.abc import Iterator, Sequence

from .score import Result, Score, mean_over_families, score


def table(lines: Sequence[Sequence[str]], alignments: str) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    formats = [f"{alignment}{width}" for alignment, width in zip(alignments, widths, strict=True)]
    return "\n".join("  ".join(map(format, line, formats)).rstrip() for line in lines)


def _lines_of(result: Result, with_pipes: bool) -> Iterator[tuple[str, ...]]:
    def figures(column: str) -> tuple[str, ...]:
        measured, predicted = result.row.measured[column], result.predicted[column]
        return column, f"{measured:.2f}", f"{predicted:.2f}", f"{result.error_of(column):+.1f}%"

    short = result.shortening
    remark = f"extrapolated from {short.define}={short.low} and {short.high}" if short else ""
    yield result.row.id, *figures(result.row.headline), remark
    for column in result.row.measured:
        if with_pipes and column != result.row.headline:
            yield "", *figures(column), "busy" if column in result.busy_pipes else ""


def results_table(results: Sequence[Result], with_pipes: bool = True) -> str:
    lines = [line for result in results for line in _lines_of(result, with_pipes)]
    return table([("row", "figure", "measured", "predicted", "error", ""), *lines], "<<>>><")


def families_table(results: Sequence[Result]) -> str:
    lines = []
    for key in dict.fromkeys((result.row.group, result.row.family) for result in results):
        family = score([result for result in results if (result.row.group, result.row.family) == key])
        lines.append((*key, str(family.rows), f"{family.mean_error:.1f}%", f"{family.worst.error:+.1f}%"))
    total = ("all", "mean over families", str(len(results)), f"{mean_over_families(results):.1f}%", "")
    return table([("group", "family", "rows", "mean error", "worst"), *sorted(lines), total], "<<>>>")


def summary_table(scores: dict[str, Score]) -> str:
    lines = [
        (
            group,
            str(each.rows),
            f"{each.mean_error:.1f}%",
            f"{each.worst.error:+.1f}%",
            each.worst.row.id,
            "" if each.pipe_error is None else f"{each.pipe_error:.1f}%",
            f"{len(each.misordered)} of {each.pairs}",
        )
        for group, each in scores.items()
    ]
    heading = ("group", "rows", "mean error", "worst", "", "busy pipes", "pairs misordered")
    remarks = [
        f"{fast.row.id} is {slow.measurement / fast.measurement:.2f} times as fast as {slow.row.id} "
        "on silicon, but no faster in aicsim"
        for each in scores.values()
        for fast, slow in each.misordered
    ]
    return "\n".join([table([heading, *lines], "<>>><>>"), *remarks])
