// Memory that a kernel manages itself: pools of its own, spills, and tensors of a TensorTrait.
#include "checked_rig.h"
#include "support/misuse.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

// Leaves a block free after each buffer.
class SpacedPool {
 public:
  template <class Queue>
  void InitBuffer(Queue& queue, uint8_t count, uint32_t length) {
    TBufHandle handle = GetBufHandle(GetCurBufSize());
    queue.InitStartBufHandle(handle, count, length);
    for (uint32_t i = 0; i < count; ++i) {
      queue.InitBufHandle(this, i, handle, GetCurAddr(), length);
      SetCurAddr(GetCurAddr() + length + 32);
    }
    SetCurBufSize(GetCurBufSize() + count);
  }

  EXTERN_IMPL_BUFPOOL(SpacedPool, TPosition::VECCALC, 4)
};

TEST_CASE("a pool of the kernel's own places queues and buffers, and starts again after Reset") {
  FullyCheckedRig rig("a2");
  float* x = rig.upload(counting<float>(64));
  auto* y = rig.allocate<float>(64);
  std::vector<int64_t> offsets;
  rig.run([&] {
    TPipe pipe;
    TBuf<> below;
    pipe.InitBuffer(below, 512);
    SpacedPool pool;
    pipe.InitBufPool(pool, 1024);
    for (int half = 0; half < 2; ++half) {
      TQueBind<TPosition::VECIN, TPosition::VECOUT, 2> queue;
      TBuf<> spare;
      pool.InitBuffer(queue, 2, 64);
      pool.InitBuffer(spare, 1, 32);
      CHECK(pool.GetCurBufSize() == 3);
      for (int part = 2 * half; part < 2 * half + 2; ++part) {
        const auto tile = queue.AllocTensor<float>();
        offsets.push_back(tile.view().offset);
        DataCopy(tile, in_gm<float>(x)[16 * part], 16);
        queue.EnQue(tile);
        DataCopy(in_gm<float>(y)[16 * part], queue.DeQue<float>(), 16);
        queue.FreeTensor(tile);
      }
      offsets.push_back(spare.Get<float>().view().offset);
      pool.Reset();
    }
  });
  CHECK(offsets == std::vector<int64_t>{512, 608, 704, 512, 608, 704});
  CHECK(rig.download(y, 64) == counting<float>(64));
  CHECK(rig.errors().empty());
}

TEST_CASE("what is spilled to the SPM buffer comes back, from GM or from L1") {
  for (const std::string product : {"a2", "950pr", "310p"}) {
    INFO(product);
    FullyCheckedRig rig(product);
    float* x = rig.upload(counting<float>(32));
    auto* workspace = rig.allocate<float>(40);
    auto* y = rig.allocate<float>(16);
    rig.run([&] {
      TPipe pipe;
      product == "310p" ? pipe.InitSpmBuffer(160) : pipe.InitSpmBuffer(in_gm<float>(workspace), 160);
      const auto tile = in_ub<float>(0, 32);
      DataCopy(tile, in_gm<float>(x), 32);
      pipe.WriteSpmBuffer(tile, 32, 32);
      Duplicate(tile, 0, 32);
      pipe.ReadSpmBuffer(tile, {2, 1, 1, 0}, 64);
      DataCopy(in_gm<float>(y), tile, 16);
    });
    const std::vector<float> result = rig.download(y, 16);
    for (int i = 0; i < 16; ++i) CHECK(result[i] == (i < 8 ? 9 : 17) + i);
    CHECK(rig.errors().empty());
  }
  check_misuses({
      {FindingKind::InvalidArgument, "InitSpmBuffer first",
       [](uint8_t*) { TPipe().ReadSpmBuffer(in_ub<half>(0, 16), 16); }},
      {FindingKind::NotOnProduct, "in L1", [](uint8_t*) { TPipe().InitSpmBuffer(64); }},
      {FindingKind::OutOfBounds, "bytes 32 to 95 of an SPM buffer of 64",
       [](uint8_t* gm) {
         TPipe pipe;
         pipe.InitSpmBuffer(in_gm<half>(gm), 64);
         pipe.WriteSpmBuffer(in_ub<half>(0, 32), 32, 32);
       }},
  });
}

TEST_CASE("InitOutput fills GM after InitBuffer, and the scalar atomic mode reads back") {
  FullyCheckedRig rig("a2");
  auto* y = rig.allocate<int32_t>(21);
  rig.run([&] {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 64);
    InitOutput(in_gm<int32_t>(y), 21, 5);
  });
  CHECK(rig.download(y, 21) == std::vector<int32_t>(21, 5));
  CHECK(rig.errors().empty());
  uint16_t type = 0;
  uint16_t op = 1;
  rig.run([&] {
    SetStoreAtomicConfig<AtomicDtype::ATOMIC_S32, AscendC::AtomicOp::ATOMIC_SUM>();
    GetStoreAtomicConfig(type, op);
  });
  CHECK(type == 4);
  CHECK(op == 0);
  CHECK_THAT(rig.errors(), contains("SetStoreAtomicConfig"));
}

TEST_CASE("a tensor can be placed in two steps, and its cache line cleaned") {
  FullyCheckedRig rig("a2");
  rig.run([&] {
    LocalTensor<float> tile;
    TBuffAddr address;
    address.logicPos = static_cast<uint8_t>(TPosition::VECIN);
    tile.SetAddr(address);
    tile.InitBuffer(64, 8);
    tile.SetValue(1, 2.5F);
    DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_UB>(tile);
    CHECK(tile.GetLength() == 32);
    CHECK(in_ub<float>(0, 32).GetValue(17) == 2.5F);
  });
  CHECK(rig.errors().empty());
}

TEST_CASE("a layout maps coordinates to an index, at compile time if it can") {
  using Std::Int;
  CHECK(MakeLayout(MakeShape(3, 4, 5), MakeStride(20, 5, 1))(MakeCoord(2, 1, 4)) == 2 * 20 + 5 + 4);
  // Fractals of 16 by 8, two down and three across, column by column.
  constexpr auto kNz =
      MakeLayout(MakeShape(MakeShape(Int<16>{}, Int<2>{}), MakeShape(Int<8>{}, Int<3>{})),
                 MakeStride(MakeStride(Int<8>{}, Int<128>{}), MakeStride(Int<1>{}, Int<256>{})));
  for (size_t i = 0; i < 32 * 24; i += 7) {
    CHECK(Crd2Idx(MakeCoord(i / 24, i % 24), kNz) == i % 24 / 8 * 256 + i / 24 * 8 + i % 8);
  }
  STATIC_REQUIRE(decltype(kNz(MakeCoord(Int<17>{}, Int<9>{})))::value == 256 + 17 * 8 + 1);
  STATIC_REQUIRE(is_layout<std::decay_t<decltype(kNz)>>::value);
  STATIC_REQUIRE(!is_tensorTrait<std::decay_t<decltype(kNz)>>::value);
}

TEST_CASE("tensors of a TensorTrait work as tensors of its element type") {
  using Lite = TensorTrait<int16_t>;
  using Tile = decltype(MakeTensorTrait<int16_t, TPosition::VECIN>(
      MakeLayout(MakeShape(Std::Int<2>{}, Std::Int<16>{}), MakeStride())));
  FullyCheckedRig rig("a2");
  int16_t* x = rig.upload(counting<int16_t>(32));
  auto* y = rig.allocate<int16_t>(32);
  rig.run([&] {
    LocalMemAllocator<> allocator;
    CHECK(allocator.Alloc<Tile>().GetSize() == 32);
    const auto tile = LocalTensor<Tile>(allocator.GetCurAddr()).ReinterpretCast<Lite>();
    GlobalTensor<Lite> source;
    GlobalTensor<Lite> result;
    source.SetGlobalBuffer(x);
    result.SetGlobalBuffer(y);
    DataCopy(tile, source, 32);
    PipeBarrier<PIPE_ALL>();
    Adds(tile, tile, source.GetValue(2), 32);
    Add(tile[16], tile[16], tile[16], 16);
    PipeBarrier<PIPE_ALL>();
    DataCopy(result, tile, 32);
  });
  const std::vector<int16_t> result = rig.download(y, 32);
  for (int i = 0; i < 32; ++i) CHECK(result[i] == (i + 4) * (i / 16 + 1));
  CHECK(rig.errors().empty());
}

}  // namespace
}  // namespace aicsim::test
