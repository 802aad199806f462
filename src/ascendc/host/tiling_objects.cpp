// Implements TilingDef, a view of an object of any tiling class, and SetDataPtr, which binds such an object
// to a place in the context's tiling data. A bound object is copied there when it is destroyed or the tiling
// function returns. Any other buffer might be freed before then, so none can be bound.
#include <utility>

#include "ascendc/highlevel/size_functions.h"
#include "ascendc/host/registry.h"
#include "diag/finding.h"

namespace aicsim::api {
namespace {

void copy_bound_tiling(const TilingObject& tiling, void* buffer) {
  std::memmove(buffer, tiling.bytes, tiling.size);
}

}  // namespace

BindableTilingData::BindableTilingData(gert::TilingData& data) {
  operator_registry().bindable = {static_cast<const std::byte*>(data.GetData()), data.GetCapacity()};
}

BindableTilingData::~BindableTilingData() {
  operator_registry().bindable = {};
  operator_registry().bound_tilings.clear();
}

// Binding or saving another object to the buffer ends the earlier binding. So when a tiling function abandons
// an object, its destructor does not overwrite the tiling that was chosen.
void save_tiling(const char* name, const void* tiling, size_t size, void* buffer, size_t capacity) {
  require_argument(buffer != nullptr && capacity >= size,
                   "SaveToBuffer of {} needs {} bytes, but is given {}", name, size,
                   buffer == nullptr ? "a null buffer" : std::to_string(capacity));
  std::memcpy(buffer, tiling, size);
  auto& bindings = operator_registry().bound_tilings;
  const auto bound = bindings.find(buffer);
  if (bound != bindings.end() && bound->second.bytes != tiling) bindings.erase(bound);
}

void bind_tiling(const TilingObject& tiling, void* buffer) {
  if (buffer == nullptr) throw Fault(FindingKind::BadInput, "SetDataPtr of {} is given null", tiling.name);
  OperatorRegistry& registry = operator_registry();
  const size_t offset =
      reinterpret_cast<uintptr_t>(buffer) - reinterpret_cast<uintptr_t>(registry.bindable.data());
  if (offset >= registry.bindable.size()) {
    throw Fault({.kind = FindingKind::Unsupported,
                 .message = fmt::format("aicsim does not model SetDataPtr of {} outside GetRawTilingData()",
                                        tiling.name),
                 .fix = "call SaveToBuffer once the fields are set"});
  }
  if (tiling.size > registry.bindable.size() - offset) {
    throw Fault(FindingKind::BadInput, "SetDataPtr puts the {} bytes of {} where only {} are left",
                tiling.size, tiling.name, registry.bindable.size() - offset);
  }
  note_tiling_type(*tiling.type, buffer);
  // An object is in one place at a time.
  release_tiling(tiling.bytes, tiling.size);
  registry.bound_tilings[buffer] = tiling;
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
