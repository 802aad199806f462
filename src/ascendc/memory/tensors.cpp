// The bodies of LocalTensor's and GlobalTensor's members, above all GetValue and SetValue.
#include <algorithm>
#include <map>

#include "aicsim/memory/global_tensor.h"
#include "aicsim/memory/local_tensor.h"
#include "ascendc/copy/copy_rules.h"
#include "ascendc/core/checks.h"
#include "ascendc/memory/pointer_origins.h"

namespace aicsim::api {
namespace {

struct Element {
  Address address;
  size_t size = 0;
  // For a 4-bit element, this is 0 for the low half of its byte and 1 for the high half.
  std::optional<int> nibble;
};

template <class View>
Element element_in(const View& tensor, Address address, uint64_t index) {
  return {address, tensor.element_bytes,
          is_4_bit(tensor.type) ? std::optional(static_cast<int>(index % 2)) : std::nullopt};
}

Element element_of(std::string_view api, const LocalView& tensor, uint32_t index) {
  return element_in(tensor, ub_address(api, "the tensor", advanced(tensor, index), Bytes{1}), index);
}

Element element_of(std::string_view api, const GlobalView& tensor, uint64_t index) {
  gm_address(api, "the tensor", tensor);
  const GlobalView rest = advanced(tensor, index);
  if (rest.elements == kPastTheEnd) note_overrun(api, tensor, index + 1);
  return element_in(tensor, core().port.address_of(rest.pointer), index);
}

constexpr std::byte kNibble{0x0F};

void load(const Element& element, void* value) {
  const std::span bytes(static_cast<std::byte*>(value), element.size);
  core().port.load(element.address, bytes, ScalarOrdering::AutoSync);
  if (element.nibble) bytes[0] = bytes[0] >> (4 * *element.nibble) & kNibble;
}

void store(const Element& element, const void* value) {
  std::span bytes(static_cast<const std::byte*>(value), element.size);
  std::byte pair{};
  if (element.nibble) {
    const int shift = 4 * *element.nibble;
    core().port.load(element.address, {&pair, 1}, ScalarOrdering::Prelude);
    pair = (pair & ~(kNibble << shift)) | (bytes[0] & kNibble) << shift;
    bytes = {&pair, 1};
  }
  core().port.store(element.address, bytes, ScalarOrdering::AutoSync);
}

// Picks the fast path of GetValue and SetValue: whole elements in UB, whose address needs no check here.
// Without that path, the `scalar` benchmark of tools/bench takes 1.5 times as long.
bool is_plainly_in_ub(const LocalView& tensor) {
  using enum AscendC::TPosition;
  return tensor.position >= VECIN && tensor.position <= VECCALC && !is_4_bit(tensor.type) && on_core();
}

Address plain_address(const LocalView& tensor, uint32_t index) {
  return {.space = Space::Ub,
          .buffer = static_cast<BufferId>(tensor.buffer),
          .offset = tensor.offset + static_cast<int32_t>(index) * int64_t{tensor.element_bytes}};
}

// The general path is kept out of line, so that the fast path needs no stack frame.
[[gnu::noinline]] void load_any(const LocalView& tensor, uint32_t index, void* value) {
  load(element_of("GetValue", tensor, index), value);
}

[[gnu::noinline]] void store_any(const LocalView& tensor, uint32_t index, const void* value) {
  store(element_of("SetValue", tensor, index), value);
}

void* refer(const Element& element) {
  require_that(!element.nibble, "operator() cannot refer to a 4-bit element");
  core().port.refer(element.address, Bytes{static_cast<int64_t>(element.size)});
  return core().port.pointer_to(element.address);
}

struct UserTags {
  std::map<uint32_t, int32_t> by_buffer;
};

}  // namespace

void* resolve_table(void* pointer) noexcept {
  return on_core() ? core().port.resolve_table(pointer) : pointer;
}

void load_element(const LocalView& tensor, uint32_t index, void* value) {
  if (!is_plainly_in_ub(tensor)) return load_any(tensor, index, value);
  running_core->port.load(plain_address(tensor, index),
                          {static_cast<std::byte*>(value), tensor.element_bytes}, ScalarOrdering::AutoSync);
}

void load_element(const GlobalView& tensor, uint64_t index, void* value) {
  load(element_of("GetValue", tensor, index), value);
}

void store_element(const LocalView& tensor, uint32_t index, const void* value) {
  if (!is_plainly_in_ub(tensor)) return store_any(tensor, index, value);
  running_core->port.store(plain_address(tensor, index),
                           {static_cast<const std::byte*>(value), tensor.element_bytes},
                           ScalarOrdering::AutoSync);
}

void store_element(const GlobalView& tensor, uint64_t index, const void* value) {
  store(element_of("SetValue", tensor, index), value);
}

void* refer_to_element(const LocalView& tensor, uint32_t index) {
  return refer(element_of("operator()", tensor, index));
}

void* refer_to_element(const GlobalView& tensor, uint64_t index) {
  require_api("GlobalTensor.operator()");
  return refer(element_of("operator()", tensor, index));
}

uint64_t physical_address(const LocalView& tensor) {
  const Space space = space_of(tensor.position);
  give_address_in(static_cast<BufferId>(tensor.buffer));
  if (space == Space::Gm || !core_has(space)) return tensor.offset;
  return reinterpret_cast<uintptr_t>(core().port.pointer_to({.space = space, .offset = tensor.offset}));
}

int32_t& user_tag(const LocalView& tensor) { return core().state<UserTags>().by_buffer[tensor.buffer]; }

uint64_t size_of(const GlobalView& tensor) {
  if (tensor.elements == 0 && tensor.pointer != nullptr && on_core()) {
    warn(FindingKind::InvalidArgument, "GetSize gives 0, because this GlobalTensor was bound without a size",
         "pass the number of elements to SetGlobalBuffer");
  }
  return stated_elements(tensor);
}

void set_l2_cache_hint(GlobalView& tensor, uint8_t mode) {
  require_api("SetL2CacheHint");
  const auto hint = static_cast<AscendC::CacheMode>(mode);
  if (hint == AscendC::CacheMode::CACHE_MODE_PERSISTENT) {
    warn(FindingKind::InvalidArgument,
         "no product has CACHE_MODE_PERSISTENT yet, so L2 treats this tensor like any other");
  }
  tensor.bypasses_l2 = hint == AscendC::CacheMode::CACHE_MODE_DISABLE;
}

void clean_data_cache(const GlobalView& line, bool entire_cache) {
  constexpr std::string_view kApi = "DataCacheCleanAndInvalid";
  require_api(kApi);
  if (!entire_cache) require_bound(kApi, "dst", line);
  core().port.flush_data_cache(entire_cache ? nullptr : line.pointer);
}

// In aicsim, scalar accesses to UB bypass the data cache, so this has nothing to write back.
void clean_data_cache(const LocalView& line) {
  constexpr std::string_view kApi = "DataCacheCleanAndInvalid";
  require_api("DataCacheCleanAndInvalid.of UB");
  ub_address(kApi, "dst", line, Bytes{1});
  core().port.charge_call();
}

}  // namespace aicsim::api

namespace AscendC {

// Host code builds shapes too, where there is no core to report the error, so this throws.
ShapeInfo::ShapeInfo(uint8_t dims, const uint32_t sizes[], uint8_t original_dims,
                     const uint32_t original_sizes[], DataFormat format)
    : shapeDim(dims), originalShapeDim(original_dims), dataFormat(format) {
  if (std::max(dims, original_dims) > K_MAX_DIM) {
    throw aicsim::Fault(aicsim::FindingKind::InvalidArgument, "a ShapeInfo has at most {} dimensions, not {}",
                        K_MAX_DIM, std::max(dims, original_dims));
  }
  std::copy_n(sizes, dims, shape);
  std::copy_n(original_sizes, original_dims, originalShape);
}

int GetShapeSize(const ShapeInfo& shapeInfo) {
  uint32_t size = 1;
  for (int i = 0; i < std::min<int>(shapeInfo.shapeDim, K_MAX_DIM); ++i) size *= shapeInfo.shape[i];
  return static_cast<int>(size);
}

}  // namespace AscendC
