#include "runtime/simt/lane.h"

#include <link.h>
#include <sys/mman.h>

#include "runtime/simt/block_threads.h"

namespace aicsim {
namespace {

constexpr size_t kWarpStackBytes = kWarpLanes * Lane::kStackBytes;
// Stacks that started at the same offset in their pages would all compete for a few sets of the host's cache.
constexpr size_t kStackStagger = 320;
constexpr size_t kStaggeredStacks = 8;

std::byte* map_warp_stacks() {
  void* stacks = mmap(nullptr, kWarpStackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (stacks == MAP_FAILED) throw std::bad_alloc();
  madvise(stacks, kWarpStackBytes, MADV_NOHUGEPAGE);
  return static_cast<std::byte*>(stacks);
}

// Returns the segment of a loaded program or library that holds the address, or an empty range.
AddressRange loaded_segment_at(const void* pointer) {
  struct Search {
    const void* pointer;
    AddressRange found;
  } search{pointer, {}};
  const auto look_in = [](dl_phdr_info* object, size_t /*size*/, void* data) {
    Search& wanted = *static_cast<Search*>(data);
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const bool is_thread_local = segment.p_type == PT_TLS && object->dlpi_tls_data != nullptr;
      if (segment.p_type != PT_LOAD && !is_thread_local) continue;
      const uintptr_t begin = is_thread_local ? reinterpret_cast<uintptr_t>(object->dlpi_tls_data)
                                              : object->dlpi_addr + segment.p_vaddr;
      if (const AddressRange range{begin, begin + segment.p_memsz}; range.contains(wanted.pointer))
        wanted.found = range;
    }
    return 0;
  };
  dl_iterate_phdr(look_in, &search);
  return search.found;
}

}  // namespace

void WarpLanes::Unmap::operator()(std::byte* stacks) const { munmap(stacks, kWarpStackBytes); }

WarpLanes::WarpLanes() : stacks_(map_warp_stacks()) {
  for (size_t index = 0; index < lanes_.size(); ++index) {
    lanes_[index].warp = this;
    lanes_[index].access = &accesses_[index];
    lanes_[index].stack = {stacks_.get() + index * Lane::kStackBytes,
                           Lane::kStackBytes - index % kStaggeredStacks * kStackStagger};
  }
  restart();
}

void WarpLanes::restart() {
  for (Lane& lane : lanes_) lane.fiber.start(lane.stack, run_threads);
}

void WarpLanes::assign(BlockThreads& block, int warp) {
  const auto [width, height, depth] = block.shape().threads;
  int thread = warp * kWarpLanes;
  const auto rank = static_cast<uint32_t>(thread);
  uint32_t x = rank % width;
  uint32_t y = rank / width % height;
  uint32_t z = rank / (width * height);
  for (Lane& lane : lanes_) {
    lane.block = &block;
    lane.thread = thread++;
    lane.index = {x, y, z};
    if (++x < width) continue;
    x = 0;
    if (++y < height) continue;
    y = 0;
    ++z;
  }
}

void WarpLanes::run_threads(RelayFiber::Handover handover) {
  Lane& lane = *Lane::running;
  WarpLanes& warp = *lane.warp;
  std::exception_ptr thrown;
  try {
    for (;; handover = lane.fiber.pass_to(warp.next_to_run())) {
      lane.fiber.take_over(handover);
      lane.path_end = lane.path.data();
      lane.block->run_thread();
      warp.run_.ended |= LaneSet{1} << static_cast<unsigned>(lane.thread) % kWarpLanes;
    }
  } catch (...) {
    thrown = std::current_exception();
  }
  // This is outside the handler, because the C++ runtime tracks handlers per thread, not per fiber.
  warp.give_up(std::move(thrown));
}

WarpLanes::Run WarpLanes::run(LaneSet lanes) {
  yet_to_run_ = lanes;
  run_ = {};
  __aicsim_thread_ops = {};
  scheduler_.take_over(scheduler_.pass_to(turn_to_next()));
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return run_;
}

void WarpLanes::give_up(std::exception_ptr reason) {
  std::swap(failure_, reason);
  static_cast<void>(Lane::running->fiber.pass_to(scheduler_));
  std::terminate();  // Nobody resumes a lane that gave up.
}

LaneSet WarpLanes::earliest_of(LaneSet lanes) const {
  CodePlace earliest = first_of(lanes).place();
  LaneSet group = 0;
  for_each_lane(lanes, [&](int index) {
    const CodePlace place = lanes_[index].place();
    const auto order =
        std::lexicographical_compare_three_way(place.begin(), place.end(), earliest.begin(), earliest.end());
    if (std::is_lt(order)) {
      earliest = place;
      group = 0;
    }
    if (std::is_lteq(order)) group |= LaneSet{1} << index;
  });
  return group;
}

WarpLanes& LanePool::take() {
  if (idle_.empty()) return warps_.emplace_back();
  WarpLanes* lanes = idle_.back();
  idle_.pop_back();
  return *lanes;
}

bool LanePool::is_static(const void* pointer) {
  if (std::ranges::any_of(static_ranges_, [&](const AddressRange& each) { return each.contains(pointer); }))
    return true;
  const AddressRange segment = loaded_segment_at(pointer);
  if (segment.contains(pointer)) static_ranges_.push_back(segment);
  return segment.contains(pointer);
}

}  // namespace aicsim
