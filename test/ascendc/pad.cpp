#include "tile_bench.h"
#include "tiling/tiling_api.h"

namespace aicsim::test {
namespace {

using namespace AscendC;
using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;

enum class Scratch : uint8_t { Least, Most, FreeUb };
constexpr std::array kScratches{Scratch::Least, Scratch::Most, Scratch::FreeUb};

const PlatformAscendC& platform() { return *platform_ascendc::PlatformAscendCManager::GetInstance(); }

TensorShape shape(int64_t rows, int64_t columns) { return TensorShape({rows, columns}); }

struct Sizes {
  uint32_t most = 0;
  uint32_t least = 0;

  [[nodiscard]] uint32_t of(Scratch scratch) const { return scratch == Scratch::Least ? least : most; }
  [[nodiscard]] LocalTensor<uint8_t> buffer(TileBench& b, Scratch scratch) const {
    return b.blank<uint8_t>(std::max(of(scratch), 1U));
  }
};

template <class T>
TileCase padding(int rows, int columns, int data, PadParams params, Scratch scratch) {
  const int64_t pitch = round_up(columns, 32 / sizeof(T));
  return {"Pad", kEveryProduct,
          [=](TileBench& b) {
            Sizes sizes;
            GetPadMaxMinTmpSize(shape(rows, columns), sizeof(T), sizes.most, sizes.least);
            PadTiling tiling;
            PadTilingFunc(shape(rows, columns), shape(rows, data), sizes.of(scratch), sizeof(T), tiling);
            const auto dst = b.blank<T>(rows * pitch);
            const auto src = b.tensor<T>(ramp(rows * columns));
            scratch == Scratch::FreeUb ? Pad(dst, src, params, tiling)
                                       : Pad(dst, src, params, sizes.buffer(b, scratch), tiling);
            return b.read(dst);
          },
          values_of(rows * pitch, [&](int64_t index) {
            const int64_t column = index % pitch - params.leftPad;
            return column < 0 || column >= data ? params.padValue : index / pitch * columns + column;
          })};
}

TEST_CASE("Pad aligns rows and sets the columns beside their data") {
  for (const Scratch scratch : kScratches) {
    check_cases({padding<half>(16, 16, 7, {0, 9, -5}, scratch),
                 padding<half>(16, 15, 15, {0, 1, 321}, scratch),
                 padding<float>(5, 67, 67, {2, 3, -1}, scratch),
                 padding<int16_t>(3, 320, 100, {0, 220, -7}, scratch)});
  }
}

template <class T>
TileCase unpadding(int rows, int columns, uint16_t dropped, Scratch scratch) {
  const int kept = columns - dropped;
  return {"UnPad", kEveryProduct,
          [=](TileBench& b) {
            Sizes sizes;
            GetUnPadMaxMinTmpSize(platform(), shape(rows, columns), sizeof(T), sizes.most, sizes.least);
            UnPadTiling tiling;
            UnPadTilingFunc(shape(rows, columns), sizes.of(scratch), sizeof(T), tiling);
            const auto dst = b.blank<T>(rows * kept);
            const auto src = b.tensor<T>(ramp(rows * columns));
            const UnPadParams params{0, dropped};
            scratch == Scratch::FreeUb ? UnPad(dst, src, params, tiling)
                                       : UnPad(dst, src, params, sizes.buffer(b, scratch), tiling);
            return b.read(dst);
          },
          values_of(rows * kept, [&](int64_t index) { return index / kept * columns + index % kept; })};
}

TEST_CASE("UnPad packs rows of any width") {
  for (const int row_blocks : {1, 2, 3, 4, 6, 8, 9, 16}) {
    INFO(row_blocks);
    check_cases({unpadding<uint16_t>(19, 16 * row_blocks, 2, Scratch::Least),
                 unpadding<float>(19, 8 * row_blocks, 7, Scratch::FreeUb),
                 unpadding<float>(1, 8 * row_blocks, 1, Scratch::Least)});
  }
}

TEST_CASE("Pad and UnPad take a handful of instructions for a tall tile") {
  for (const char* product : kEveryProduct) {
    for (const TileCase& tall : {padding<float>(200, 24, 20, {0, 4, 0}, Scratch::Most),
                                 unpadding<float>(200, 24, 4, Scratch::Most)}) {
      TileBench b(product);
      b.run([&] { tall.kernel(b); });
      CHECK(b.vector_instructions <= 10);
    }
  }
}

template <class T, int kAxis>
TileCase broadcasting(uint32_t rows, uint32_t columns, Scratch scratch,
                      std::vector<const char*> products = kEveryProduct) {
  return {"Broadcast", std::move(products),
          [=](TileBench& b) {
            const uint32_t from[2] = {kAxis == 0 ? 1 : rows, kAxis == 1 ? 1 : columns};
            const uint32_t to[2] = {rows, columns};
            Sizes sizes;
            GetBroadCastMaxMinTmpSize(platform(), shape(from[0], from[1]), shape(rows, columns), sizeof(T),
                                      false, sizes.most, sizes.least);
            const auto dst = b.blank<T>(rows * columns);
            const auto src =
                b.tensor<T>(values_of(from[0] * from[1], [](int64_t index) { return index % 200 - 100; }));
            scratch == Scratch::FreeUb ? Broadcast<T, 2, kAxis>(dst, src, to, from)
                                       : Broadcast<T, 2, kAxis>(dst, src, to, from, sizes.buffer(b, scratch));
            return b.read(dst);
          },
          values_of(rows * columns, [&](int64_t index) {
            return (kAxis == 0 ? index % columns : index / columns) % 200 - 100;
          })};
}

TEST_CASE("Broadcast repeats a row or a column") {
  for (const Scratch scratch : kScratches) {
    check_cases({broadcasting<float, 0>(5, 136, scratch), broadcasting<int8_t, 0>(2, 800, scratch),
                 broadcasting<float, 1>(24, 72, scratch), broadcasting<half, 1>(48, 35, scratch),
                 broadcasting<int8_t, 1>(96, 7, scratch),
                 broadcasting<float, 1>(13, 3, scratch, {"a2", "950pr"}),
                 broadcasting<int64_t, 1>(11, 5, scratch, {"950pr"})});
  }
  check_cases({{"one dimension", kEveryProduct,
                [](TileBench& b) {
                  const uint32_t from[1] = {1};
                  const uint32_t to[1] = {301};
                  const auto dst = b.blank<half>(301);
                  Broadcast<half, 1, 0>(dst, b.tensor<half>({-3}), to, from);
                  return b.read(dst);
                },
                Values(301, -3)}});
}

std::vector<int16_t> filled(TileBench& b, size_t size, uint64_t count) {
  int16_t* memory = b.rig.upload(std::vector<int16_t>(size, 1));
  b.run([&] {
    GlobalTensor<int16_t> global;
    global.SetGlobalBuffer(memory + 1);
    Fill<int16_t>(global, count, 5);
    InitGlobalMemory<int16_t>(global, count, -2);
  });
  return b.rig.download(memory, size);
}

TEST_CASE("Fill sets exactly its elements") {
  for (const char* product : kEveryProduct) {
    for (const uint64_t count : {0, 5, 16, 28, 40001}) {
      INFO(count << " on " << product);
      TileBench b(product);
      const bool rounds_up = count == 5 && !b.rig.product().apis.has("DataCopyPad");
      std::vector<int16_t> expected(count + 20, 1);
      std::fill_n(expected.begin() + 1, rounds_up ? 16 : count, -2);
      CHECK((filled(b, expected.size(), count) == expected));
      CHECK(b.rig.findings().empty() == !rounds_up);
    }
  }
}

TEST_CASE("misused composites are faults") {
  using enum FindingKind;
  const auto tile = [](TileBench& b) { return b.blank<half>(256); };
  check_faults({
      {"a2",
       [&](TileBench& b) {
         Pad(tile(b), tile(b), {0, 1, 0}, PadTiling{});
       },
       InvalidArgument, "fill it with PadTilingFunc"},
      {"a2",
       [](TileBench& b) {
         padding<half>(16, 15, 15, {1, 1, 0}, Scratch::Most).kernel(b);
       },
       InvalidArgument, "1 + 15 + 1 columns"},
      {"a2",
       [](TileBench& b) {
         padding<half>(16, 16, 8, {1, 1, 0}, Scratch::Most).kernel(b);
       },
       InvalidArgument, "on the left"},
      {"a2",
       [&](TileBench& b) {
         Pad(tile(b), tile(b), {0, 1, 0}, b.blank<uint8_t>(32), {16, 15, 15, 64});
       },
       InvalidArgument, "needs at least 64"},
      {"a2", [](TileBench& b) { unpadding<uint16_t>(4, 15, 1, Scratch::Most).kernel(b); }, InvalidArgument,
       "these have 30 bytes"},
      {"310p", [](TileBench& b) { broadcasting<float, 1>(13, 3, Scratch::Most).kernel(b); }, InvalidArgument,
       "it has 52 bytes"},
  });
}

BEGIN_TILING_DATA_DEF(HostTiling)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, sides);
TILING_DATA_FIELD_DEF_STRUCT(optiling::PadTiling, pad);
TILING_DATA_FIELD_DEF(int64_t, total);
END_TILING_DATA_DEF;

TEST_CASE("a saved tiling reads back as the plain struct with its fields") {
  const KernelRig host_program;
  struct {
    uint8_t flag;
    uint16_t sides[3];
    PadTiling pad;
    int64_t total;
  } plain{};
  HostTiling host;
  const uint16_t sides[] = {4, 5, 6, 7};
  host.set_flag(1);
  host.set_sides(sides);
  host.set_total(-8);
  PadTilingFunc(shape(3, 16), shape(3, 7), 0, 2, host.pad);
  REQUIRE(host.GetDataSize() == sizeof(plain));
  host.SaveToBuffer(&plain, sizeof(plain));
  CHECK(std::vector<int64_t>{plain.flag, plain.sides[2], plain.pad.srcOriWidth, plain.total} ==
        std::vector<int64_t>{1, 6, 7, -8});
  CHECK_THAT(fault_of([&] { host.SaveToBuffer(&plain, 4); }).message,
             contains(fmt::format("HostTiling needs {} bytes", sizeof(plain))));
  CHECK_THAT(fault_of([&] { PadTilingFunc(TensorShape({3}), shape(3, 7), 0, 2, host.pad); }).message,
             contains("two dimensions"));
}

TEST_CASE("the platform describes the simulated product") {
  const KernelRig rig("Ascend910B4");
  PlatformAscendC chip(nullptr);
  chip.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
  uint64_t ub = 0;
  chip.GetCoreMemSize(CoreMemType::UB, ub);
  CHECK(std::vector<uint64_t>{chip.GetCoreNumAic(), chip.GetCoreNum(), chip.CalcTschNumBlocks(39, 20, 40),
                              chip.GetVecRegLen(),
                              ub} == std::vector<uint64_t>{20, 40, 20, 0, 176 * 1024 - 256});
  CHECK(chip.GetSocVersion() == platform_ascendc::SocVersion::ASCEND910B);
  CHECK(fault_of([&] { chip.GetCoreMemBw(CoreMemType::L1, ub); }).kind == FindingKind::InvalidArgument);
}

TEST_CASE("a tiling on the 950 is offered the UB that its kernel may use") {
  const KernelRig rig("950pr");
  uint64_t ub = 0;
  PlatformAscendC(nullptr).GetCoreMemSize(CoreMemType::UB, ub);
  CHECK(ub == 248 * 1024);
}

}  // namespace
}  // namespace aicsim::test
