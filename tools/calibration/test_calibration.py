"""The scoring rules, on made-up figures."""

import unittest
from dataclasses import replace
from xml.etree import ElementTree

from .plot import scatter_plot
from .rows import SIMT_WORKLOADS, Row, Times, load_rows
from .score import Result, broken_bounds, mean_over_families, score, summarize
from .simulator import extrapolate, read_times

ROW = Row(
    "row",
    "large",
    "add",
    "a2",
    (),
    {},
    None,
    needs_data=False,
    is_quick=False,
    takes_slowest_core=False,
    measured={},
)


def task(name: str, measured: float, predicted: float, family: str = "add", product: str = "a2") -> Result:
    row = replace(ROW, id=name, family=family, product=product, measured={"task_us": measured})
    return Result(row, {"task_us": predicted})


class Scoring(unittest.TestCase):
    def test_errors_of_opposite_sign_do_not_cancel(self) -> None:
        scored = score([task("over", 100, 110), task("under", 200, 140)])
        self.assertAlmostEqual(scored.mean_error, 20)
        self.assertAlmostEqual(scored.worst.error, -30)

    def test_a_long_family_weighs_as_much_as_a_short_one(self) -> None:
        results = [task("a", 100, 110), task("b", 100, 90), task("c", 100, 140, family="copy")]
        self.assertAlmostEqual(mean_over_families(results), 25)

    def test_only_pipes_that_are_busy_on_silicon_count(self) -> None:
        row = replace(ROW, measured={"task_us": 100, "aiv_us": 99, "aiv_vec_us": 9, "aiv_mte2_us": 50})
        result = Result(row, {"task_us": 100, "aiv_us": 1, "aiv_vec_us": 90, "aiv_mte2_us": 75})
        self.assertEqual(score([result]).pipe_error, 50)

    def test_order_counts_within_a_family_and_product_when_the_gap_is_clear(self) -> None:
        fast, slow = task("fast", 100, 130), task("slow", 115, 120)
        others = [
            task("close", 108, 1),
            task("copy", 500, 1, family="copy"),
            task("950", 500, 1, product="950pr"),
        ]
        scored = summarize([slow, fast, *others])["a2"]
        self.assertEqual((scored.pairs, scored.misordered), (1, [(fast, slow)]))

    def test_a_bound_is_broken_only_from_above(self) -> None:
        scores = summarize([task("row", 100, 75)])
        self.assertEqual(
            broken_bounds(scores, {"a2": {"mean_error": 25, "worst_error": 24}}),
            ["worst_error of a2 is 25.0, above its bound of 24"],
        )

    def test_the_plot_has_a_dot_for_each_row(self) -> None:
        plot = ElementTree.fromstring(scatter_plot([task("a<b", 2, 3), task("c", 5000, 5000)]))
        self.assertEqual(
            [title.text for title in plot.iterfind(".//{*}title")], ["a2", "a<b: +50.0%", "c: +0.0%"]
        )


class Predictions(unittest.TestCase):
    def test_extrapolation_counts_a_fixed_cost_once(self) -> None:
        def times(size: int) -> Times:
            return {"task_us": 7 + 3 * size}

        self.assertEqual(extrapolate((2, times(2)), (4, times(4)), 100), times(100))

    def test_pipe_times_are_of_the_mean_or_the_slowest_core_of_the_last_launch(self) -> None:
        cores = [
            {
                "cycles": cycles,
                "pipes": {pipe: {"active": active} for pipe in ("SCALAR", "VECTOR", "MTE2", "MTE3")},
            }
            for cycles, active in ((4000, 1000), (2000, 2000))
        ]
        report = {"product": {"clock_mhz": 1000}, "launches": [{}, {"task_us": 5, "cores": cores}]}
        self.assertEqual(read_times(report, takes_slowest_core=False)["aiv_mte2_us"], 1.5)
        self.assertEqual(read_times(report, takes_slowest_core=True)["aiv_mte2_us"], 1)

    def test_a_coupled_core_gives_the_times_of_the_pipes_that_it_has(self) -> None:
        core = {"cycles": 4000, "pipes": {"CUBE": {"active": 1000}, "VECTOR": {"active": 3000}}}
        report = {"product": {"clock_mhz": 1000}, "launches": [{"task_us": 5, "cores": [core]}]}
        self.assertEqual(
            read_times(report, takes_slowest_core=False),
            {"task_us": 5, "aic_us": 4, "aic_mac_us": 1, "aiv_us": 4, "aiv_vec_us": 3},
        )

    def test_every_row_has_a_workload_and_a_measurement(self) -> None:
        rows = load_rows() + load_rows(folder=SIMT_WORKLOADS)
        self.assertEqual(len({row.id for row in rows}), len(rows))
        for row in rows:
            self.assertTrue((row.folder / f"{row.family}.asc").is_file(), row.id)
            self.assertGreater(row.measured[row.headline], 0, row.id)
