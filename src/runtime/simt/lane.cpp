#include "runtime/simt/lane.h"

#include <sys/mman.h>

#include "runtime/simt/block_threads.h"

namespace aicsim {
namespace {

constexpr size_t kStacksPerMapping = 256;
constexpr size_t kLaneMappingBytes = kStacksPerMapping * Lane::kStackBytes;
// Stacks that started at the same offset in their pages would all compete for a few sets of the host's cache.
constexpr size_t kStackStagger = 320;
constexpr size_t kStaggeredStacks = 8;

}  // namespace

void Lane::restart() {
  fiber.emplace(stack, [this] {
    while (true) {
      path_end = path.data();
      block->run_thread();
      op = WarpOp::End;
      fiber->suspend();
    }
  });
}

void LanePool::Unmap::operator()(std::byte* stacks) const { munmap(stacks, kLaneMappingBytes); }

Lane& LanePool::take() {
  if (!idle_.empty()) {
    Lane* lane = idle_.back();
    idle_.pop_back();
    return *lane;
  }
  const size_t slot = lanes_.size() % kStacksPerMapping;
  if (slot == 0) {
    void* stacks = mmap(nullptr, kLaneMappingBytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stacks == MAP_FAILED) throw std::bad_alloc();
    madvise(stacks, kLaneMappingBytes, MADV_NOHUGEPAGE);
    mappings_.emplace_back(static_cast<std::byte*>(stacks));
  }
  return lanes_.emplace_back(std::span(mappings_.back().get() + slot * Lane::kStackBytes,
                                       Lane::kStackBytes - slot % kStaggeredStacks * kStackStagger));
}

}  // namespace aicsim
