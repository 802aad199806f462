#include "ascendc/memory/static_arrays.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "aicsim/toolkit/pointer_calls.h"
#include "ascendc/cube/cube_checks.h"
#include "ascendc/memory/pointer_origins.h"
#include "ascendc/memory/reserved_ub.h"

namespace aicsim::api {
namespace {

struct PlacedArray {
  const StaticArray* array = nullptr;
  Address start;  // This names a buffer once the core has come to the array's declaration.
  Bytes size;
  std::optional<void*> pointer;
};

struct ArrayLayout {
  std::vector<PlacedArray> arrays;
  PerSpace<int64_t> end{};  // of the static arrays
  bool has_dynamic_array = false;
  PerSpace<bool> has_buffers{};  // A TPipe or a LocalMemAllocator has handed out some of the memory.
};

ArrayLayout& array_layout() { return core().state<ArrayLayout>(); }

Space space_of_qualifier(std::string_view qualifier) {
  static constexpr std::pair<std::string_view, Space> kSpaces[]{{"__ubuf__", Space::Ub},
                                                                {"__cbuf__", Space::L1},
                                                                {"__ca__", Space::L0a},
                                                                {"__cb__", Space::L0b},
                                                                {"__fbuf__", Space::FixpipeBuffer},
                                                                {"__cc__", Space::L0c},
                                                                {"__biasbuf__", Space::BiasTable}};
  return std::ranges::find(kSpaces, qualifier, &std::pair<std::string_view, Space>::first)->second;
}

const PlacedArray* array_holding(Space space, int64_t offset) {
  for (const PlacedArray& placed : array_layout().arrays) {
    const Address& start = placed.start;
    if (start.space == space && offset >= start.offset && offset < start.offset + placed.size.count)
      return &placed;
  }
  return nullptr;
}

// A pointer belongs to the array that it was computed from, or if that is unknown, to the one it points into.
const PlacedArray* array_meant_by(Space space, const volatile void* pointer, int64_t offset) {
  const PlacedArray* holder = array_holding(space, offset);
  for (const BufferId origin : origins_of(pointer)) {
    for (const PlacedArray& placed : array_layout().arrays) {
      const bool is_origin = origin != BufferId::None && placed.start.buffer == origin;
      if (is_origin && placed.start.space == space && &placed != holder) return &placed;
    }
  }
  return holder;
}

// An array owns whole blocks. All dynamic arrays start at one address, and have the rest of UB.
PlacedArray& place_array(const StaticArray& array) {
  ArrayLayout& layout = array_layout();
  const Space space = space_of_qualifier(array.qualifier);
  const int64_t offset = round_up(layout.end[space], std::max(array.alignment, alignment_of(space).count));
  Bytes size{round_up(array.bytes, kBlockBytes)};
  if (array.bytes == StaticArray::kDynamic) {
    layout.has_dynamic_array = true;
    size = std::max(core().product.memory.size[space] - Bytes{offset}, Bytes{});
  } else {
    layout.end[space] = offset + size.count;
  }
  return layout.arrays.emplace_back(&array, Address{.space = space, .offset = offset}, size);
}

// The kernel's list lacks the arrays of a function that is compiled in another source.
PlacedArray& place_unlisted(const StaticArray& array) {
  const ArrayLayout& layout = array_layout();
  const Space space = space_of_qualifier(array.qualifier);
  const bool is_followed = layout.has_buffers[space] || (space == Space::Ub && layout.has_dynamic_array);
  if ((is_followed && array.bytes != StaticArray::kDynamic) || in_mix_kernel()) {
    fail_with_fix(
        FindingKind::Unsupported,
        fmt::format("aicsim cannot place the {}, because its function is compiled in another source "
                    "than the kernel",
                    array.label),
        "move the function to a header, or declare the array in the kernel");
  }
  return place_array(array);
}

// The first use stands at the declaration, which is the line that findings give for the buffer.
void* declare_array(PlacedArray& placed) {
  const auto& [array, start, size, pointer] = placed;
  if (core_has(start.space)) {
    placed.start.buffer = core().port.declare_buffer(start, size, array->label);
    if (start.space == Space::Ub) {
      if (array->bytes != StaticArray::kDynamic) note_ub_buffer(start.offset, size, array->label);
      return core().port.pointer_to(start);
    }
  }
  return reinterpret_cast<void*>(start.offset);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

int64_t end_of_static_arrays(Space space) { return array_layout().end[space]; }

bool is_in_array(Address address) { return array_holding(address.space, address.offset) != nullptr; }

int64_t start_of_buffers(Space space) {
  ArrayLayout& layout = array_layout();
  const bool is_first = !std::exchange(layout.has_buffers[space], true);
  const bool follows = space == Space::Ub && core().product.features.buffers_follow_arrays;
  const bool meets_dynamic = space == Space::Ub && layout.has_dynamic_array;
  if (is_first && core_has(space) && (meets_dynamic || (!follows && layout.end[space] > 0))) {
    warn(FindingKind::InvalidArgument,
         fmt::format(
             "on {}, a TPipe or a LocalMemAllocator hands out the bytes of {} in which the kernel's {} "
             "arrays lie",
             core().product.name, name_of(space), meets_dynamic ? "dynamic" : "static"),
         fmt::format("divide {} in one way only", name_of(space)));
  }
  return follows ? layout.end[space] : 0;
}

LocalView view_at(AscendC::TPosition position, const volatile void* pointer) {
  const Space space = space_of(position);
  LocalView view{.offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)), .position = position};
  int64_t end = core().product.memory.size[space].count;
  if (const PlacedArray* array = array_meant_by(space, pointer, view.offset)) {
    view.buffer = static_cast<uint32_t>(array->start.buffer);
    end = array->start.offset + array->size.count;
  }
  view.bytes = std::max<int64_t>(end - view.offset, 0);
  return view;
}

}  // namespace aicsim::api

void __aicsim_lay_out_arrays(const aicsim::api::StaticArray* const* arrays, size_t count) {
  using namespace aicsim::api;
  for (const bool is_dynamic : {false, true}) {
    for (const StaticArray* array : std::span(arrays, count)) {
      if ((array->bytes == StaticArray::kDynamic) == is_dynamic) place_array(*array);
    }
  }
}

void* __aicsim_array_address(const aicsim::api::StaticArray* array) {
  using namespace aicsim::api;
  std::vector<PlacedArray>& arrays = array_layout().arrays;
  const auto listed = std::ranges::find(arrays, array, &PlacedArray::array);
  PlacedArray& placed = listed != arrays.end() ? *listed : place_unlisted(*array);
  if (!placed.pointer) placed.pointer = declare_array(placed);
  give_address_in(placed.start.buffer);
  return *placed.pointer;
}
