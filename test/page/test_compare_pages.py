"""The pages of `aicsim compare` and `aicsim diff`."""

import json
from typing import Any

from browser import KERNELS, BrowserTest

UNALIGNED = [KERNELS / "unaligned/abs_gather_mask.asc", KERNELS / "unaligned/abs_data_copy_pad.asc"]


def stored_report() -> Any:
    return json.loads((KERNELS.parent / "test/stored/9038ac9/report.json").read_text())


class ComparePages(BrowserTest):
    def save(self, name: str, document: object) -> None:
        (self.folder / name).write_text(json.dumps(document))

    def column(self, panel: str, number: int) -> list[str]:
        return [text.strip() for text in self.texts(f"#{panel} td:nth-child({number})")]

    def test_compare_ranks_at_the_point_clicked(self) -> None:
        self.open("compare", *UNALIGNED, "--vary", "COLS=7,18")
        self.assertIn("at least 16 elements", self.find("#ranking").text)
        self.assertEqual(len(self.texts("#sides .card")), 1)
        self.assertEqual(len(self.texts("#plot circle")), 3)

        self.find("#plot circle").click()  # GatherMask's only one
        points = json.loads((self.folder / "report.json").read_text())
        runs = {
            each["target"]: each["report"]["launches"][0] for each in points if each["values"]["COLS"] == 18
        }
        targets = sorted(runs, key=lambda target: float(runs[target]["task_us"]))
        launches = [runs[target] for target in targets]
        self.assertEqual(self.texts("#sides h2"), targets)
        self.assertEqual(self.column("ranking", 3), [f"{each['cycles']:,}" for each in launches])
        self.assertEqual(
            self.column("ranking", 5), [f"{each['task_us'] - each['cold_us']:.2f} µs" for each in launches]
        )
        self.assertEqual(self.column("ranking", 9), ["4,096", "6,144"])  # a load and one or two stores a row
        self.assertIn("abs_data_copy_pad.asc beats abs_gather_mask.asc", self.find(".why").text)
        causes = {stall["cause"] for each in launches for stall in each["stalls"]}
        self.assertEqual(set(self.texts("#states .label")), causes | {"busy"})

    def test_compare_ranks_one_targets_values_and_says_that_their_timing_is_estimated(self) -> None:
        self.open("compare", UNALIGNED[1], "--vary", "set.clock_mhz=900,1800", "--", "ROWS=64")
        self.assertEqual(
            [text.split()[-1] for text in self.column("ranking", 2)],
            ["set.clock_mhz=1800", "set.clock_mhz=900"],
        )
        self.assertIn("=900", self.find("#ranking .chosen").text)
        self.assertIn("estimated timing", self.find("#ranking .caveat").text)

    def test_compare_shows_warnings_and_ranks_a_race_below_the_rest(self) -> None:
        report = stored_report()
        warning = report["findings"][0]
        for name, time, kind in [("racy", 1, "race"), ("untidy", 2, "leftover_state"), ("clean", 3, "")]:
            report["launches"][0]["task_us"] = time
            report["findings"] = [warning | {"kind": kind}] if kind else []
            self.save(name, report)
        self.open("compare", "racy", "untidy", "clean")
        self.assertEqual(
            self.column("ranking", 2), ["untidy warning: leftover_state", "clean", "racy warning: race"]
        )
        self.assertIn(report["product"]["timing_note"], self.find("#ranking .product").text)

    def test_diff_sets_lines_side_by_side_and_keeps_their_text_as_text(self) -> None:
        code = "Load<b>(x); // </script>"
        for name, line, cycles in [("old", 3, 100), ("new", 9, 150)]:
            report = stored_report() | {"source": [{"file": "k.asc", "line": line, "text": code}]}
            path = [{"pipe": "MTE2", "file": "k.asc", "line": line, "cycles": cycles}]
            report["launches"][0] |= {"cycles": cycles, "critical_path": path, "stalls": []}
            points = [(1, stored_report()), (2, report)]
            self.save(
                name,
                [{"target": "k", "product": "a2", "values": {"N": n}, "report": each} for n, each in points],
            )
        self.open("diff", "old", "new", "--max-slowdown", "2", status=1)
        self.assertIn("a2 N=2: launch 0 (scale) grew by 50.00%", self.find("#gate").text)
        self.assertEqual(self.texts("#lines td"), ["k.asc:3", code, "100", "k.asc:9", code, "150", "+50", ""])
        self.assertEqual(self.column("totals", 4)[0], "+50.0%")

        self.find("#run option:nth-child(2)").click()
        self.assertEqual(set(self.column("lines", 7)), {""})
        self.assertIn("matched by their numbers", self.find("#notes").text)
