#include "ascendc/matmul/staging.h"

#include <algorithm>

#include "ascendc/copy/copy_route.h"
#include "ascendc/core/checks.h"
#include "ascendc/highlevel/workspace.h"
#include "ascendc/memory/local_memory.h"
#include "ascendc/sync/events.h"

namespace aicsim::api::mm {
namespace {

// Each Matmul object has a staging area in GM, as large as UB, for each of its inputs and for C.
constexpr int kAreaOfC = static_cast<int>(InputName::ScaleB) + 1;
constexpr int kAreas = kAreaOfC + 1;

GlobalView area_of(const Object& object, int area) {
  const Bytes size = core().product.memory.size[Space::Ub];
  std::byte* all = core().port.library_gm(LibraryGm::PerCore, size * kAreas * kMostObjects);
  return typed_as<uint8_t>(GlobalView{all + size.count * (object.number * kAreas + area)});
}

}  // namespace

GlobalView stage_input(const Object& object, InputName name, const LocalView& tensor) {
  const GlobalView area = area_of(object, static_cast<int>(name));
  order_pipes(Pipe::Vector, Pipe::Mte3);
  if (core_has(Pipe::Cube)) order_pipes(Pipe::Mte2, Pipe::Mte3);
  barrier(Pipe::Mte3);
  issue_copy({.dst = address_of(area), .src = address_of(tensor), .burst = whole_blocks(tensor.bytes)});
  if (core_has(Pipe::Cube)) order_pipes(Pipe::Mte3, Pipe::Mte2);
  return area;
}

Target staged_copy_of(const Object& object, const Target& ub) {
  Target target = ub;
  target.tensor = area_of(object, kAreaOfC);
  return target;
}

void copy_tile(Region dst, Region src) {
  const bool is_inward = std::holds_alternative<LocalView>(dst.start);
  auto& ub = std::get<LocalView>(is_inward ? dst.start : src.start);
  auto& gm = std::get<GlobalView>(is_inward ? src.start : dst.start);
  const Bytes skew{ub.offset % kBlockBytes};
  ub.offset -= skew.count;
  gm.pointer = static_cast<std::byte*>(gm.pointer) - skew.count;
  Transfer copy{.dst = address_of(dst.start), .src = address_of(src.start)};
  // Rows that do not start on blocks are copied as one burst, together with the bytes between them.
  if (dst.stride.count % kBlockBytes != 0 || dst.stride == dst.length) {
    copy.burst = skew + dst.span();
  } else {
    copy.burst = dst.length;
    copy.bursts = dst.runs;
    copy.dst_stride = dst.stride;
    copy.src_stride = src.stride;
  }
  if (is_inward) copy.padding = {.right = whole_blocks(copy.burst.count) - copy.burst};
  issue_copy(copy);
}

void relay_tile(const Region& dst, const Region& src, const Atomic& atomic) {
  const Bytes pitch = whole_blocks(src.length.count);
  const Address scratch = address_of(scratch_ub("an asynchronous GetTensorC to GM", pitch));
  const int64_t room = free_ub().bytes / pitch.count;
  for (int64_t first = 0; first < src.runs; first += room) {
    const int64_t runs = std::min(room, src.runs - first);
    issue_copy({.dst = scratch,
                .src = address_of(src.start) + src.stride * first,
                .burst = src.length,
                .bursts = runs,
                .dst_stride = pitch,
                .src_stride = src.stride,
                .padding = {.right = pitch - src.length}});
    order_pipes(Pipe::Mte2, Pipe::Mte3);
    issue_copy({.dst = address_of(dst.start) + dst.stride * first,
                .src = scratch,
                .burst = src.length,
                .bursts = runs,
                .dst_stride = dst.stride,
                .src_stride = pitch,
                .atomic = atomic});
    order_pipes(Pipe::Mte3, Pipe::Mte2);
  }
}

}  // namespace aicsim::api::mm
