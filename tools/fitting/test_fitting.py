"""The fit, on a made-up chip whose true figures are known."""

import tempfile
import unittest
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from calibration.left_out import LEFT_OUT, NO_FAMILY, read_left_out
from calibration.product_files import FigureName, ProductFiles, Values
from calibration.rows import SIMT_WORKLOADS, WORKLOADS, CalibrationError, Row, Times, load_rows
from calibration.score import Result

from .figures import Figure, load_figures
from .model import LinearModel, observe, saved_slopes
from .search import Search
from .slopes import SlopeGauge, stepped

START = Figure(FigureName("chip", "start"), 0, 100, 0, is_paid_once=True)
RATE = Figure(FigureName("chip", "rate"), 2, 16, 16, is_rate=True)
CALL = Figure(FigureName("chip", "call"), 1, 20, 1, is_whole=True)
ATOMIC = Figure(FigureName("chip", "atomic"), 0, 50, 5)
FIGURES = (START, RATE, CALL, ATOMIC)
TRUTH: Values = {START.name: 40, RATE.name: 5, CALL.name: 7, ATOMIC.name: 30}
PRIORS: Values = {figure.name: figure.prior for figure in FIGURES}


def predict(row: Row, values: Values) -> Times:
    """Copies and calls overlap, so time is not linear in the figures."""
    work = {name: int(row.defines.get(name, 0)) for name in ("BYTES", "CALLS", "ATOMICS")}
    overlapped = max(work["BYTES"] / values[RATE.name], work["CALLS"] * values[CALL.name])
    return {"task_us": values[START.name] + overlapped + work["ATOMICS"] * values[ATOMIC.name]}


def measured(family: str, **work: int) -> Row:
    defines = {name: str(count) for name, count in work.items()}
    row = Row(f"{family} {work}", "large", family, "chip", (), defines, None, False, False, False, {})
    return replace(row, measured=predict(row, TRUTH))


ROWS = (
    *(measured("copy", BYTES=size) for size in (10, 500, 9000)),
    *(measured("mixed", BYTES=size, CALLS=calls) for size, calls in ((10, 1), (4000, 5), (1000, 90))),
    *(measured("atomics", ATOMICS=count) for count in (1, 40)),
)


def fit(rows: Sequence[Row] = ROWS, figures: Sequence[Figure] = FIGURES) -> LinearModel:
    search = Search(rows, figures, predict, lambda name, row: True, {})
    return list(search.improve(PRIORS, rounds=5))[-1].model


class Fitting(unittest.TestCase):
    def test_finds_the_true_figures_from_the_priors(self) -> None:
        values = fit().values
        for name, truth in TRUTH.items():
            self.assertAlmostEqual(values[name] / truth, 1, delta=0.02, msg=name)
        self.assertEqual(values[CALL.name], 7)

    def test_stays_within_the_bounds(self) -> None:
        self.assertEqual(fit(figures=(START, RATE, CALL, replace(ATOMIC, high=20))).values[ATOMIC.name], 20)

    def test_one_wrong_measurement_does_not_rule(self) -> None:
        wrong = replace(measured("copy", BYTES=8000), measured={"task_us": 4000})
        self.assertAlmostEqual(fit((*ROWS, wrong)).values[RATE.name], 5, delta=0.15)

    def test_refuses_a_step_that_true_runs_show_to_be_worse(self) -> None:
        def with_cliff(row: Row, values: Values) -> Times:
            return {"task_us": 1e6} if values[ATOMIC.name] > 12 else predict(row, values)

        search = Search(ROWS, FIGURES, with_cliff, lambda name, row: True, {})
        _, refused, taken, *_ = search.improve(PRIORS, rounds=1)
        self.assertEqual((refused.event, refused.model.values), ("refused a step", PRIORS))
        self.assertEqual((taken.event, taken.model.values[ATOMIC.name]), ("took a step", 10))

    def test_a_row_that_has_only_a_pipe_s_time_counts_once(self) -> None:
        row = replace(ROWS[0], suite="function", measured={"aiv_vec_us": 2})
        observations = observe([Result(row, {"aiv_vec_us": 3})], {row.id: {}})
        self.assertEqual([(each.weight, each.error) for each in observations], [(1, 0.5)])

    def test_a_saved_model_is_read_only_for_the_same_figures(self) -> None:
        model = fit()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "fit.json"
            model.save(file)
            self.assertEqual(LinearModel.load(file, FIGURES), model)
            self.assertRaisesRegex(CalibrationError, "other figures", LinearModel.load, file, FIGURES[1:])

    def test_rows_whose_slopes_were_saved_are_run_only_for_their_errors(self) -> None:
        model = next(Search(ROWS, FIGURES, predict, lambda name, row: True, {}).improve(TRUTH, 1)).model
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder) / "fit.json")
            known = saved_slopes(Path(folder) / "fit.json", ROWS[1:])
        runs = []

        def counted(row: Row, values: Values) -> Times:
            runs.append(row)
            return predict(row, values)

        search = Search(ROWS, FIGURES, counted, lambda name, row: True, {}, known=known)
        again = next(search.improve(TRUTH, rounds=1)).model
        self.assertEqual([row for row in runs if row != ROWS[0]], list(ROWS[1:]))
        self.assertGreater(runs.count(ROWS[0]), 1)
        self.assertAlmostEqual(again.cost_at(PRIORS), model.cost_at(PRIORS))


class LeavingOut(unittest.TestCase):
    def test_a_figure_that_only_the_family_feels_takes_its_prior(self) -> None:
        model = fit()
        self.assertEqual(model.informants(ATOMIC.name), ["atomics"])
        self.assertEqual(model.left_out("atomics")[ATOMIC.name], ATOMIC.prior)

    def test_a_figure_that_another_family_feels_is_found_again(self) -> None:
        self.assertAlmostEqual(fit().left_out("copy")[RATE.name], 5, delta=0.15)

    def test_the_family_s_own_measurements_have_no_effect(self) -> None:
        slower = [
            replace(row, measured={"task_us": 1.5 * row.measured["task_us"]}) if row.family == "copy" else row
            for row in ROWS
        ]
        model, misled = fit(), fit(slower)
        self.assertNotEqual(model.values, misled.values)
        for name, value in model.left_out("copy").items():
            self.assertAlmostEqual(misled.left_out("copy")[name] / value, 1, delta=0.005, msg=name)

    def test_fitting_again_from_the_result_moves_nothing(self) -> None:
        values = fit().values
        progress = list(Search(ROWS, FIGURES, predict, lambda name, row: True, {}).improve(values, rounds=1))
        self.assertEqual([each.model.values for each in progress], [values])

    def test_a_figure_that_is_read_from_a_family_moves_only_without_that_family(self) -> None:
        figures = (START, replace(RATE, read_from="copy"), CALL, ATOMIC)
        search = Search(ROWS, figures, predict, lambda name, row: True, {})
        *_, last = search.improve({**TRUTH, RATE.name: 5.5}, rounds=2)
        self.assertEqual((last.model.values[RATE.name], last.model.left_out("mixed")[RATE.name]), (5.5, 5.5))
        self.assertAlmostEqual(last.model.left_out("copy")[RATE.name], 5, delta=0.15)

    def test_a_rough_figure_takes_its_prior_without_the_family_that_it_was_read_from(self) -> None:
        figures = (START, replace(RATE, read_from="copy", is_rough=True), CALL, ATOMIC)
        *_, last = Search(ROWS, figures, predict, lambda name, row: True, {}).improve(TRUTH, rounds=1)
        self.assertEqual(last.model.left_out("copy")[RATE.name], RATE.prior)


class Slopes(unittest.TestCase):
    def test_figures_that_a_row_does_not_feel_cost_one_run_together(self) -> None:
        idle = [Figure(FigureName("chip", f"idle{index}"), 0, 1, 0) for index in range(30)]
        runs = []

        def counted(row: Row, values: Values) -> Times:
            runs.append(row)
            return predict(row, values)

        gauge = SlopeGauge(counted, {**TRUTH, **{figure.name: 0 for figure in idle}}, {})
        row = measured("atomics", ATOMICS=2)
        slopes = gauge.measure(row, row.measured, (*idle, *FIGURES), {START.name, ATOMIC.name})
        self.assertEqual(len(runs), 3)
        self.assertEqual(gauge.measure(row, row.measured, (*idle, *FIGURES), ()), slopes)
        self.assertEqual(slopes.keys(), {START.name, ATOMIC.name})
        self.assertAlmostEqual(slopes[ATOMIC.name]["task_us"], 2 * ATOMIC.high)

    def test_a_stand_in_scales_all_but_what_is_paid_once(self) -> None:
        row = measured("atomics", ATOMICS=800)
        slopes = SlopeGauge(predict, TRUTH, {"atomics": {"ATOMICS": 8}}).measure(
            row, row.measured, FIGURES, ()
        )
        self.assertAlmostEqual(slopes[ATOMIC.name]["task_us"] / (800 * ATOMIC.high), 1, delta=0.02)
        self.assertAlmostEqual(slopes[START.name]["task_us"], START.high)

    def test_a_step_always_moves_and_stays_within_the_bounds(self) -> None:
        for figure in (replace(CALL, high=3), replace(RATE, is_whole=True)):
            for value in range(int(figure.low), int(figure.high) + 1):
                self.assertNotEqual(stepped(figure, value), value)
                self.assertTrue(figure.low <= stepped(figure, value) <= figure.high)


class ShippedFiles(unittest.TestCase):
    def test_each_figure_is_within_its_bounds(self) -> None:
        files = ProductFiles()
        for folder in (WORKLOADS, SIMT_WORKLOADS):
            for figure in load_figures(folder / "figures.csv"):
                self.assertTrue(figure.low <= files.value(figure.name) <= figure.high, figure.name)

    def test_the_products_hold_what_the_fit_found(self) -> None:
        files = ProductFiles()
        for folder in (WORKLOADS, SIMT_WORKLOADS):
            for name, value in read_left_out(folder / LEFT_OUT)[NO_FAMILY].items():
                self.assertEqual(files.value(name), value, name)

    def test_every_family_has_been_left_out_with_every_figure(self) -> None:
        for folder in (WORKLOADS, SIMT_WORKLOADS):
            by_family = read_left_out(folder / LEFT_OUT)
            self.assertEqual(by_family.keys(), {NO_FAMILY} | {row.family for row in load_rows(folder=folder)})
            for values in by_family.values():
                self.assertEqual(list(values), [each.name for each in load_figures(folder / "figures.csv")])

    def test_a_prior_outside_its_bounds_is_refused(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "figures.csv"
            file.write_text("product,key,low,high,prior,traits,read_from,prior_source\na2,x,1,2,3,,,\n")
            self.assertRaisesRegex(CalibrationError, "a2 x: .* prior between", load_figures, file)
