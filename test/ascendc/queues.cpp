// Tensors, TPipe and queues.
#include <algorithm>

#include "support/kernel_parts.h"
#include "support/misuse.h"

namespace {

using namespace AscendC;
using namespace aicsim::test;
using aicsim::FindingKind, aicsim::KernelKind;
using enum TPosition;
using Strings = std::vector<std::string>;

uint32_t offset_of(const LocalTensor<int32_t>& tensor) { return static_cast<uint32_t>(tensor.GetPhyAddr()); }

// A TPipe with one small queue.
template <int32_t depth = 1>
struct OneQueue {
  explicit OneQueue(uint8_t buffers = 1) { pipe.InitBuffer(queue, buffers, 64); }
  LocalTensor<int32_t> alloc() { return queue.template AllocTensor<int32_t>(); }

  TPipe pipe;
  TQue<VECIN, depth> queue;
};

// Copies tiles from GM to GM through an input and an output queue, and returns the cycles it took.
int64_t stream_tiles(const std::string& product, uint8_t buffers) {
  constexpr uint32_t kTile = 2048;
  constexpr uint32_t kTiles = 24;
  KernelRig rig(product);
  const InstrLog log(rig);
  const auto input = counting<int32_t>(kTile * kTiles);
  int32_t* x = rig.upload(input);
  auto* y = rig.allocate<int32_t>(input.size());
  rig.run([&] {
    TPipe pipe;
    TQue<VECIN, 1> in;
    TQue<VECOUT, 1> out;
    pipe.InitBuffer(in, buffers, kTile * sizeof(int32_t));
    pipe.InitBuffer(out, buffers, kTile * sizeof(int32_t));
    for (uint32_t at = 0; at < input.size(); at += kTile) {
      const auto loaded = in.AllocTensor<int32_t>();
      DataCopy(loaded, in_gm<int32_t>(x)[at], kTile);
      in.EnQue(loaded);
      const auto source = in.DeQue<int32_t>();
      const auto result = out.AllocTensor<int32_t>();
      DataCopy(result, source, kTile);
      out.EnQue(result);
      in.FreeTensor(source);
      const auto stored = out.DeQue<int32_t>();
      DataCopy(in_gm<int32_t>(y)[at], stored, kTile);
      out.FreeTensor(stored);
    }
  });
  CHECK(rig.download(y, input.size()) == input);
  CHECK(rig.findings().empty());
  Strings sets = log.flags<aicsim::SetFlag>();
  Strings waits = log.flags<aicsim::WaitFlag>();
  std::ranges::sort(sets);
  std::ranges::sort(waits);
  CHECK(sets.size() == 4 * kTiles);
  CHECK(sets == waits);
  return log.cycles;
}

template <class Queue>
void cycle_once() {
  TPipe pipe;
  Queue queue;
  pipe.InitBuffer(queue, 1, 512);
  queue.EnQue(queue.template AllocTensor<half>());
  queue.FreeTensor(queue.template DeQue<half>());
}

}  // namespace

TEST_CASE("queues order a stream of tiles, leave no flag up, and overlap when double-buffered") {
  for (const char* product : {"a2", "a3", "950pr", "310p"}) {
    INFO(product);
    CHECK(stream_tiles(product, 2) < stream_tiles(product, 1));
  }
}

TEST_CASE("each queue orders the two pipes of its data path") {
  struct Row {
    void (*kernel)();
    KernelKind kind;
    std::string producer;
    std::string consumer;
    std::string product = "a2";
  };
  const std::vector<Row> rows{
      {cycle_once<TQue<VECIN, 1>>, KernelKind::Vector, "MTE2", "V"},
      {cycle_once<TQue<VECOUT, 1>>, KernelKind::Vector, "V", "MTE3"},
      {cycle_once<TQueBind<VECIN, VECOUT, 1>>, KernelKind::Vector, "MTE2", "MTE3"},
      {cycle_once<TQueBind<VECIN, VECCALC, 1>>, KernelKind::Vector, "MTE2", "V"},
      {cycle_once<TQueBind<VECCALC, VECOUT, 1>>, KernelKind::Vector, "V", "MTE3"},
      {cycle_once<TQue<A1, 1>>, KernelKind::Cube, "MTE2", "MTE1"},
      {cycle_once<TQue<C1, 1>>, KernelKind::Cube, "MTE2", "MTE1"},
      {cycle_once<TQue<B2, 1>>, KernelKind::Cube, "MTE1", "M"},
      {cycle_once<TQue<C2, 1>>, KernelKind::Cube, "MTE1", "M"},
      {cycle_once<TQue<CO1, 1>>, KernelKind::Cube, "M", "FIX"},
      {cycle_once<TQue<CO1, 1>>, KernelKind::Cube, "M", "V", "310p"},
      {cycle_once<TQue<CO2, 1>>, KernelKind::Cube, "V", "MTE3", "310p"},
      {cycle_once<TQueBind<VECOUT, A1, 1>>, KernelKind::Cube, "MTE3", "MTE1", "310p"},
      // The vector cores of a mix kernel run the same lines, and have nothing to order.
      {cycle_once<TQue<A2, 1>>, KernelKind::Mix, "MTE1", "M"},
  };
  for (const Row& row : rows) {
    KernelRig rig(row.product);
    const InstrLog log(rig);
    rig.run(row.kernel, 1, row.kind);
    const Strings expected{row.producer + "_" + row.consumer + " id 0",
                           row.consumer + "_" + row.producer + " id 0"};
    CHECK(std::ranges::is_permutation(log.flags<aicsim::SetFlag>(), expected));
    CHECK(std::ranges::is_permutation(log.flags<aicsim::WaitFlag>(), expected));
  }
}

TEST_CASE("a queue is first in, first out, and refuses more than its depth") {
  KernelRig rig;
  std::vector<int64_t> seen;
  rig.run([&] {
    OneQueue<2> one(3);
    for (const int32_t tag : {10, 20, 30}) {
      auto tensor = one.alloc();
      tensor.SetUserTag(tag);
      seen.push_back(one.queue.EnQue(tensor));
    }
    seen.insert(seen.end(),
                {one.queue.GetTensorCountInQue(), one.queue.VacantInQue(), one.queue.HasIdleBuffer()});
    while (one.queue.HasTensorInQue()) seen.push_back(one.queue.DeQue<int32_t>().GetUserTag());
  });
  CHECK(seen == std::vector<int64_t>{true, true, false, 2, false, false, 10, 20});
  REQUIRE(rig.findings().size() == 1);
  CHECK_THAT(rig.findings()[0].message, contains("depth 2 is full"));
}

TEST_CASE("buffers are laid out in whole blocks, in the order asked for") {
  KernelRig rig;
  std::vector<uint32_t> offsets;
  uint32_t stack_bytes = 0;
  rig.run([&] {
    TPipe pipe;
    TBuf<> first;
    TBuf<> in_pool;
    TBuf<> in_twin;
    TQue<VECIN, 1> queue;
    TBufPool<VECCALC> pool;
    TBufPool<VECCALC> twin;
    pipe.InitBuffer(first, 33);
    pipe.InitBuffer(queue, 2, 100);
    pipe.InitBufPool(pool, 256);
    pipe.InitBufPool(twin, 256, pool);
    pool.InitBuffer(in_pool, 64);
    twin.InitBuffer(in_twin, 64);
    LocalTensor<int32_t> stack;
    PopStackBuffer<int32_t, LCM>(stack);
    stack_bytes = stack.GetLength();
    offsets = {offset_of(first.GetWithOffset<int32_t>(8, 32)),
               offset_of(queue.AllocTensor<int32_t>()),
               offset_of(queue.AllocTensor<int32_t>()),
               offset_of(in_pool.Get<int32_t>()),
               offset_of(in_twin.Get<int32_t>()),
               offset_of(stack)};
    pipe.Reset();
    pipe.InitBuffer(first, 32);
    pipe.InitBuffer(queue, Std::make_tuple(1024, 32));
    offsets.insert(offsets.end(), {offset_of(first.Get<int32_t>()), offset_of(queue.AllocTensor<int32_t>())});
    LocalMemAllocator<Hardware::UB> allocator;
    allocator.Alloc<int32_t, 9>();
    offsets.push_back(offset_of(allocator.Alloc<int32_t>(8)));
  });
  CHECK(offsets == std::vector<uint32_t>{32, 64, 192, 320, 320, 576, 0, 1024, 64});
  CHECK(stack_bytes == 184 * 1024 - 576);
}

TEST_CASE("a TPipe's memory is not reused while the one before still works on it") {
  KernelRig rig;
  const auto input = counting<int32_t>(8192);
  int32_t* x = rig.upload(input);
  auto* y = rig.allocate<int32_t>(input.size());
  rig.run([&] {
    for (const uint32_t at : {0, 4096}) {
      TPipe pipe;
      TBuf<> buffer;
      pipe.InitBuffer(buffer, 4096 * sizeof(int32_t));
      DataCopy(buffer.Get<int32_t>(), in_gm<int32_t>(x)[at], 4096);
      SetFlag<HardEvent::MTE2_MTE3>(0);
      WaitFlag<HardEvent::MTE2_MTE3>(0);
      for (uint32_t i = 0; i < 4096; i += 256)
        DataCopy(in_gm<int32_t>(y)[at + i], buffer.Get<int32_t>()[i], 256);
    }
  });
  CHECK(rig.download(y, input.size()) == input);
}

TEST_CASE("event ids are handed out lowest first, per pair of pipes") {
  KernelRig rig;
  std::vector<int> ids;
  rig.run([&] {
    TPipe pipe;
    ids = {pipe.AllocEventID<HardEvent::V_S>(), pipe.FetchEventID(HardEvent::V_S),
           GetTPipePtr()->AllocEventID<HardEvent::V_S>(), pipe.AllocEventID<HardEvent::S_V>()};
    pipe.ReleaseEventID<HardEvent::V_S>(0);
    ids.push_back(pipe.FetchEventID<HardEvent::V_S>());
  });
  CHECK(ids == std::vector{0, 1, 1, 0, 0});
}

TEST_CASE("scalar accessors are ordered against transfers without flags") {
  KernelRig rig;
  int32_t* x = rig.upload(counting<int32_t>(16));
  auto* y = rig.allocate<int32_t>(17);
  rig.run([&] {
    const auto local = in_ub<int32_t>(64, 16);
    DataCopy(local, in_gm<int32_t>(x), 16);
    local.SetValue(0, local[8].GetValue(7) + in_gm<int32_t>(x).GetValue(1));
    local(1) += 100;
    local.ReinterpretCast<int4b_t>().SetValue(17, -1);  // bits 4 to 7 of the third int32_t
    DataCopy(in_gm<int32_t>(y), local, 8);
    int32_t& fourth = local(3);
    rig.device().raw_access(&fourth, sizeof fourth,
                            aicsim::AccessKind::Write);  // as a compiled kernel's hook would
    fourth = -1;                                         // after the copy has read it
    in_gm<int32_t>(y)[8].SetValue(8, local.ReinterpretCast<half>()[4].GetSize());
  });
  CHECK(rig.download(y, 4) == std::vector<int32_t>{16 + 2, 102, 0xF3, 4});
  CHECK(rig.download(y + 16, 1)[0] == 32 - 4);
}

TEST_CASE("a static tensor has the size that it was given") {
  uint32_t size = 0;
  KernelRig().run([&] { size = LocalTensor<half>(TPosition::VECCALC, 0, 11).GetSize(); });
  CHECK(size == 11);
}

TEST_CASE("misused tensors and queues are findings") {
  using enum FindingKind;
  check_misuses({
      {SyncMisuse, "empty VECIN queue", [](uint8_t*) { OneQueue().queue.DeQue<half>(); }},
      {SyncMisuse, "no free buffer",
       [](uint8_t*) {
         OneQueue one;
         one.alloc();
         one.alloc();
       }},
      {SyncMisuse, "already free",
       [](uint8_t*) {
         OneQueue one;
         const auto tensor = one.alloc();
         one.queue.FreeTensor(tensor);
         one.queue.FreeTensor(tensor);
       }},
      {SyncMisuse, "no queue handed out", [](uint8_t*) { OneQueue().queue.FreeTensor(in_ub<half>(0, 16)); }},
      {SyncMisuse, "EnQue needs a MTE2_V event, but all 8",
       [](uint8_t*) {
         OneQueue<9> one(9);
         for (int i = 0; i < 9; ++i) one.queue.EnQue(one.alloc());
       }},
      {SyncMisuse, "second TPipe", [](uint8_t*) { const TPipe pipes[2]; }},
      {InvalidArgument, "has no buffers", [](uint8_t*) { TQue<VECIN, 1>().AllocTensor<half>(); }},
      {InvalidArgument, "lost its buffers",
       [](uint8_t*) {
         OneQueue one;
         one.pipe.Reset();
         one.alloc();
       }},
      {Capacity, "limit of 64 buffers",
       [](uint8_t*) {
         OneQueue one(64);
         one.pipe.InitBuffer(one.queue, 1, 32);
       }},
      {Capacity, "TBufPool of 64 bytes is asked for 96",
       [](uint8_t*) {
         TPipe pipe;
         TBufPool<VECCALC> pool;
         TBuf<> buffer;
         pipe.InitBufPool(pool, 64);
         pool.InitBuffer(buffer, 96);
       }},
      {OutOfBounds, "64 to 67 of a buffer of 64", [](uint8_t*) { OneQueue(2).alloc().GetValue(16); }},
      {OutOfBounds, "null", [](uint8_t*) { GlobalTensor<half>().GetValue(0); }},
      {InvalidArgument, "never given memory", [](uint8_t*) { TBuf<>().Get<half>().SetValue(0, 1); }},
  });
}

TEST_CASE("a tensor that is too long or misaligned is only a warning until it is used") {
  KernelRig rig;
  rig.run([] {
    TBuf<> buffer;
    TPipe().InitBuffer(buffer, 64);
    buffer.Get<half>(33);
    in_ub<half>(16, 16);
  });
  REQUIRE(rig.findings().size() == 2);
  CHECK(status_of(rig.findings()) == aicsim::Status::Ok);
  CHECK_THAT(rig.findings()[0].message, contains("TBuf of 64 bytes is asked for 66"));
  CHECK_THAT(rig.findings()[1].message, contains("UB+0x10"));
}
