"""A report says how much of the critical path no measurement supports."""

import json
from typing import Any

from workspace import Workspace

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void work(GM_ADDR from) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(from));
  LocalTensor<float> a(TPosition::VECCALC, 0, 4096), b(TPosition::VECCALC, 16384, 4096);
  LocalTensor<uint8_t> scratch(TPosition::VECCALC, 32768, 65536);
  DataCopy(a, x, 4096);
  PipeBarrier<PIPE_ALL>();
  Sigmoid(b, a, scratch, 4096);
  PipeBarrier<PIPE_ALL>();
  WholeReduceSum(b, a, 64, 64, 1, 1, 8);
}
"""
DIVIDING_KERNEL = """#include "kernel_operator.h"
__global__ __vector__ void work(GM_ADDR from) {
  __gm__ float* x = reinterpret_cast<__gm__ float*>(from);
  float value = x[0];
  for (int i = 0; i < 100000; ++i) value = 3 / (value + 1);
  x[0] = value;
}
"""
SIGMOID_LINE = 10
REDUCE_LINE = 12


def path_at(launch: Any, line: int) -> dict[str, Any]:
    return {row["pipe"]: row for row in launch["critical_path"] if row["line"] == line}


def causes_of(launch: Any) -> dict[str, int]:
    return {part["cause"]: part["cycles"] for part in launch["unvalidated"]}


class Unvalidated(Workspace):
    def launch(self, product: str, kernel: str = KERNEL) -> Any:
        self.write("k.asc", kernel)
        arguments = [{"dtype": "float32", "shape": [4096], "init": 1}]
        document = {"source": "k.asc", "kernel": "work", "blocks": 1, "args": arguments}
        self.write("k.json", json.dumps(document))
        self.summary = self.aicsim("run", "k.json", "-p", product, "--report", "r.json").stderr
        return json.loads(self.read("r.json"))["launches"][0]

    def test_a_high_level_call_counts_and_documented_basic_calls_do_not(self) -> None:
        launch = self.launch("a2")
        cycles = sum(row["cycles"] for row in path_at(launch, SIGMOID_LINE).values())
        self.assertEqual(causes_of(launch), {"Sigmoid": cycles})
        share = cycles / launch["cycles"]
        self.assertAlmostEqual(launch["unvalidated_share"], share)
        self.assertIn(f"Unvalidated: {share:.1%} of the critical path (Sigmoid).", self.summary)

    def test_an_assumed_rate_counts_and_the_fitted_latency_after_it_does_not(self) -> None:
        launch = self.launch("950pr")
        row = path_at(launch, REDUCE_LINE)["VECTOR"]
        self.assertEqual(causes_of(launch)["vector.reduce_repeat.b32_cycles"], row["cycles"] - row["latency"])
        self.assertNotIn("vector.latency_cycles", causes_of(launch))

    def test_the_kernels_own_arithmetic_counts(self) -> None:
        launch = self.launch("a2", DIVIDING_KERNEL)
        self.assertGreater(causes_of(launch)["scalar.operation_cycles"], 0.99 * launch["cycles"])

    def test_nothing_of_an_estimated_product_is_validated(self) -> None:
        self.assertEqual(self.launch("a3")["unvalidated_share"], 1)
