"""--warm times a repeated launch, and changes nothing else that a run shows."""

import json
import struct
from typing import Any

from workspace import REPOSITORY, Workspace

# `mode` picks a mistake: 1 leaves out a flag, 2 overruns UB, 3 reads an unwritten output, and 4 crashes.
# The race of mode 1 leaves the load out, as L2 would decide which of its two sides comes first.
KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__gm__ int launches = 0;
template <class T>
__global__ __vector__ void accumulate(__gm__ T* data, __gm__ T* sums, __gm__ T* last, int mode) {
  GlobalTensor<T> x, total, out;
  x.SetGlobalBuffer(data);
  total.SetGlobalBuffer(sums);
  out.SetGlobalBuffer(last);
  LocalTensor<T> tile(TPosition::VECCALC, mode == 2 ? 1 << 20 : 0, 64);
  DataCopy(tile, mode == 3 ? out : x, 64);
  PipeBarrier<PIPE_ALL>();
  if (mode == 4) *reinterpret_cast<volatile int*>(mode) = 0;
  Adds(tile, tile, T(++launches), 64);
  if (mode != 1) PipeBarrier<PIPE_ALL>();
  DataCopy(x, tile, 64);
  DataCopy(out, tile, 64);
  SetAtomicAdd<T>();
  DataCopy(total, tile, 64);
  SetAtomicNone();
  printf("ran\\n");
}
template <class T>
__global__ __vector__ void idle() {}
int main() {
  idle<half><<<1, nullptr, nullptr>>>();
  idle<float><<<1, nullptr, nullptr>>>();
  idle<half><<<1, nullptr, nullptr>>>();
}
"""
ENDLESS = """#include "kernel_operator.h"
__global__ __vector__ void spin() {
  for (volatile int* turns = new int;;) *turns = 1;
}
"""
COLD_US = 5


def launch_file(mode: int = 0, **keys: object) -> str:
    tensor = {"dtype": "float32", "shape": [64]}
    arguments = [
        tensor | {"init": 2, "save": "data.bin"},
        tensor | {"init": 10, "save": "sums.bin"},
        tensor | {"save": "last.bin"},
        {"value": mode},
    ]
    document = {"source": "k.asc", "kernel": "accumulate<float>", "blocks": 1, "args": arguments}
    return json.dumps(document | keys)


class Warm(Workspace):
    def setUp(self) -> None:
        super().setUp()
        self.write("k.asc", KERNEL)
        self.write("k.json", launch_file())

    def report(self, *words: str, status: int = 0) -> Any:
        self.printed = self.aicsim(
            "run", *words, "--set", f"launch.cold_us={COLD_US}", "--report", "r.json", status=status
        )
        return json.loads(self.read("r.json"))

    def test_only_the_time_differs_from_a_first_launch(self) -> None:
        (cold,) = self.report("k.json")["launches"]
        self.assertIn(f"Only a first launch pays {COLD_US}.00 us", self.printed.stderr)
        (warm,) = self.report("k.json", "--warm")["launches"]
        self.assertEqual(self.printed.stdout.count("ran"), 1)
        for name, value in [("data.bin", 3), ("sums.bin", 13), ("last.bin", 3)]:
            self.assertEqual((self.folder / name).read_bytes(), struct.pack("<f", value) * 64)
        self.assertEqual((cold["cold_us"], warm["cold_us"]), (COLD_US, 0))
        self.assertGreater(cold["traffic"]["l2_missed_bytes"], 0)
        self.assertEqual(warm["traffic"]["l2_missed_bytes"], 0)
        self.assertLess(warm["task_us"], cold["task_us"] - COLD_US)
        for key in ["instructions", "scalar_ops"]:
            self.assertEqual(warm[key], cold[key])

    def test_the_key_and_the_options_that_save_time_give_the_same_launch(self) -> None:
        expected = self.report("k.json", "--warm")["launches"]
        self.write("k.json", launch_file(warm=True))
        for options in ((), ("--timing-only",), ("--no-check",)):
            self.assertEqual(self.report("k.json", *options)["launches"], expected)

    def test_findings_are_those_of_one_launch(self) -> None:
        for mode in [1, 2, 3, 4]:
            with self.subTest(mode):
                self.write("k.json", launch_file(mode))
                status = 0 if mode == 3 else 1
                cold = self.report("k.json", status=status)
                saved = (self.folder / "data.bin").read_bytes()
                warm = self.report("k.json", "--warm", status=status)
                self.assertTrue(cold["findings"])
                self.assertEqual(warm["findings"], cold["findings"])
                self.assertEqual(len(warm["launches"]), 1)
                if mode == 3:
                    self.assertEqual((self.folder / "data.bin").read_bytes(), saved)

    def test_a_rehearsal_that_times_out_keeps_its_findings(self) -> None:
        self.write("k.asc", ENDLESS)
        self.write("k.json", json.dumps({"source": "k.asc", "kernel": "spin", "blocks": 1}))
        cold, warm = (self.report("k.json", "--timeout", "1", *more, status=1) for more in ((), ("--warm",)))
        self.assertEqual(warm["findings"][0], cold["findings"][0])

    def test_each_instantiation_pays_its_own_cold_cost(self) -> None:
        launches = self.report("k.asc")["launches"]
        self.assertEqual([launch["cold_us"] for launch in launches], [COLD_US, COLD_US, 0])

    def test_a_program_is_refused(self) -> None:
        self.assertIn("--warm needs a launch file", self.aicsim("run", "k.asc", "--warm", status=2).stderr)

    def test_a_sweep_does_not_take_a_cold_result_for_a_warm_one(self) -> None:
        paid = []
        for options in ((), ("--warm",)):
            self.aicsim("sweep", "k.json", "--out", "out.jsonl", *options)
            paid += [line["report"]["launches"][0]["cold_us"] > 0 for line in self.lines()]
        self.assertEqual(paid, [True, False])

    def test_an_operator_project_is_warmed_too(self) -> None:
        target = str(REPOSITORY / "kernels/operator/scale_rows.json")
        (launch,) = self.report(target, "-DROWS=2", "--warm")["launches"]
        self.assertEqual((launch["cold_us"], launch["traffic"]["l2_missed_bytes"]), (0, 0))
