// Copies with more loops than bursts, against plain loops on the host.
#include "checked_rig.h"
#include "support/misuse.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

using Shorts = std::vector<int16_t>;

// What `load(tensor, source)` leaves in `count` elements of UB that held -1. The source counts from 1.
template <class Load>
Shorts loaded(uint32_t count, Load load) {
  FullyCheckedRig rig("950pr");
  int16_t* x = rig.upload(counting<int16_t>(1024));
  auto* y = rig.allocate<int16_t>(count);
  rig.run([&] {
    const auto tile = in_ub<int16_t>(0, count);
    Duplicate(tile, -1, count);
    PipeBarrier<PIPE_ALL>();
    load(tile, in_gm<int16_t>(x));
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm<int16_t>(y), tile, count);
  });
  Shorts result = rig.download(y, count);
  CHECK(rig.errors().empty());
  return result;
}

template <const NdDmaConfig& config = kDefaultNdDmaConfig, uint8_t dim>
Shorts nd_loaded(uint32_t count, const NdDmaLoopInfo<dim>& loops) {
  return loaded(count, [&](const auto& tile, const auto& source) {
    NdDmaDci();
    DataCopy<int16_t, dim, config>(tile, source, {loops, 77});
  });
}

template <class At>
Shorts rows_of(int rows, int columns, At at) {
  Shorts values;
  for (int i = 0; i < rows * columns; ++i) values.push_back(at(i / columns, i % columns));
  return values;
}

TEST_CASE("an NdDma copy pads, transposes, broadcasts and permutes") {
  static constexpr NdDmaConfig kNearest{true};
  static constexpr NdDmaConfig kEverySide{false, 1, 0};
  const NdDmaLoopInfo<2> window{{1, 10}, {1, 8}, {5, 3}, {2, 1}, {1, 2}};
  CHECK(nd_loaded(48, window) == rows_of(6, 8, [](int row, int column) {
          return row < 1 || row > 3 || column < 2 || column > 6 ? 77 : 10 * (row - 1) + column - 1;
        }));
  CHECK(nd_loaded<kNearest>(48, window) == rows_of(6, 8, [](int row, int column) {
          return 10 * std::clamp(row - 1, 0, 2) + std::clamp(column - 2, 0, 4) + 1;
        }));
  CHECK(nd_loaded<kEverySide>(48, window) == rows_of(6, 8, [](int row, int column) {
          if (row > 3 || column > 5) return -1;
          return row == 0 || column == 0 ? 77 : 10 * (row - 1) + column;
        }));
  CHECK(nd_loaded(48, NdDmaLoopInfo<2>{{1, 16}, {3, 1}, {16, 3}}) ==
        rows_of(16, 3, [](int row, int column) { return 16 * column + row + 1; }));
  CHECK(nd_loaded(48, NdDmaLoopInfo<2>{{0, 2}, {1, 16}, {16, 3}}) ==
        rows_of(3, 16, [](int row, int) { return 2 * row + 1; }));
  // Five loops of two reverse the bits of an index.
  CHECK(nd_loaded(32, NdDmaLoopInfo<5>{{16, 8, 4, 2, 1}, {1, 2, 4, 8, 16}, {2, 2, 2, 2, 2}}) ==
        rows_of(1, 32, [](int, int index) {
          int reversed = 0;
          for (int bit = 0; bit < 5; ++bit) reversed = reversed << 1 | (index >> bit & 1);
          return reversed + 1;
        }));
}

TEST_CASE("the loop mode repeats the copies of its own direction, until it is reset") {
  const Shorts result = loaded(160, [](const auto& tile, const auto& source) {
    SetLoopModePara({2, 2, 100, 64, 400, 128}, DataCopyMVType::OUT_TO_UB);
    DataCopyPad(tile, source, DataCopyExtParams{2, 6, 2, 0, 0}, {true, 0, 0, 9});
    ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
    DataCopy(tile[128], source, 16);
  });
  CHECK(result == rows_of(10, 16, [](int row, int column) {
          if (row >= 8) return row == 8 ? column + 1 : -1;
          return column >= 3 ? 9 : row / 4 * 200 + row / 2 % 2 * 50 + row % 2 * 4 + column + 1;
        }));

  FullyCheckedRig rig("950pr");
  int16_t* x = rig.upload(counting<int16_t>(32));
  int16_t* y = rig.upload(Shorts(64));
  rig.run([&] {
    const auto tile = in_ub<int16_t>(0, 32);
    SetLoopModePara({2, 1, 32, 64, 0, 0}, DataCopyMVType::UB_TO_OUT);
    DataCopy(tile, in_gm<int16_t>(x), 32);
    PipeBarrier<PIPE_ALL>();
    DataCopy(in_gm<int16_t>(y), tile, 16);
  });
  CHECK(rig.download(y, 64) ==
        rows_of(2, 32, [](int row, int column) { return column < 16 ? 16 * row + column + 1 : 0; }));
  CHECK_THAT(rig.errors(), contains("this loop mode is still on"));
}

TEST_CASE("DataCopyPad reaches L1 from GM, and from UB as NZ") {
  FullyCheckedRig from_gm("950pr");
  int16_t* x = from_gm.upload(counting<int16_t>(64));
  from_gm.run(
      [&] {
        DataCopyPad(LocalTensor<int16_t>(TPosition::A1, 0, 32), in_gm<int16_t>(x),
                    DataCopyExtParams{2, 20, 4, 0, 0}, {true, 1, 5, 9});
      },
      1, KernelKind::Cube);
  const auto l1_of = [](KernelRig& rig, size_t count) {
    const auto* l1 = reinterpret_cast<const int16_t*>(
        rig.device().memory().core(CoreId{}).pointer_to({.space = Space::L1}));
    return Shorts(l1, l1 + count);
  };
  CHECK(l1_of(from_gm, 32) == rows_of(2, 16, [](int row, int column) {
          return column < 1 || column > 10 ? 9 : 12 * row + column;
        }));

  FullyCheckedRig from_ub("a2");
  x = from_ub.upload(counting<int16_t>(96));
  from_ub.run(
      [&] {
        const auto rows = in_ub<int16_t>(0, 96);
        DataCopy(rows, in_gm<int16_t>(x), 96);
        PipeBarrier<PIPE_ALL>();
        DataCopyPad(LocalTensor<int16_t>(TPosition::TSCM, 0, 64), rows, DataCopyExtParams{2, 40, 1, 8, 0},
                    Nd2NzParams{1, 2, 20, 0, 24, 2, 1, 0});
      },
      1, KernelKind::MixOneVector);
  CHECK(l1_of(from_ub, 64) == rows_of(4, 16, [](int block, int place) {
          const int column = block / 2 * 16 + place;
          return column < 20 ? block % 2 * 48 + column + 1 : 0;
        }));
}

TEST_CASE("misuses of the copies with loops are named") {
  static constexpr auto kCopy = [](uint8_t* gm, const NdDmaLoopInfo<2>& loops) {
    DataCopy(in_ub<half>(0, 256), in_gm<half>(gm), NdDmaParams<half, 2>{loops, 0});
  };
  check_misuses({
      {FindingKind::NotOnProduct, "NdDma",
       [](uint8_t* gm) {
         kCopy(gm, {{1, 1}, {1, 1}, {1, 1}});
       }},
      {FindingKind::InvalidArgument, "loopSize",
       [](uint8_t* gm) {
         kCopy(gm, {{1, 1}, {1, 1}, {1, 0}});
       },
       "950pr"},
      {FindingKind::OutOfBounds, "more than",
       [](uint8_t* gm) {
         kCopy(gm, {{0, 0}, {0, 0}, {999, 999999}});
       },
       "950pr"},
      {FindingKind::OutOfBounds, "COPY_IN_ND",
       [](uint8_t* gm) {
         kCopy(gm, {{1, 16}, {1, 16}, {16, 16}, {0, 1}});
       },
       "950pr"},
      {FindingKind::InvalidArgument, "loop1DstStride",
       [](uint8_t*) {
         SetLoopModePara({2, 1, 8, 8, 0, 0}, DataCopyMVType::OUT_TO_UB);
       },
       "950pr"},
  });
}

}  // namespace
}  // namespace aicsim::test
