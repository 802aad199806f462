// Implements TilingDef, a view of an object of any tiling class, and SetDataPtr, which binds such an object
// to a buffer. A bound object is copied there when it is destroyed or the tiling function returns.
#include <utility>

#include "ascendc/host/registry.h"
#include "diag/finding.h"

namespace aicsim::api {
namespace {

void copy_bound_tiling(const TilingObject& tiling, void* buffer) {
  std::memmove(buffer, tiling.bytes, tiling.size);
}

}  // namespace

// Binding another object to the buffer, or saving an object of another class there, ends the earlier binding.
// So when a tiling function abandons an object, its destructor does not overwrite the tiling that was chosen.
void bind_tiling(const TilingObject& tiling, void* buffer) {
  if (buffer == nullptr) throw Fault(FindingKind::BadInput, "SetDataPtr of {} is given null", tiling.name);
  note_tiling_type(*tiling.type, buffer);
  operator_registry().bound_tilings[buffer] = tiling;
}

void release_tiling(const void* tiling, size_t size) {
  std::erase_if(operator_registry().bound_tilings, [&](const auto& binding) {
    const auto& [buffer, bound] = binding;
    const bool is_released = bound.bytes == tiling && bound.size == size;
    if (is_released) copy_bound_tiling(bound, buffer);
    return is_released;
  });
}

void release_all_tilings() {
  for (const auto& [buffer, bound] : std::exchange(operator_registry().bound_tilings, {}))
    copy_bound_tiling(bound, buffer);
}

}  // namespace aicsim::api

namespace optiling {

TilingDef& TilingDef::of(const aicsim::api::TilingObject& tiling) {
  TilingDef& view = aicsim::api::operator_registry().tiling_views[{tiling.bytes, tiling.type}];
  view.tiling_ = tiling;
  return view;
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
  aicsim::api::save_tiling(tiling_.name, tiling_.bytes, tiling_.size, buffer, capacity);
  aicsim::api::note_tiling_type(*tiling_.type, buffer);
}

}  // namespace optiling
