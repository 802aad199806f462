// Which of scalar code's accesses through raw pointers auto-sync orders after a vector instruction.
#include "ascendc/c_api/bench.h"
#include "ascendc/memory/static_arrays.h"

namespace aicsim::test {
namespace {

enum class Pointee : uint8_t { Tensor, StaticArray, BareAddress };

struct PointerUse {
  std::string_view product = "950pr";
  Pointee pointee = Pointee::Tensor;
  AccessKind kind = AccessKind::Read;
  bool auto_sync = true;
};

struct PointerOutcome {
  float seen = 0;
  std::string errors;
};

float* floats_in(Pointee pointee) {
  static constexpr api::StaticArray kArray{"static array 'x'", "__ubuf__", 256, 4};
  if (pointee == Pointee::StaticArray) return static_cast<float*>(__aicsim_array_address(&kArray));
  return at_offset<float>(pointee == Pointee::Tensor ? in_ub<float>(0, 64).GetPhyAddr()
                                                     : asc_get_phy_buf_addr(0));
}

// Fills 64 floats with 5 on the vector pipe, and then reaches the first through a pointer, with no flag.
PointerOutcome fill_and_reach(const PointerUse& use) {
  FullyCheckedRig rig(use.product);
  float seen = 0;
  const auto body = [&](CoreKind /*kind*/) {
    float* x = floats_in(use.pointee);
    if (rig.product().features.vector_registers) {
      __VEC_SCOPE__ {
        vector_float fives;
        asc_duplicate_scalar(fives, 5);
        asc_storealign(x, fives, asc_create_mask_b32(PAT_ALL));
      }
    } else {
      asc_duplicate(x, 5, 64);
    }
    rig.device().raw_access(x, sizeof(float), use.kind);  // as a compiled kernel's hook would
    seen = *x;
    asc_sync();
  };
  rig.device().launch(
      {.name = "test", .kind = KernelKind::Vector, .blocks = 1, .auto_sync = use.auto_sync, .body = body});
  return {seen, rig.errors()};
}

TEST_CASE("on the 950, auto-sync orders a load through a pointer into a tensor") {
  const PointerOutcome outcome = fill_and_reach({});
  CHECK(outcome.seen == 5);
  CHECK(outcome.errors.empty());
}

TEST_CASE("every other access through a pointer needs a flag") {
  CHECK_THAT(fill_and_reach({.product = "a2"}).errors, contains("race"));
  CHECK_THAT(fill_and_reach({.pointee = Pointee::StaticArray}).errors, contains("race"));
  CHECK_THAT(fill_and_reach({.pointee = Pointee::BareAddress}).errors, contains("race"));
  CHECK_THAT(fill_and_reach({.kind = AccessKind::Write}).errors, contains("race"));
  CHECK_THAT(fill_and_reach({.auto_sync = false}).errors, contains("race"));
}

}  // namespace
}  // namespace aicsim::test
