"""Ranking, skipping and checking the points of `autotune`."""

from typing import Any

import numpy as np
import pytest
from support import Misdeed, counting, probe

import aicsim


def tune(x: Any, y: Any, *misdeeds: Misdeed, **options: Any) -> aicsim.Best:
    return aicsim.autotune(lambda how: probe("misbehave")[1](x, y, how, None), {"how": misdeeds}, **options)


def test_the_fastest_point_without_a_fault_wins() -> None:
    y = aicsim.empty(8, np.int32)
    best = tune(counting(), y, Misdeed.BARRIERS, Misdeed.RACE, Misdeed.NONE, Misdeed.TRAP, Misdeed.IDLE)
    assert best == {"how": Misdeed.NONE}
    assert y.tolist() == [*range(1, 9)]
    first, second, *rest = best.points
    assert (first.cycles, second.values) == (best.run.cycles, {"how": Misdeed.BARRIERS})
    assert [point.skipped.split()[-1] for point in rest] == ["[race]", "[crash]", "[uninitialized]"]
    assert str(best).count("skipped") == best._repr_html_().count("skipped") == 3


def test_points_that_work_in_place_start_alike() -> None:
    x = counting()
    tune(x, x, Misdeed.BARRIERS, Misdeed.TRAP, Misdeed.NONE, Misdeed.BARRIERS)
    assert x.tolist() == [*range(1, 9)]


def test_points_may_share_an_array_through_different_views() -> None:
    x = counting(24)

    def launch(length: int) -> aicsim.Run:
        return probe("step")[1](x[:length], x[:length], 8)

    aicsim.autotune(launch, {"length": [16, 8, 24]}, outputs=lambda _: [x])
    assert x.tolist() == [*range(1, 9), *range(8, 24)]


def test_workspaces_may_differ() -> None:
    x, y, workspace = counting(), counting(), aicsim.empty(16, np.int32)
    best = aicsim.autotune(lambda skip: probe("stage")[1](x, y, workspace, skip), {"skip": [0, 8]})
    assert [point.skipped for point in best.points] == ["", ""]


@pytest.mark.parametrize("wrong", [Misdeed.TWICE, Misdeed.IDLE])
def test_a_point_with_other_results_is_an_error(wrong: Misdeed) -> None:
    with pytest.raises(
        aicsim.Disagreement, match=rf"how={wrong} and how=0 differ in outputs\[1\], in 8 of 8"
    ):
        tune(counting(), np.zeros(8, np.int32), Misdeed.NONE, wrong)


def test_the_comparison_can_be_narrowed() -> None:
    for options in [{"atol": 1}, {"outputs": lambda run: run.outputs[:1]}]:
        assert isinstance(options, dict)
        assert tune(counting(), counting(), Misdeed.TWICE, Misdeed.NONE, **options) == {"how": Misdeed.NONE}


def test_every_combination_is_tried_and_inputs_may_differ() -> None:
    tried = []

    def launch(padding: int, how: Misdeed) -> aicsim.Run | None:
        tried.append((padding, how))
        return probe("misbehave")[1](counting(8 + padding), counting(), how, None) if padding < 16 else None

    space: dict[str, list[int]] = {"padding": [0, 8, 16], "how": [Misdeed.BARRIERS, Misdeed.NONE]}
    best = aicsim.autotune(launch, space)
    assert (len(set(tried)), best["how"]) == (6, Misdeed.NONE)
    assert [bool(point.skipped) for point in best.points] == [False] * 4 + [True] * 2


def test_one_array_may_be_chosen_as_the_output() -> None:
    with pytest.raises(aicsim.Disagreement, match=r"outputs\[0\], in 8 of 8 elements"):
        tune(counting(), counting(), Misdeed.NONE, Misdeed.TWICE, outputs=lambda run: run.outputs[1])


def test_a_warning_of_a_race_skips_a_point() -> None:
    def launch(blocks: int) -> aicsim.Run:
        """All blocks write the same values to the same place."""
        return probe("step")[blocks](counting(), counting(), 8)

    best = aicsim.autotune(launch, [{"blocks": 2}, {"blocks": 1}])
    assert best == {"blocks": 1}
    assert best.points[1].cycles is not None
    assert best.points[1].skipped.endswith("[race]")


def test_undefined_data_in_every_point_only_warns() -> None:
    with pytest.warns(aicsim.KernelWarning, match="undefined"):
        best = tune(counting(), aicsim.empty(16, np.int32), Misdeed.BARRIERS, Misdeed.NONE)
    assert best == {"how": Misdeed.NONE}


def test_it_is_an_error_if_no_point_is_left() -> None:
    with pytest.raises(aicsim.KernelFault, match=r"(?s)every point was skipped.*\[race\].*\[crash\]"):
        tune(counting(), counting(), Misdeed.RACE, Misdeed.TRAP)
