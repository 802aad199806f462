"""The report of many launches is written and read in flat memory, and is whole however the run ends."""

import json
import re
import sys
from typing import Any

from workspace import Workspace

# Launch i has 1 + i % 48 blocks, so a launch that is lost, repeated or out of order shows.
PROGRAM = """#include <csignal>
#include <cstdlib>
#include <string>
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void step(int offset) {
  LocalTensor<half> tile(TPosition::VECCALC, offset, 128);
  Duplicate(tile, half(1), 128);
  PipeBarrier<PIPE_ALL>();
}
int main(int argc, char** argv) {
  const std::string ending = argc > 2 ? argv[2] : "";
  for (int i = 0; i < std::atoi(argv[1]); ++i) step<<<1 + i % 48, nullptr, nullptr>>>(0);
  if (ending == "kill") std::raise(SIGKILL);
  if (ending == "fault") step<<<1, nullptr, nullptr>>>(1 << 20);
}
"""

# Prints the peak resident size, in KiB, of the command's largest process. It is a process of its own,
# because a child starts with its parent's peak.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""

FEW, MANY = 500, 1500  # The difference is 9 MB of JSON, and over 100 MB as a tree.
SLACK_KIB = 4096


def blocks_of(report: Any) -> list[int]:
    return [launch["blocks"] for launch in report["launches"]]


def expected_blocks(count: int) -> list[int]:
    return [1 + i % 48 for i in range(count)]


class ManyLaunches(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.asc", PROGRAM)
        self.aicsim("run", "k.asc", "--", "1")  # so that no compiler counts in a peak

    def peak(self, command: str, count: int) -> int:
        words = command.replace("COUNT", str(count)).split()
        return int(self.call(sys.executable, "-c", PEAK, "aicsim", *words).stdout)

    def test_memory_does_not_grow_with_the_launches(self) -> None:
        for command in (
            "run k.asc --report COUNT.json -- COUNT",
            "stalls COUNT.json",
            "compare COUNT.json --report compared.json --html compared.html",
            "sweep k.asc --out COUNT.jsonl -- COUNT",
            "sweep k.asc --out COUNT.jsonl --csv resumed.csv -- COUNT",
            "sweep COUNT.json --out saved-COUNT.jsonl",
            "diff COUNT.json COUNT.jsonl --max-slowdown 0",
        ):
            with self.subTest(command):
                few = self.peak(command, FEW)
                self.assertLess(self.peak(command, MANY), few + SLACK_KIB)

        report = json.loads(self.read(f"{MANY}.json"))
        self.assertEqual(blocks_of(report), expected_blocks(MANY))
        self.assertTrue(json.loads(self.read("compared.json"))[0]["report"] == report)
        for results in (f"{MANY}.jsonl", f"saved-{MANY}.jsonl"):
            self.assertTrue([line["report"] for line in self.lines(results)] == [report], results)
        cycles = sum(launch["cycles"] for launch in report["launches"])
        self.assertIn(f",ok,1,{cycles},", self.read("resumed.csv"))

    def test_a_killed_run_keeps_its_launches_even_with_no_temporary_folder(self) -> None:
        self.environment["TMPDIR"] = str(self.scratch / "missing")
        self.aicsim("run", "k.asc", "--report", "r.json", "--", "1000", "kill", status=4)
        self.assertEqual(blocks_of(json.loads(self.read("r.json"))), expected_blocks(1000))

    def test_the_page_has_the_first_launches_and_a_later_one_that_fails(self) -> None:
        self.aicsim("run", "k.asc", "--html", "p.html", "--", "1100", "fault", status=1)
        data = json.loads(re.findall(r'<script id="data"[^>]*>(.*)</script>', self.read("p.html"))[0])
        begun = [entry["index"] for entry in data["recording"] if entry["type"] == "begin"]
        self.assertEqual(begun, [*range(1000), 1100])
        self.assertEqual(blocks_of(data["report"]), [*expected_blocks(1000), 1])
        self.assertEqual(data["launch_count"], 1101)
