// The checks of vector functions. Each kernel breaks one rule when `faulty`, and its twin must be silent.
#include "analysis/checks/twin_kernels.h"
#include "ascendc/reg/register_bench.h"

namespace aicsim::test {
namespace {

using AscendC::HardEvent;

template <HardEvent kEvent>
void hand_over() {
  AscendC::SetFlag<kEvent>(0);
  AscendC::WaitFlag<kEvent>(0);
}

// A buffer of floats whose first `defined` elements are zeros.
float* buffer(uint32_t address, uint32_t size, int32_t defined) {
  const auto tensor = in_ub<float>(address, size);
  if (defined > 0) AscendC::Duplicate(tensor, 0.F, defined);
  return pointer_of(tensor);
}

// Reads the element at the start of `address` with scalar code, which warns if it is undefined.
void use_element(uint32_t address, uint32_t index) {
  hand_over<HardEvent::V_S>();
  in_ub<float>(address, 64).GetValue(index);
}

RegTensor<uint32_t> counting_from(int32_t start) {
  RegTensor<int32_t> index;
  Arange(index, start);
  return reinterpret_cast<RegTensor<uint32_t>&>(index);
}

void copy_register(float* to, float* from) {
  RegTensor<float> value;
  LoadAlign(value, from);
  StoreAlign(to, value, CreateMask<float>());
}

void check_on_950(Severity severity, FindingKind kind, std::vector<TwinKernel> table) {
  for (TwinKernel& twins : table) twins.product = "950pr";
  check_twin_kernels(severity, kind, table);
}

#define TWINS(says, ...)                                             \
  TwinKernel {                                                       \
    says, []([[maybe_unused]] void* gm, bool faulty) { __VA_ARGS__ } \
  }

TEST_CASE(
    "a register store or gather may not leave its buffer, and a load is warned of if such lanes are used") {
  check_on_950(Severity::Error, FindingKind::OutOfBounds, {
    TWINS(
        "writes bytes 0 to 255", float* x = buffer(0, 64, 64); float* y = buffer(256, 40, 0);
        __VEC_SCOPE__ { StoreAlign(y, loaded(x), first<float>(faulty ? 64 : 40)); }),
        TWINS(
            "writes bytes 0 to 767", float* x = buffer(0, 64, 64); float* y = buffer(256, 128, 0);
            buffer(768, 64, 0); __VEC_SCOPE__ {
              for (int64_t i = 0; i < (faulty ? 3 : 2); ++i) store_all(y + 64 * i, loaded(x));
            }),
        TWINS(
            "writes bytes 256 to 511", float* x = buffer(0, 64, 64); float* y = buffer(256, 64, 0);
            __VEC_SCOPE__ { store_all(y + (faulty ? 64 : 0), loaded(x)); }),
        TWINS(
            "Reg::Gather reads bytes 256 to 259", float* y = buffer(0, 64, 0); float* x = buffer(256, 64, 64);
            buffer(512, 64, 64); __VEC_SCOPE__ {
              RegTensor<float> value;
              Gather(value, x, counting_from(4), CreateMask<float>());
              StoreAlign(y, value, first<float>(faulty ? 61 : 60));
            }),
        TWINS(
            "Reg::StoreAlign writes bytes 0 to 255", float* x = buffer(0, 64, 64);
            float* y = buffer(256, 40, 0); __VEC_SCOPE__ {
              MaskReg zeros;
              Compares(zeros, loaded(x), 0, first<float>(faulty ? 64 : 40));
              StoreAlign(y, loaded(x), zeros);
            })
  });
  check_on_950(Severity::Warning, FindingKind::OutOfBounds, {
    TWINS(
        "reads bytes 0 to 163", float* x = buffer(0, 40, 40); buffer(160, 64, 64);
        float* y = buffer(512, 64, 0); __VEC_SCOPE__ {
          RegTensor<float> sum;
          ReduceSum(sum, loaded(x), first<float>(faulty ? 41 : 40));
          store_all(y, sum);
        }),
        // This load lies half in each buffer, and the gather makes the function's accesses depend on data.
        TWINS(
            "reads bytes 128 to 259", float* x = buffer(0, 64, 64); buffer(256, 64, 64);
            float* y = buffer(512, 128, 0); __VEC_SCOPE__ {
              StoreAlign(y, loaded(x + 32), first<float>(faulty ? 33 : 32));
              RegTensor<float> value;
              Gather(value, x, counting_from(0), CreateMask<float>());
              store_all(y + 64, value);
            })
  });
}

TEST_CASE("a vector function races with another pipe only on the bytes that it uses") {
  check_on_950(Severity::Error, FindingKind::Race, {
    TWINS(
        "VF reads", const auto x = in_ub<float>(0, 64); float* y = buffer(256, 64, 0);
        AscendC::Duplicate(x, 1.F, 64); hand_over<HardEvent::V_MTE2>();
        AscendC::DataCopy(x[32], in_gm<float>(gm), 32);
        __VEC_SCOPE__ { StoreAlign(y, loaded(pointer_of(x)), first<float>(faulty ? 33 : 32)); }),
        TWINS(
            "VF reads", const auto x = in_ub<float>(0, 128); float* y = buffer(512, 64, 0);
            AscendC::Duplicate(x, 1.F, 128); hand_over<HardEvent::V_MTE2>();
            AscendC::DataCopy(x[64], in_gm<float>(gm), 64); __VEC_SCOPE__ {
              RegTensor<float> value;
              Gather(value, pointer_of(x), counting_from(faulty ? 1 : 0), CreateMask<float>());
              store_all(y, value);
            }),
        TWINS(
            "after VF writing", float* x = buffer(0, 64, 64); float* y = buffer(256, 64, 0); __VEC_SCOPE__ {
              RegTensor<float> kept;
              UnalignRegForStore tail;
              ClearSpr<SpecialPurposeReg::AR>();
              Squeeze<float, GatherMaskMode::STORE_REG>(kept, loaded(x), CreateMask<float>());
              StoreUnAlign(y, kept, tail);
              StoreUnAlignPost(y, tail);
            } if (!faulty) GetSpr<SpecialPurposeReg::AR>();
            hand_over<HardEvent::S_MTE3>(); AscendC::DataCopy(in_gm<float>(gm), in_ub<float>(256, 64), 64);),
        TWINS(
            "after VF writing", float* x = buffer(0, 64, 64); hand_over<HardEvent::V_MTE3>(); __VEC_SCOPE__ {
              RegTensor<float> ones;
              Duplicate(ones, 1);
              store_all(x, ones);
            } if (!faulty) hand_over<HardEvent::V_MTE3>();
            AscendC::DataCopy(in_gm<float>(gm), in_ub<float>(0, 64), 64);)
  });
}

TEST_CASE("undefined lanes are followed through registers") {
  constexpr CastTrait kEven{RegLayout::ZERO};
  static constexpr CastTrait kNarrow = kEven;
  check_on_950(Severity::Warning, FindingKind::Uninitialized, {
    TWINS(
        "that nothing had written", float* x = buffer(0, 64, 40); float* y = buffer(256, 64, 0);
        __VEC_SCOPE__ {
          RegTensor<float> value;
          Exp(value, loaded(x), first<float>(faulty ? 41 : 40));
          store_all(y, value);
        } use_element(256, 40);),
        TWINS(
            "that nothing had written", float* x = buffer(0, 64, 40); float* y = buffer(256, 64, 0);
            __VEC_SCOPE__ {
              RegTensor<float> value;
              ReduceMax(value, loaded(x), first<float>(faulty ? 41 : 40));
              Duplicate(value, value, CreateMask<float>());
              store_all(y, value);
            } use_element(256, 5);),
        TWINS(
            "that nothing had written", float* x = buffer(0, 64, 40); float* y = buffer(256, 64, 0);
            __VEC_SCOPE__ {
              RegTensor<half> value;
              Cast<half, float, kNarrow>(value, loaded(x), CreateMask<float>());
              StoreAlign<half, StoreDist::DIST_PACK_B32>(reinterpret_cast<half*>(y), value,
                                                         CreateMask<float>());
            } use_element(256, faulty ? 20 : 19);),
        // The data decides that a Select takes nothing undefined.
        TWINS(
            "that nothing had written", float* x = buffer(0, 64, 64); float* junk = buffer(256, 64, 0);
            float* y = buffer(512, 64, 0); __VEC_SCOPE__ {
              RegTensor<float> value;
              MaskReg is_equal;
              Compares(is_equal, loaded(x), faulty ? 1 : 0, CreateMask<float>());
              Select(value, loaded(x), loaded(junk), is_equal);
              store_all(y, value);
            } use_element(512, 0);),
        // A comparison of junk gives a mask that is junk, until And cuts it to size.
        TWINS(
            "that nothing had written", float* x = buffer(0, 64, 40); float* y = buffer(256, 64, 0);
            __VEC_SCOPE__ {
              RegTensor<float> value;
              MaskReg is_zero;
              Compares(is_zero, loaded(x), 0, CreateMask<float>());
              And(is_zero, is_zero, first<float>(faulty ? 41 : 40), CreateMask<float>());
              Duplicate(value, 1, is_zero);
              store_all(y, value);
            } use_element(256, 40);),
        TWINS(
            "a register that nothing had written", float* x = buffer(0, 64, 64);
            float* y = buffer(256, 64, 0); RegTensor<float> sum;
            __VEC_SCOPE__ { Duplicate(sum, 0); } __VEC_SCOPE__ {
              if (!faulty) Duplicate(sum, 0);
              Add(sum, sum, loaded(x), CreateMask<float>());
              store_all(y, sum);
            } use_element(256, 0);),
        TWINS(
            "scalar code reads undefined data", buffer(0, 64, 40);
            __VEC_SCOPE__ { in_ub<float>(0, 64).GetValue(faulty ? 40 : 39); })
  });
  check_on_950(Severity::Error, FindingKind::Uninitialized, {
    TWINS(
        "Reg::Gather takes index 0 from undefined data", float* x = buffer(0, 64, 64);
        float* index = buffer(256, 64, faulty ? 0 : 64); float* y = buffer(512, 64, 0); __VEC_SCOPE__ {
          RegTensor<float> value;
          RegTensor<uint32_t> small;
          ShiftRights(small, loaded(reinterpret_cast<uint32_t*>(index)), 28, CreateMask<float>());
          Gather(value, x, small, CreateMask<float>());
          store_all(y, value);
        })
  });
}

// Stores a register to x, and then copies x to y through `reloaded`.
void store_and_reload(const std::function<void()>& between, bool is_same_register = false,
                      int64_t distance = 0) {
  float* x = buffer(0, 128, 128);
  float* y = buffer(512, 64, 0);
  __VEC_SCOPE__ {
    RegTensor<float> stored;
    RegTensor<float> other;
    RegTensor<float>& reloaded = is_same_register ? stored : other;
    Duplicate(stored, 1);
    StoreAlign(x, stored, first<float>(40));
    between();
    LoadAlign(reloaded, x + distance);
    store_all(y, reloaded);
  }
}

TEST_CASE("accesses to the same bytes need a LocalMemBar, unless a register or a dependence orders them") {
  using enum MemType;
  check_on_950(Severity::Error, FindingKind::Race, {
    TWINS(
        "Reg::LoadAlign reads 32 bytes at UB+0x0, and no LocalMemBar orders that after Reg::StoreAlign "
        "writing them",
        store_and_reload([&] {
          if (!faulty) LocalMemBar<VEC_STORE, VEC_LOAD>();
        });),
        TWINS("no LocalMemBar", store_and_reload([&] {
                if (!faulty) LocalMemBar<VEC_ALL, VEC_ALL>();
              });),
        TWINS("no LocalMemBar", store_and_reload([&] {
                if (!faulty) mem_bar(VST_VLD);
              });),
        TWINS("no LocalMemBar", store_and_reload([] {}, !faulty);),
        TWINS("no LocalMemBar", store_and_reload([] {}, false, faulty ? 32 : 40);),
        // The two calls' registers have the same place on the host's stack.
        TWINS(
            "no LocalMemBar", float* x = buffer(0, 64, 64); float* y = buffer(256, 64, 0);
            float* z = buffer(512, 64, 0); __VEC_SCOPE__ {
              copy_register(y, x);
              if (!faulty) LocalMemBar<VEC_STORE, VEC_LOAD>();
              copy_register(z, y);
            }),
        TWINS(
            "Reg::Gather reads 4 bytes", float* x = buffer(0, 128, 128); float* y = buffer(512, 64, 0);
            __VEC_SCOPE__ {
              RegTensor<float> stored;
              RegTensor<float> value;
              Duplicate(stored, 1);
              store_all(x, stored);
              Gather(value, x, counting_from(faulty ? 63 : 64), CreateMask<float>());
              store_all(y, value);
            })
  });
  check_on_950(Severity::Warning, FindingKind::Race, {
    TWINS("no LocalMemBar", store_and_reload([&] {
            faulty ? LocalMemBar<VEC_LOAD, VEC_STORE>() : LocalMemBar<VEC_STORE, VEC_LOAD>();
          });),
        TWINS(
            "after scalar code reading", float* x = buffer(0, 64, 64); __VEC_SCOPE__ {
              RegTensor<float> value = loaded(x);
              const float scalar = in_ub<float>(0, 64).GetValue(7);
              faulty ? Neg(value, value, CreateMask<float>())
                     : Adds(value, value, scalar, CreateMask<float>());
              StoreAlign(x, value, CreateMask<float>());
            }),
        // A store of what was computed from a load cannot overtake that load.
        TWINS(
            "Reg::StoreAlign writes 32 bytes at UB+0x0, and no LocalMemBar orders that after Reg::LoadAlign "
            "reading",
            float* x = buffer(0, 64, 64);
            float* y = buffer(256, 64, 64); __VEC_SCOPE__ {
              RegTensor<float> read;
              RegTensor<float> result;
              LoadAlign(read, x);
              StoreAlign(y, read, CreateMask<float>());
              faulty ? Duplicate(result, 1) : Adds(result, read, 1, CreateMask<float>());
              StoreAlign(x, result, CreateMask<float>());
            })
  });
}

// Stores floats 0 to 11, of which 8 to 11 are a partial block, and loads `count` floats from `from` on.
// `calls` gives the order of StoreUnAlignPost (S), the barrier (B), LoadUnAlignPre (P) and LoadUnAlign (L).
void reload_unaligned(std::string_view calls, int from, uint32_t count) {
  float* x = buffer(0, 128, 128);
  float* y = buffer(512, 64, 0);
  __VEC_SCOPE__ {
    RegTensor<float> stored;
    RegTensor<float> reloaded;
    UnalignRegForStore tail;
    UnalignRegForLoad head;
    float* end = x;
    Duplicate(stored, 1);
    StoreUnAlign(end, stored, tail, 10);
    StoreUnAlign(end, stored, tail, 2);
    for (const char call : calls) {
      if (call == 'S') StoreUnAlignPost(end, tail, 0);
      if (call == 'B') LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
      if (call == 'P') LoadUnAlignPre(head, x + from);
      if (call == 'L') LoadUnAlign(reloaded, head, x + from);
    }
    StoreAlign(y, reloaded, first<float>(count));
  }
}

TEST_CASE("a partial block needs its LocalMemBar after StoreUnAlignPost and before LoadUnAlignPre") {
  check_on_950(Severity::Error, FindingKind::Race, {
    TWINS("reads 8 bytes at UB+0x20", reload_unaligned(faulty ? "BSPL" : "SBPL", 0, 10);),
        TWINS("reads 8 bytes at UB+0x20", reload_unaligned(faulty ? "BPLS" : "SBPL", 0, 10);),
        TWINS("reads 4 bytes at UB+0x20", reload_unaligned("BSPL", 0, faulty ? 9 : 8);),
        TWINS("reads 28 bytes at UB+0x4", reload_unaligned(faulty ? "SPBL" : "SBPL", 1, 7);),
        TWINS("reads 28 bytes at UB+0x4", reload_unaligned("SPBL", faulty ? 1 : 0, 7);)
  });
}

TEST_CASE("the calls of an unaligned load or store must follow each other") {
  check_on_950(Severity::Error, FindingKind::InvalidArgument, {
    TWINS(
        "which nothing has filled", float* x = buffer(0, 128, 128); __VEC_SCOPE__ {
          RegTensor<float> value;
          UnalignRegForLoad head;
          if (!faulty) LoadUnAlignPre(head, x + 1);
          LoadUnAlign(value, head, x + 1);
        }),
        TWINS(
            "the function ends without writing them", float* x = buffer(0, 64, 64);
            float* y = buffer(256, 64, 0); __VEC_SCOPE__ {
              UnalignRegForStore tail;
              StoreUnAlign(y, loaded(x), tail, faulty ? 9 : 8);
            }),
        TWINS(
            "starts elsewhere", float* x = buffer(0, 64, 64); float* y = buffer(256, 64, 0); __VEC_SCOPE__ {
              UnalignRegForStore tail;
              StoreUnAlign(y, loaded(x), tail, 9);
              y += faulty ? 1 : 0;
              StoreUnAlign(y, loaded(x), tail, 9);
              StoreUnAlignPost(y, tail, 0);
            })
  });
  check_on_950(Severity::Warning, FindingKind::InvalidArgument, {
    TWINS(
        "holds another block", float* x = buffer(0, 128, 128); __VEC_SCOPE__ {
          RegTensor<float> value;
          UnalignRegForLoad head;
          LoadUnAlignPre(head, x + 1);
          LoadUnAlign(value, head, x + (faulty ? 9 : 2));
        }),
        TWINS(
            "is given another address", float* x = buffer(0, 64, 64); float* y = buffer(256, 64, 0);
            __VEC_SCOPE__ {
              UnalignRegForStore tail;
              float* end = y;
              StoreUnAlign(end, loaded(x), tail, 9);
              StoreUnAlignPost(faulty ? y : end, tail, 0);
            })
  });
}

TEST_CASE("a register call that no chip could run ends the run, and says why") {
  const auto check = [](FindingKind kind, const char* says, const std::function<void(float*)>& body,
                        const char* product = "950pr") {
    KernelRig rig(product);
    const Finding finding = fault_of([&] {
      rig.run([&] {
        float* x = buffer(0, 128, 128);
        __VEC_SCOPE__ { body(x); }
      });
    });
    CHECK(name_of(finding.kind) == name_of(kind));
    CHECK_THAT(finding.message, contains(says));
  };
  using enum FindingKind;
  RegTensor<float> value;
  check(
      NotOnProduct, "asc_vf_call is not available", [](float*) {}, "a2");
  check(Misaligned, "a multiple of 32 bytes, but is given UB+0x4", [](float* x) { loaded(x + 1); });
  check(Misaligned, "a multiple of 32 bytes", [](float* x) { store_all(x + 4, loaded(x)); });
  check(Misaligned, "an index of Reg::GatherB", [&](float* x) {
    GatherB(value, x, counting_from(0), CreateMask<float>()), store_all(x + 64, value);
  });
  check(OutOfBounds, "not in UB", [&](float*) { loaded(reinterpret_cast<float*>(&value)); });
  check(OutOfBounds, "which holds 262144 bytes", [](float* x) { store_all(x + 65536, loaded(x)); });
  check(OutOfBounds, "Reg::Scatter writes",
        [](float* x) { Scatter(x, loaded(x), counting_from(1 << 20), CreateMask<float>()); });
  check(Unsupported, "the intrinsic vadd on registers",
        [&](float*) { vadd(value, value, value, CreateMask<float>(), MODE_ZEROING); });
  check(NotOnProduct, "Reg::Exp does not take int32_t", [](float*) {
    RegTensor<int32_t> whole;
    Exp(whole, whole, CreateMask<float>());
  });
  check(NotOnProduct, "pair of MemTypes",
        [](float*) { LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>(); });
  check(InvalidArgument, "two registers",
        [&](float* x) { LoadAlign<float, LoadDist::DIST_DINTLV_B32>(value, x); });
  check(Unsupported, "complex numbers", [](float*) {
    RegTensor<complex64> z;
    Mul(z, z, z, CreateMask<complex64>());
  });
  check(Uninitialized, "AR register", [&](float* x) {
    UnalignRegForStore tail;
    Squeeze<float, GatherMaskMode::STORE_REG>(value, loaded(x), CreateMask<float>());
    StoreUnAlign(x, value, tail);
  });
  KernelRig rig("950pr");
  CHECK(fault_of([&] { rig.run([] { CreateMask<float>(); }); }).kind == NotDeviceCode);
}

}  // namespace
}  // namespace aicsim::test
