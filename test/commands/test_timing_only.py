"""--timing-only with calls that pass their result through the scalar unit."""

import json

from workspace import Workspace

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void k(GM_ADDR address, int read_at) {
  GlobalTensor<float> x;
  x.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(address));
  LocalTensor<float> tile(TPosition::VECCALC, 0, 4096);
  DataCopy(tile, x, 1024);
  Duplicate(tile[3072], 1.f, 64);
  PipeBarrier<PIPE_ALL>();
  ReduceSum(tile[1024], tile, tile[2048], 1024);
  PipeBarrier<PIPE_ALL>();
  ReduceMax(tile[1032], tile, tile[2048], 1024);
  PipeBarrier<PIPE_ALL>();
  ReduceSum(tile[1040], tile[3072], tile[2048], 64);
  PipeBarrier<PIPE_ALL>();
  if (tile.GetValue(read_at) != 64) Duplicate(tile, 0.f, 1024);
}
"""


class TimingOnly(Workspace):
    def test_a_reduction_of_skipped_data_is_timed_unless_scalar_code_reads_it(self) -> None:
        self.write("k.asc", KERNEL)
        arguments = [{"dtype": "float", "shape": [1 << 18], "init": 1}, {"value": "$AT"}]
        self.write("k.json", json.dumps({"source": "k.asc", "kernel": "k", "blocks": 1, "args": arguments}))
        full, skipping = (
            json.loads(self.aicsim("run", "k.json", "-DAT=1040", *options, "--report", "-").stdout)
            for options in [(), ("--timing-only",)]
        )
        self.assertEqual(skipping["launches"], full["launches"])
        for result in [1024, 1032]:
            errors = self.aicsim("run", "k.json", f"-DAT={result}", "--timing-only", status=3).stderr
            self.assertIn("k.asc:16: error: scalar code reads a value in UB", errors)
