"""Advice on overlap is judged by taking it. Each kernel in overlap/ makes the advised edit under EDITED=1."""

import json
import re
import shutil
from typing import Any

from workspace import REPOSITORY, Workspace

ATTENTION = ["kernels/flash_attention/flash_attention.asc", "-DHEADS=1", "-DQUERIES=128", "-DKEYS=1024"]


class OverlapAdvice(Workspace):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(REPOSITORY / "kernels", self.folder / "kernels")
        shutil.copytree(REPOSITORY / "test/commands/overlap", self.folder / "overlap")

    def advised(self, *words: str) -> Any:
        """The report's one launch, with the program's output and the summary."""
        done = self.aicsim("run", *words, "--advise", "--report", "report.json")
        report = json.loads(self.read("report.json"))
        self.assertEqual([each for each in report["findings"] if each["severity"] != "note"], [])
        (launch,) = report["launches"]
        return launch | {"output": done.stdout, "summary": done.stderr}

    def place(self, file: str, marker: str) -> dict[str, object]:
        lines = self.read(file).splitlines()
        return {"file": file, "line": next(n for n, line in enumerate(lines, 1) if marker in line)}

    def assert_no_late_issue(self, launch: Any) -> None:
        self.assertEqual([each for each in launch["advice"] if each["kind"] == "late_issue"], [])

    def assert_pays(self, before: Any, after: Any) -> Any:
        """The first advice is within a quarter of the real gain. Returns it."""
        first = before["advice"][0]
        self.assertEqual((first["kind"], first["basis"]), ("late_issue", "estimate"))
        self.assertEqual(before["output"], after["output"])
        saved = before["cycles"] - after["cycles"]
        self.assertAlmostEqual(first["saves_cycles"], saved, delta=saved / 4)
        self.assertIn(f"saves about {first['saves_cycles']} cycles", before["summary"])
        self.assertLess(before["overlap_floor"]["cycles"], after["cycles"])
        return first

    def take_advice(self, file: str, *words: str) -> Any:
        after = self.advised(file, *words, "-DEDITED=1")
        first = self.assert_pays(self.advised(file, *words), after)
        self.assert_no_late_issue(after)
        self.assertEqual(first["lines"], [self.place(file, "// late")])
        return first

    def test_a_load_behind_a_scalar_read_is_named_with_the_place_for_it(self) -> None:
        file = "overlap/normalise.asc"
        advice = self.take_advice(file)
        self.assertEqual(advice["held_by"], [self.place(file, "// holds")])
        self.assertIn(f"right after line {self.place(file, '// frees')['line']},", advice["message"])

    def test_a_load_whose_address_needs_that_read_is_not_late(self) -> None:
        self.assert_no_late_issue(self.advised("overlap/normalise.asc", "-DFOLLOW=1"))

    def test_a_load_behind_a_barrier_is_named(self) -> None:
        advice = self.take_advice("overlap/serial.asc", "--no-check")
        self.assertIn(self.place("overlap/serial.asc", "// holds"), advice["held_by"])
        self.assertIn("into a second buffer", advice["message"])

    def test_a_synchronous_matmul_request_is_named(self) -> None:
        self.assertIn("asynchronous", self.take_advice("overlap/requests.asc")["message"])

    def test_both_sides_of_a_synchronous_attention_must_run_ahead(self) -> None:
        before = self.advised(*ATTENTION, "-DRUN_AHEAD=0")
        # The edited kernel may get this advice again, since running two steps ahead gains more.
        advice = self.assert_pays(before, self.advised(*ATTENTION, "--no-check"))
        cube, vector = (f"kernels/flash_attention/{side}_side.h" for side in ["cube", "vector"])
        self.assertEqual(
            advice["lines"], [self.place(cube, ">(kScoresReady)"), self.place(vector, ">(kWeightsReady)")]
        )
        self.assertEqual(advice["held_by"], [self.place(cube, "WaitFlag(kWeightsReady)")])

        # The kernel has more barriers than there are trials.
        self.assertIn(f"Not tried: {len(before['untried'])} edits", before["summary"])

    def test_the_floor_is_the_busiest_pipe(self) -> None:
        launch = self.advised("overlap/banks.asc")
        busy = max(pipe["busy"] for pipe in launch["cores"][0]["pipes"].values())
        self.assertEqual(launch["overlap_floor"], {"cycles": busy, "limit": "VECTOR"})

    def test_a_bank_conflict_comes_with_a_gap_that_mends_it(self) -> None:
        before = self.advised("overlap/banks.asc")
        (advice,) = before["advice"]
        self.assertEqual(advice["lines"], [self.place("overlap/banks.asc", "// collides")])
        (gap,) = re.findall(r"leave (\d+) unused bytes before 'addends'", advice["message"])
        after = self.advised("overlap/banks.asc", f"-DGAP={gap}")
        self.assertEqual(advice["saves_cycles"], before["cycles"] - after["cycles"])

    def test_the_bursts_and_banks_inside_a_library_call_get_no_advice(self) -> None:
        launch = self.advised("overlap/requests.asc", "-DDEPTH=16", "--no-check")
        calls = [self.place("overlap/requests.asc", marker) for marker in ["// late", "Tanh("]]
        for advice in launch["advice"]:
            if advice["kind"] in ("small_bursts", "bank_conflict"):
                self.assertEqual([line for line in advice["lines"] if line in calls], [])

    def test_a_saving_that_is_not_known_is_not_called_0(self) -> None:
        launch = self.advised("overlap/large.asc")
        (advice,) = (each for each in launch["advice"] if each["kind"] == "single_buffer")
        self.assertEqual(advice["basis"], "unknown")
        self.assertIn("saving not known: give the queue two buffers", launch["summary"])
        self.assertNotIn("saves 0", launch["summary"])
