// Mistakes that real programs get away with on a chip. Each has a twin with the ordering that it lacks.
#include "checked_rig.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

struct Unordered {
  const char* name;
  KernelKind kind;
  int64_t blocks;
  void (*first)(uint8_t* gm);
  void (*order)();
  void (*second)(uint8_t* gm);
};

LocalTensor<half> fractals_at(TPosition position, uint32_t first = 0) { return {position, 512 * first, 512}; }

void load_pair(uint32_t to, uint16_t from) {
  LoadData(fractals_at(TPosition::A2, to), LocalTensor<half>(TPosition::A1, 0, 1024),
           LoadData2DParamsV2(from, 0, 2, 1, 4, 2, false, 0));
}

TEST_CASE("work that only happens to come in order is a race") {
  const std::vector<Unordered> cases{
      {"a clear, and an NdDma copy over it", KernelKind::Vector, 1,
       [](uint8_t*) { Duplicate(in_ub<half>(0, 64), 1, 64); }, PipeBarrier<PIPE_ALL>,
       [](uint8_t* gm) {
         NdDmaDci();
         DataCopy(in_ub<half>(0, 64), in_gm<half>(gm), NdDmaParams<half, 1>{{{1}, {1}, {64}}, 0});
       }},
      {"a Fill of L1, which is on MTE2, and a load behind a barrier of MTE1", KernelKind::Cube, 1,
       [](uint8_t*) {
         Fill(fractals_at(TPosition::A1), {1, 32, 0, half(1)});
         PipeBarrier<PIPE_MTE1>();
       },
       PipeBarrier<PIPE_ALL>, [](uint8_t*) { load_pair(0, 0); }},
      {"a load over the end of the one before", KernelKind::Cube, 1,
       [](uint8_t* gm) {
         DataCopy(LocalTensor<half>(TPosition::A1, 0, 1024), in_gm<half>(gm), 1024);
         PipeBarrier<PIPE_ALL>();
         load_pair(0, 0);
       },
       PipeBarrier<PIPE_MTE1>, [](uint8_t*) { load_pair(1, 2); }},
      {"scalar atomics, and a copy of their result", KernelKind::Vector, 2,
       [](uint8_t* gm) { AtomicAdd(reinterpret_cast<uint32_t*>(gm), 1U); }, [] { SyncAll(); },
       [](uint8_t* gm) { DataCopy(in_ub<uint8_t>(0, 32), in_gm<uint8_t>(gm), 32); }},
  };
  for (const Unordered& each : cases) {
    for (const bool is_ordered : {false, true}) {
      CAPTURE(each.name, is_ordered);
      FullyCheckedRig rig("950pr");
      auto* gm = reinterpret_cast<uint8_t*>(rig.upload(counting<uint16_t>(1024)));
      rig.run(
          [&] {
            each.first(gm);
            if (is_ordered) each.order();
            each.second(gm);
          },
          each.blocks, each.kind);
      CHECK(rig.errors().substr(0, 4) == (is_ordered ? "" : "race"));
    }
  }
}

}  // namespace
}  // namespace aicsim::test
