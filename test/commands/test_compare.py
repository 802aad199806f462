"""The figures that `aicsim compare` shows, on real runs."""

import json
import re
from typing import Any

from workspace import Workspace

HEADER = '#include "kernel_operator.h"\nusing namespace AscendC;\n'

# WAY 0 and 2 launch two short kernels, and WAY 1 launches one that takes longer than both.
LAUNCHES = """__aicore__ void fill(int passes) {
  LocalTensor<float> tile(TPosition::VECCALC, 0, 4096);
  for (int i = 0; i < passes; ++i) { Duplicate(tile, 1.f, 4096); PipeBarrier<PIPE_V>(); }
}
__global__ __vector__ void first() { fill(1); }
__global__ __vector__ void second() { fill(1); }
__global__ __vector__ void fused() { fill(80); }
template <int Step> __global__ __vector__ void step() { fill(1); }
int main() {
  if (WAY == 0) { first<<<1, nullptr, nullptr>>>(); second<<<1, nullptr, nullptr>>>(); }
  if (WAY == 1) fused<<<1, nullptr, nullptr>>>();
  if (WAY == 2) { step<1><<<1, nullptr, nullptr>>>(); step<2><<<1, nullptr, nullptr>>>(); }
}
"""

# Block 0 loads 10 rows of 36 bytes, in the way given, and any other block only starts up.
ROWS = """__global__ __vector__ void k(GM_ADDR address, int way) {
  TPipe pipe;
  if (GetBlockIdx() > 0) return;
  GlobalTensor<half> x;
  x.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(address));
  LocalTensor<half> tile(TPosition::VECCALC, 0, 320);
  const DataCopyExtParams rows{10, 36, 0, 0, 0};
  for (int row = 0; row < 10; ++row) {
    if (way == 0) DataCopy(tile[32 * row], x[18 * row], 32);
    if (way == 1) DataCopy(tile[32 * row], x[16 * row], 32);
  }
  if (way >= 2) DataCopyPad(tile, x, rows, {false, 0, 0, 0});
  PipeBarrier<PIPE_ALL>();
  if (way == 3) DataCopyPad(x, tile, rows);
  LocalTensor<half> other(TPosition::VECCALC, 1024, 16384);
  for (int i = 0; i < 20; ++i) { Duplicate(other, half(1), 16384); PipeBarrier<PIPE_V>(); }
}
"""


class Compare(Workspace):
    def compare(self, *words: str) -> tuple[str, list[Any]]:
        result = self.aicsim("compare", *words, "--strict", "--report", "-")
        return result.stderr, [point["report"]["launches"] for point in json.loads(result.stdout)]

    def write_rows(self) -> None:
        self.write("k.asc", HEADER + ROWS)
        arguments = [{"dtype": "half", "shape": [256], "init": 1}, {"value": "$WAY"}]
        launch = {"source": "k.asc", "kernel": "k", "blocks": "$BLOCKS", "args": arguments}
        self.write("k.json", json.dumps(launch | {"defines": {"WAY": 0, "BLOCKS": 1}}))

    def test_each_kernel_pays_the_cold_cost_and_it_does_not_decide_the_rank(self) -> None:
        self.write("k.asc", HEADER + LAUNCHES)
        text, (two, fused, instantiations) = self.compare("k.asc", "--vary", "WAY=0,1,2")
        for launch in two + instantiations:
            self.assertEqual(launch["cold_us"], fused[0]["cold_us"])
        self.assertLess(fused[0]["task_us"], sum(launch["task_us"] for launch in two))
        self.assertRegex(text, r"\n +3 +k.asc +WAY=1 ")

    def test_bursts_and_padding_are_counted_however_a_row_is_padded(self) -> None:
        self.write_rows()
        _, runs = self.compare("k.json", "--vary", "WAY=0,1,2,3")
        keys = ["load_bursts", "store_bursts", "moved_bytes", "padding_bytes"]
        expected = [
            [10, 0, 640, 9 * 28],  # No later row shows the last one's padding for what it is.
            [10, 0, 640, 0],  # These rows overlap by a whole block.
            [10, 0, 640, 10 * 28],
            [10, 10, 1280, 20 * 28],
        ]
        self.assertEqual([[launch["copies"][key] for key in keys] for [launch] in runs], expected)

    def test_idle_cores_do_not_change_the_busiest_pipe(self) -> None:
        self.write_rows()
        text, _ = self.compare("k.json", "--vary", "BLOCKS=1,48")
        (pipe, share), (other_pipe, other_share) = re.findall(r" ([A-Z][A-Z0-9]+) (\d+)%\n", text)
        self.assertEqual((pipe, other_pipe), ("VECTOR", "VECTOR"))
        self.assertAlmostEqual(int(share), int(other_share), delta=2)

    def test_a_repeated_option_takes_its_last_value_and_a_report_has_standard_output_alone(self) -> None:
        self.write("p.cpp", '#include <cstdio>\nint main() { std::puts("chatter"); }')
        result = self.aicsim("run", "p.cpp", "-p", "a2", "--report", "unused", "-p", "a3", "--report", "-")
        self.assertEqual(json.loads(result.stdout)["product"]["name"], "a3")
        self.assertIn("chatter", result.stderr)
        self.assertEqual([file.name for file in self.folder.iterdir()], ["p.cpp"])
