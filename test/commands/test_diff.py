"""`aicsim diff` on real runs, and on what a released aicsim stored."""

import json
import shutil

from workspace import REPOSITORY, Workspace

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void k(GM_ADDR) {
  LocalTensor<float> tile(TPosition::VECCALC, 0, 8192);
  for (int i = 0; i < PASSES; ++i) {
    Duplicate(tile, 1.f, 8192);
    PipeBarrier<PIPE_V>();
  }
}
"""
LAUNCH = {"source": "k.asc", "kernel": "k", "blocks": 1, "defines": {"PASSES": 100}, "args": [None]}
GATE = ("--max-slowdown", "2")


class Diff(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.asc", KERNEL)
        self.write("k.json", json.dumps(LAUNCH))

    def test_the_gate_passes_a_comment_and_names_the_line_of_a_slowdown(self) -> None:
        self.aicsim("run", "k.json", "--report", "old.json")
        commented = "// Fills a tile.\n\n" + KERNEL.replace(
            "8192);\n    Pipe", "8192);  // all of it\n    Pipe"
        )
        self.write("k.asc", commented)
        text = self.aicsim("diff", "old.json", "k.json", *GATE).stdout
        self.assertIn("No line's cycles on the critical path changed", text)
        self.assertIn("passed: 1 launch checked", text)

        added = "  for (int i = 0; i < 10; ++i) { Adds(tile, tile, 2.f, 8192); PipeBarrier<PIPE_V>(); }\n"
        self.write("k.asc", commented.removesuffix("}\n") + added + "}\n")
        self.aicsim("run", "k.json", "--report", "new.json")
        (self.folder / "k.asc").unlink()  # The reports must carry the text.
        result = self.aicsim("diff", "old.json", "new.json", *GATE, "--report", "-", status=1)
        self.assertRegex(result.stderr, r"\+\d+ +k.asc:11 +for .* Adds\(tile")
        self.assertRegex(result.stderr, r"launch 0 \(k\) grew by (9|1\d)\.\d\d%.* most at k.asc:11 ")

        [run] = json.loads(result.stdout)["runs"]
        for side in ["old", "new"]:
            cycles = json.loads(self.read(f"{side}.json"))["launches"][0]["cycles"]
            self.assertEqual(run["totals"]["cycles"][side], cycles)
            self.assertEqual(sum(line[side]["path_cycles"] for line in run["lines"] if line[side]), cycles)
        self.aicsim("diff", "old.json", "new.json")
        self.aicsim("diff", "old.json", "new.json", "--max-slowdown", "20%")
        self.assertIn("no longer ok", self.aicsim("diff", "old.json", "k.json", *GATE, status=1).stdout)

    def test_a_sweep_is_compared_with_a_comparison_or_with_new_runs(self) -> None:
        varied = ["--vary", "set.clock_mhz=900,1000"]
        self.aicsim("sweep", "k.json", *varied, "--out", "old.jsonl")
        self.aicsim("compare", "k.json", *varied, "--report", "new.json")
        self.assertIn("2 launches checked", self.aicsim("diff", "old.jsonl", "new.json", *GATE).stdout)
        self.assertIn("2 launches checked", self.aicsim("diff", "k.json", "k.json", *varied, *GATE).stdout)
        text = self.aicsim(
            "diff", "old.jsonl", "k.json", "--vary", "set.clock_mhz=900", *GATE, status=1
        ).stdout
        self.assertIn("set.clock_mhz=1000: the new results lack this run", text)

        lines = self.read("old.jsonl")
        self.write("windows.jsonl", "\ufeff" + lines.replace("\n", "\r\n") + "\r\n")
        self.assertIn("2 launches checked", self.aicsim("diff", "old.jsonl", "windows.jsonl", *GATE).stdout)
        for damaged, cause in [(lines[:-50], "new.jsonl:2: not valid JSON"), ("", "new.jsonl: is empty")]:
            self.write("new.jsonl", damaged)
            self.assertIn(cause, self.aicsim("diff", "old.jsonl", "new.jsonl", *GATE, status=2).stderr)

    def test_the_files_of_a_release_are_compared(self) -> None:
        shutil.copytree(REPOSITORY / "test/stored/9038ac9", self.folder, dirs_exist_ok=True)
        text = self.aicsim("diff", "sweep.jsonl", "sweep.jsonl", *GATE).stdout
        self.assertIn("2 points: 0 changed, 1 not ok on either side", text)
        text = self.aicsim("diff", "report.json", "launch.json").stdout
        cycles = json.loads(self.read("report.json"))["launches"][0]["cycles"]
        self.assertRegex(text, rf"cycles +{cycles} +\d+")
        self.assertIn("from an early aicsim", text)
        self.assertIn("matched by their numbers", text)
