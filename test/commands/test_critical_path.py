"""The critical path of compiled kernels crosses their polls, and a trace agrees with the report on it."""

import json

from workspace import Workspace

# Block 1 works and then raises a flag, for which block 0 waits in the way that `how` chooses.
KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void wait_for(GM_ADDR flags, int how) {
  GlobalTensor<int32_t> flag;
  flag.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(flags));
  LocalTensor<int32_t> copy(TPosition::VECCALC, 0, 64), data(TPosition::VECCALC, 1024, 16384);
  if (GetBlockIdx() == 1) {
    for (int i = 0; i < 100; ++i) Duplicate(data, 1, 16384);
    PipeBarrier<PIPE_ALL>();
    if (how != 3) DataCopy(flag, data, 8);
  } else if (how == 0) {
    do {
      DataCopy(copy, flag, 8);
      PipeBarrier<PIPE_ALL>();
    } while (copy.GetValue(0) == 0);
  } else if (how == 1) {
    do {
      DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(flag);
    } while (flag.GetValue(0) == 0);
  } else if (how == 2) {
    while (ReadGmByPassDCache(reinterpret_cast<__gm__ int32_t*>(flags)) == 0) {}
  }
  if (how == 3) SyncAll(flag, copy, 2);
  if (GetBlockIdx() == 0) for (int i = 0; i < 10; ++i) Duplicate(data, 2, 16384);
}
"""
PRODUCER_LINE = 8


class Polls(Workspace):
    def test_the_path_holds_all_the_work_of_the_core_that_was_waited_for(self) -> None:
        self.write("k.asc", KERNEL)
        for how, name in enumerate(["DataCopy", "GetValue", "ReadGmByPassDCache", "SyncAll"]):
            flags = {"dtype": "int32", "shape": [64], "init": 0}
            arguments = [flags, {"value": how}]
            self.write(
                "k.json",
                json.dumps({"source": "k.asc", "kernel": "wait_for", "blocks": 2, "args": arguments}),
            )
            with self.subTest(name):
                self.aicsim("run", "k.json", "--report", "report.json", "--trace", "trace.json")
                (launch,) = json.loads(self.read("report.json"))["launches"]
                on_path = sum(
                    step["cycles"] for step in launch["critical_path"] if step["line"] == PRODUCER_LINE
                )
                self.assertGreater(on_path, 0.95 * launch["cores"][1]["pipes"]["VECTOR"]["busy"])
                self.assertEqual(sum(step["cycles"] for step in launch["critical_path"]), launch["cycles"])
                listings = [
                    self.aicsim("stalls", file, "--critical").stdout for file in ("report.json", "trace.json")
                ]
                self.assertEqual(listings[0], listings[1])
