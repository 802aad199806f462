#include "ascendc/memory/local_memory.h"

#include <algorithm>
#include <utility>

#include "aicsim/memory/tpipe.h"
#include "ascendc/core/checks.h"
#include "ascendc/memory/reserved_ub.h"
#include "ascendc/memory/static_arrays.h"
#include "ascendc/sync/events.h"
#include "isa/buffer_labels.h"

namespace aicsim::api {
namespace {

using AscendC::TPosition;

struct LocalMemory {
  PerSpace<int64_t> reserved{};  // The bytes that the TPipe has handed out.
  PerSpace<int64_t> used{};      // The end of the highest buffer, however it was placed.
  PerSpace<bool> has_allocator{};
  bool has_pending_barrier = false;
  bool has_popped_ub = false;  // PopStackBuffer gave the kernel all free UB below the reserved bytes.
};

LocalMemory& memory() { return core().state<LocalMemory>(); }

void issue_pending_barrier() {
  if (std::exchange(memory().has_pending_barrier, false)) barrier_all();
}

void mark_used(Space space, int64_t end) {
  memory().used[space] = std::max(memory().used[space], round_up(end, kBlockBytes));
}

LocalView byte_view(TPosition position, int64_t offset, Bytes size) {
  return typed_as<uint8_t>(LocalView{.offset = offset, .bytes = size.count, .position = position});
}

LocalView unused_part(TPosition position, Bytes limit) {
  issue_pending_barrier();
  const Space space = space_of(position);
  const int64_t start = std::max(memory().used[space], end_of_static_arrays(space));
  return byte_view(position, start, {std::max<int64_t>(limit.count - start, 0)});
}

}  // namespace

LocalView declare_buffer(TPosition position, int64_t offset, Bytes size, std::string_view label) {
  issue_pending_barrier();
  const Space space = space_of(position);
  LocalView view = byte_view(position, offset, size);
  if (offset % kBlockBytes != 0) {
    warn(FindingKind::Misaligned,
         fmt::format("a {} is placed at {}, which is not a multiple of {} bytes", label,
                     to_string(Address{.space = space, .offset = offset}), kBlockBytes));
  }
  if (space == Space::Gm || !core_has(space)) return view;
  view.buffer =
      static_cast<uint32_t>(core().port.declare_buffer({.space = space, .offset = offset}, size, label));
  mark_used(space, offset + size.count);
  if (space == Space::Ub) note_ub_buffer(offset, size, label);
  return view;
}

int64_t reserve(Space space, Bytes size) {
  const int64_t offset = start_of_buffers(space) + memory().reserved[space];
  memory().reserved[space] += size.count;
  mark_used(space, offset + size.count);
  return offset;
}

void release_local_memory() {
  memory().reserved = {};
  memory().used = {};
  memory().has_popped_ub = false;
  forget_ub_buffers(0, core().product.memory.size[Space::Ub]);
  core().port.retire_buffers();
}

void barrier_before_next_buffer() { memory().has_pending_barrier = true; }

LocalView free_ub() { return unused_part(TPosition::VECCALC, core().product.memory.size[Space::Ub]); }

LocalView scratch_ub(std::string_view api, Bytes size) {
  LocalView scratch = free_ub();
  if (scratch.bytes < size.count) {
    fail_with_fix(FindingKind::Capacity,
                  fmt::format("{} needs {} bytes of free UB to work in, but the kernel's buffers leave {}",
                              api, size.count, scratch.bytes),
                  "make the buffers smaller, or make this call before InitBuffer");
  }
  scratch.bytes = size.count;
  return scratch;
}

LocalView take_scratch(std::string_view api, const LocalView* shared, Bytes least) {
  if (least == Bytes{}) return {};
  if (shared == nullptr) {
    scratch_ub(api, least);
    return free_ub();
  }
  ub_address(api, "sharedTmpBuffer", *shared);
  if (shared->bytes >= least.count) return *shared;
  report_error(FindingKind::InvalidArgument,
               fmt::format("sharedTmpBuffer of {} has {} bytes, but this shape needs at least {}", api,
                           shared->bytes, least.count));
  return byte_view(TPosition::VECCALC, shared->offset, least);
}

LocalView scratch_at_top(std::string_view api, Bytes size) {
  const MemoryFigures& figures = core().product.memory;
  LocalView scratch = scratch_ub(api, size);
  scratch.offset =
      std::max(scratch.offset, (figures.size[Space::Ub] - std::max(size, figures.ub_reserved)).count);
  if (memory().has_popped_ub && size > figures.ub_reserved) {
    warn(FindingKind::Capacity,
         fmt::format(
             "{} works in UB from byte {} on, which overwrites the end of the tensor from PopStackBuffer",
             api, scratch.offset),
         "keep nothing there across this call, or give the call smaller operands");
  }
  return scratch;
}

LocalView pop_stack_buffer(TPosition position) {
  core().port.charge_call();
  const MemoryFigures& figures = core().product.memory;
  const Space space = space_of(position);
  memory().has_popped_ub |= space == Space::Ub;
  return unused_part(position, figures.size[space] - (space == Space::Ub ? figures.ub_reserved : Bytes{}));
}

void check_allocator_position(AscendC::Hardware hardware, TPosition position) {
  const Space managed = space_of(first_position_in(hardware));
  if (space_of(position) == managed) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("a LocalMemAllocator of {} is asked for a tensor at {}, which is in {}", name_of(managed),
                   position_name(position), name_of(space_of(position))),
       "use a LocalMemAllocator of that memory");
}

uint32_t allocator_start(AscendC::Hardware hardware) {
  return static_cast<uint32_t>(start_of_buffers(space_of(first_position_in(hardware))));
}

void begin_allocator(AscendC::Hardware hardware) {
  const Space space = space_of(first_position_in(hardware));
  if (!std::exchange(memory().has_allocator[space], true)) return;
  warn(FindingKind::InvalidArgument,
       fmt::format("a second LocalMemAllocator of {} hands out the same bytes as the first; the manual "
                   "allows a kernel one",
                   name_of(space)),
       "keep one LocalMemAllocator for each memory, and pass it by reference");
}

// Placing a tensor takes no cycles, because the vendor's compiler folds the address into a constant.
namespace {

LocalView place_labelled(TPosition position, int64_t offset, int64_t bytes, std::string_view label) {
  require_api("LocalTensor.static");
  LocalView view = declare_buffer(position, offset, {round_up(bytes, kBlockBytes)}, label);
  view.bytes = bytes;  // The tensor owns whole blocks, but reports the size that it was given.
  return view;
}

}  // namespace

LocalView place_tensor(TPosition position, int64_t offset, int64_t bytes) {
  return place_labelled(position, offset, bytes, "static tensor");
}

LocalView place_float4_tensor(TPosition position, int64_t offset, int64_t bytes) {
  return place_labelled(position, offset, bytes, kStaticFloat4Tensor);
}

}  // namespace aicsim::api
