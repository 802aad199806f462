#include "ascendc/matmul/tscm.h"

#include <utility>

#include "ascendc/core/checks.h"
#include "ascendc/matmul/object.h"

namespace aicsim::api::mm {
namespace {

struct Tscm {
  Bytes taken;
};

}  // namespace

LocalView take_tscm(Bytes size, bool is_block_wide) {
  const Bytes l1 = core().product.memory.size[Space::L1];
  const int copies = is_block_wide ? 1 : vector_cores_in_block();
  Bytes& taken = core().state<Tscm>().taken;
  taken += size * copies;
  if (taken > l1) {
    fail(FindingKind::Capacity,
         "the TSCM buffers of a block's vector cores need {} bytes of L1, which has {}", taken.count,
         l1.count);
  }
  const Bytes offset = l1 - taken + size * (core().role.sub_block % copies);
  return typed_as<uint8_t>(
      LocalView{.offset = offset.count, .bytes = size.count, .position = AscendC::TPosition::TSCM});
}

void release_tscm() { core().state<Tscm>() = {}; }

Bytes tscm_taken() { return core().state<Tscm>().taken; }

bool is_load_for_cube(CopyOperand dst, CopyOperand src) {
  return src.global != nullptr && dst.local != nullptr && dst.local->position == AscendC::TPosition::TSCM &&
         is_client();
}

void load_by_cube(std::function<void()> copy) {
  submit({.kind = Request::Kind::Load, .copy = std::move(copy)});
}

}  // namespace aicsim::api::mm
