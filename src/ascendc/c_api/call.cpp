#include "ascendc/c_api/call.h"

#include "aicsim/toolkit/pointer_calls.h"
#include "ascendc/memory/static_arrays.h"

namespace aicsim::api::c_api {
namespace {

[[noreturn]] void refuse_pointer(const Operand& operand, Space wanted) {
  fail(FindingKind::InvalidArgument, "{} of {} must point into {}", operand.name, running_call(),
       name_of(wanted));
}

bool is_bare_offset(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer) <= UINT32_MAX; }

}  // namespace

Call::Call(const char* name, Architecture architecture) {
  static constexpr std::array<ApiRow, 3> kRows{"asc_simd", "asc_simd.2201", "asc_simd.3510"};
  const Product& product = core().product;
  if (!product.apis.has(kRows.at(static_cast<size_t>(architecture)))) {
    const bool has_other_forms = product.apis.has(kRows.front());
    fail(FindingKind::NotOnProduct, "{}{} is not available on {} ({})",
         has_other_forms ? "this form of " : "", name, product.name, product.soc);
  }
  begin_call(name);
}

Call::~Call() {
  if (on_core()) end_call();
}

// asc_get_phy_buf_addr cannot know which memory is meant, and gives a pointer into UB. So such a pointer is
// wrong for another memory only if a static array lies there.
LocalView on_chip(AscendC::TPosition position, const Operand& operand) {
  const Space wanted = space_of(position);
  if (!is_bare_offset(operand.pointer)) {
    const Address address = core().port.address_of(operand.pointer);
    if (address.space != wanted &&
        (address.space != Space::Ub || address.offset < end_of_static_arrays(Space::Ub)))
      refuse_pointer(operand, wanted);
  }
  LocalView view = view_at(position, operand.pointer);
  view.type = operand.type;
  view.element_bytes = operand.element_bytes;
  return view;
}

GlobalView in_gm(const Operand& operand, uint8_t l2_cache_mode) {
  constexpr uint8_t kFirstUncachedMode = 4;
  if (core().port.address_of(operand.pointer).space != Space::Gm) refuse_pointer(operand, Space::Gm);
  if (operand.pointer == nullptr)
    fail(FindingKind::OutOfBounds, "{} of {} is a null pointer", operand.name, running_call());
  if (l2_cache_mode != 0 && l2_cache_mode < kFirstUncachedMode) {
    note(FindingKind::Unsupported,
         fmt::format("aicsim's L2 has one priority, so {} runs as with NORMAL_FIRST_VICTIM", running_call()));
  }
  return {.pointer = const_cast<void*>(operand.pointer),
          .type = operand.type,
          .bypasses_l2 = l2_cache_mode >= kFirstUncachedMode,
          .element_bytes = operand.element_bytes};
}

void refuse(const char* what) {
  fail(FindingKind::Unsupported, "aicsim does not model {} of {}", what, running_call());
}

}  // namespace aicsim::api::c_api
