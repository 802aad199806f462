// Constraints that the manual states for basic vector, scalar, queue and synchronisation calls.
#include "rule_table.h"
#include "support/misuse.h"

namespace aicsim::test {
namespace {

using namespace AscendC;

TEST_CASE("vector calls warn of arguments and of sequences that the manual rules out") {
  check_rules({
      {"950pr", "Abs is given no elements",
       [](bool bad) { Abs(ub_from<float>(0), ub_from<float>(0), bad ? 0 : 1); }},
      {"950pr", "ignores isSetMask = false",
       [](bool bad) {
         const auto x = ub_from<float>(0);
         SetMaskCount();
         SetVectorMask<float, MaskMode::COUNTER>(8);
         Adds<float, false>(x, x, 1.0F, bad ? 1 : 8);
         SetMaskNorm();
         ResetMask();
         CHECK(x.GetValue(1) == (bad ? 0.0F : 1.0F));
       }},
      {"a2", "index of a 16-bit type",
       [](bool bad) {
         const auto x = in_ub<half>(16384, 65537);
         Duplicate(x, half(0), 65537);
         x.SetValue(bad ? 65536 : 65535, half(1));
         ReduceMax(ub_from<half>(0), x, ub_from<half>(32), 65537, true);
       }},
      {"a2", "only after the count form of ReduceSum",
       [](bool bad) {
         const auto x = ub_from<float>(0);
         bad ? ReduceSum(x[512], x, x[1024], 64, 2, 8) : ReduceSum(x[512], x, x[1024], 128);
         GetReduceRepeatSumSpr<float>();
       }},
      {"a2", "srcRepStride 8",
       [](bool bad) {
         const auto x = ub_from<float>(0);
         WholeReduceMax(x[512], x, 64, 2, 1, 1, bad ? 9 : 8);
         float value = 0;
         float index = 0;
         GetReduceRepeatMaxMinSpr(value, index);
       }},
      {"a2", "reads half, but the last reduction was of float",
       [](bool bad) {
         const auto x = ub_from<float>(0);
         ReduceSum(x[512], x, x[1024], 128);
         bad ? void(GetAccVal<half>()) : void(GetAccVal<float>());
       }},
      {"a2", "only after a merge with ifExhaustedSuspension",
       [](bool bad) {
         const auto x = ub_from<float>(0);
         uint16_t lengths[4] = {8, 8, 0, 0};
         MrgSort(x[512], MrgSortSrcList<float>(x, x[64], x, x), MrgSort4Info(lengths, !bad, 3, 1));
         GetMrgSortResult(lengths[0], lengths[1], lengths[2], lengths[3]);
       }},
      {"a2", "signMode",
       [](bool bad) {
         SetDeqScale(1.0F, 0, !bad);
         CastDequant<int8_t, int16_t, false, false>(ub_from<int8_t>(1024), ub_from<int16_t>(0), 16);
       }},
      {"a2", "only its low 9 bits", [](bool bad) { SetDeqScale(1.0F, bad ? -257 : -256, true); }},
  });
}

TEST_CASE("queues, pools and allocators warn of what the manual rules out") {
  const auto hold = [](int count) {
    return [count](bool bad) {
      TPipe pipe;
      TQue<TPosition::VECIN, 1> first;
      TQue<TPosition::VECIN, 1> second;
      pipe.InitBuffer(first, count, 32);
      pipe.InitBuffer(second, 1, 32);
      for (int i = 1; i < count; ++i) first.AllocTensor<float>();
      const auto last = first.AllocTensor<float>();
      if (!bad) first.FreeTensor(last);
      second.AllocTensor<float>();
    };
  };
  const auto in_pool = [](void (*use)(bool, TBufPool<TPosition::VECCALC, 2>&, TQue<TPosition::VECIN, 1>&)) {
    return [use](bool bad) {
      TPipe pipe;
      TBufPool<TPosition::VECCALC, 2> pool;
      TQue<TPosition::VECIN, 1> queue;
      pipe.InitBufPool(pool, 1024);
      pool.InitBuffer(queue, 1, 32);
      use(bad, pool, queue);
    };
  };
  check_rules({
      {"a2", "9 tensors held at VECIN", hold(8)},
      {"910a", "5 tensors held at VECIN", hold(4)},
      {"a2", "queue of depth 0",
       [](bool bad) {
         TPipe pipe;
         TQue<TPosition::VECIN, 0> queue;
         pipe.InitBuffer(queue, 2, 32);
         LocalTensor<float> tensor;
         queue.AllocTensor(tensor);
         if (bad) queue.AllocTensor<float>();
       }},
      {"a2", "HasIdleBuffer on a queue of depth 0",
       [](bool bad) {
         TPipe pipe;
         TQue<TPosition::VECIN, 0> flat;
         TQue<TPosition::VECIN, 1> deep;
         pipe.InitBuffer(flat, 1, 32);
         pipe.InitBuffer(deep, 1, 32);
         CHECK((bad ? flat.HasIdleBuffer() : deep.HasIdleBuffer()));
       }},
      {"a2", "has not been freed", in_pool([](bool bad, auto& pool, auto& queue) {
         const auto tensor = queue.template AllocTensor<float>();
         if (!bad) queue.FreeTensor(tensor);
         pool.Reset();
       })},
      {"a2", "became invalid", in_pool([](bool bad, auto& pool, auto& queue) {
         pool.Reset();
         if (!bad) pool.InitBuffer(queue, 2, 32);
         queue.template AllocTensor<float>();
       })},
      {"a2", "its bufIDSize is 2", in_pool([](bool bad, auto& pool, auto& /*queue*/) {
         TQue<TPosition::VECOUT, 1> more;
         pool.InitBuffer(more, bad ? 2 : 1, 32);
       })},
      {"a2", "a second LocalMemAllocator of UB",
       [](bool bad) {
         LocalMemAllocator<Hardware::UB> first;
         LocalMemAllocator<Hardware::UB> second;
         first.Alloc<float>(8);
         (bad ? second : first).Alloc<float>(8);
       }},
      {"310p", "asked for a tensor at A1",
       [](bool bad) {
         LocalMemAllocator<Hardware::UB> allocator;
         bad ? allocator.Alloc<TPosition::A1, float>(8) : allocator.Alloc<TPosition::VECIN, float>(8);
       }},
  });
}

TEST_CASE("scalar and task calls warn of what the manual rules out") {
  check_rules({
      {"a2", "CeilDivision is given a negative number", [](bool bad) { CeilDivision(bad ? -5 : 5, 2); }},
      {"a2", "preFetchLen of ICachePreLoad is 8", [](bool bad) { ICachePreLoad(bad ? 8 : 7); }},
      {"310b", "WaitPreTaskEnd is called twice",
       [](bool bad) {
         WaitPreTaskEnd();
         bad ? WaitPreTaskEnd() : SetNextTaskStart();
       }},
      {"a2", "SetNextTaskStart names a pipe",
       [](bool bad) { bad ? SetNextTaskStart<PIPE_M>() : SetNextTaskStart<PIPE_V>(); }},
  });
}

TEST_CASE("the calls that order blocks need their whole workspace, and come in pairs") {
  const auto findings_of = [](uint32_t ub_bytes, bool notifies) {
    FullyCheckedRig rig("a2");
    auto gm = in_gm<int32_t>(rig.allocate<int32_t>(16));
    rig.run(
        [&] {
          auto ub = in_ub<int32_t>(0, ub_bytes / 4);
          Duplicate(ub, 0, 8);
          PipeBarrier<PIPE_ALL>();
          InitDetermineComputeWorkspace(gm, ub);
          WaitPreBlock(gm, ub);
          if (notifies || GetBlockIdx() == 0) NotifyNextBlock(gm, ub);
        },
        2);
    return rig.errors();
  };
  CHECK(findings_of(96, true).empty());
  CHECK_THAT(findings_of(64, true), contains("has 64 bytes, but the manual asks for 96"));
  CHECK_THAT(findings_of(96, false), contains("WaitPreBlock 1 times and NotifyNextBlock 0"));
}

TEST_CASE("older products have the event ids and the calls that their pages give them") {
  check_misuses({{FindingKind::InvalidArgument, "range of 0 to 3",
                  [](uint8_t*) { AscendC::SetFlag<HardEvent::V_MTE3>(4); }, "910a"},
                 {FindingKind::InvalidArgument, "repeatTime of Compare is 256", [](uint8_t*) {
                    const api::LocalView src = ub_from<float>(4096).view();
                    api::compare(ub_from<uint8_t>(0).view(), src, src, CMPMODE::LT,
                                 api::LaneRequest::masked(64, 256));
                  }}});
  for (const char* product : {"310p", "910a"}) {
    KernelRig(product, {"api.LocalTensor.static=*"}).run([] {
      Duplicate(ub_from<float>(0), 2.5F, 64);
      Cast(ub_from<int32_t>(256), ub_from<float>(0), RoundMode::CAST_RINT, 64);
      Cast(ub_from<int32_t>(512), ub_from<float>(0), RoundMode::CAST_CEIL, 64);
      CHECK(ub_from<int32_t>(256).GetValue(0) == 2);
      CHECK(ub_from<int32_t>(512).GetValue(0) == 3);
    });
  }
  KernelRig("310b").run([] {
    uint16_t type = 0;
    uint16_t op = 0;
    SetStoreAtomicConfig<AtomicDtype::ATOMIC_F16, AscendC::AtomicOp::ATOMIC_SUM>();
    GetStoreAtomicConfig(type, op);
    CHECK(type == static_cast<uint16_t>(AtomicDtype::ATOMIC_F16));
  });
}

}  // namespace
}  // namespace aicsim::test
