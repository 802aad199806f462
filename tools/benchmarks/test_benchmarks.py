"""The arithmetic and the verdicts of tools/bench, on made-up samples."""

import sys
import unittest

from .cli import medians, table
from .rows import ROWS
from .workloads import BenchError, Sample, printed, run


def line_of(name: str, *samples: Sample) -> list[str]:
    row = next(row for row in ROWS if row.name == name)
    return table({row: row.figure(*samples)}).splitlines()[-1].strip("| ").split(" | ")[2:]


class Verdicts(unittest.TestCase):
    def test_a_ratio_above_its_ceiling_is_missed(self) -> None:
        self.assertEqual(
            line_of("matmul", Sample(1.5), Sample(0.5)),
            ["3x", "1.5 s against 0.5 s", "at most 1.5x", "**no**"],
        )

    def test_a_gain_above_its_floor_holds(self) -> None:
        self.assertEqual(
            line_of("matmul-threads", Sample(9), Sample(5), Sample(4), Sample(2)),
            ["90%", "a speed-up of 1.80 against 2.00", "at least 85%", "yes"],
        )

    def test_an_instruction_is_set_against_one_of_ten_million_events(self) -> None:
        self.assertEqual(
            line_of("instructions", Sample(0.6, instructions=2e6), Sample(0.25))[:2],
            ["12x", "300 ns against 25 ns"],
        )

    def test_the_allowance_follows_the_allocations(self) -> None:
        self.assertEqual(line_of("memory-add", Sample(1, 750e6, 1000e6))[0], "50%")

    def test_one_slow_run_does_not_move_the_median(self) -> None:
        self.assertEqual(medians([Sample(1), Sample(50), Sample(2)]).seconds, 2)


class Runs(unittest.TestCase):
    def test_a_run_gives_its_output_and_peak_memory(self) -> None:
        output, sample = run([sys.executable, "-c", "held = b'x' * 100_000_000; print('0.25 seconds')"])
        self.assertEqual(printed("seconds", output), 0.25)
        self.assertGreater(sample.peak_bytes, 100e6)

    def test_a_failed_run_is_no_sample(self) -> None:
        with self.assertRaisesRegex(BenchError, "status 3"):
            run([sys.executable, "-c", "raise SystemExit(3)"])
