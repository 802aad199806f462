#include "ascendc/matmul/l1_cache.h"

#include <algorithm>
#include <utility>

#include "ascendc/sync/events.h"

namespace aicsim::api::mm {

Bytes L1Cache::lay_out(const LocalView& memory, int64_t slots, Bytes slot_size, bool may_keep) {
  const bool stays =
      slots > 0 && std::ssize(slots_) == slots && slots_.front().memory.offset == memory.offset;
  if (may_keep && stays) return slot_size * slots;
  slots_.clear();
  // A bad tiling may ask for millions of slots, so stop at the memory's end. The caller reports the error.
  for (int64_t i = 0; i < slots && (slot_size * i).count < memory.bytes; ++i) {
    slots_.push_back({.memory = part_of(memory, slot_size * i, DType::UInt8), .needed_at = i - slots});
  }
  return slot_size * slots;
}

void L1Cache::begin(Pass pass) {
  pass_ = std::move(pass);
  planned_ = 0;
  for (int i = 0; i < pass_.loads_in_flight && !slots_.empty(); ++i) {
    handshakes_.push_back(
        {take_flag("Matmul", Pipe::Mte1, Pipe::Mte2), take_flag("Matmul", Pipe::Mte2, Pipe::Mte1)});
  }
}

bool L1Cache::load_ahead(int64_t now) {
  for (; planned_ < pass_.steps && !slots_.empty(); ++planned_) {
    const std::optional<Chunk> chunk = pass_.chunk_at(planned_);
    if (!chunk) continue;
    if (const auto holder = std::ranges::find(slots_, chunk, &Slot::chunk); holder != slots_.end()) {
      holder->needed_at = planned_;
      continue;
    }
    Slot& victim = *std::ranges::min_element(slots_, {}, &Slot::needed_at);
    if (victim.needed_at >= now || issued_ - awaited_ == handshakes_.size()) return false;
    const Handshake& handshake = handshakes_[issued_++ % handshakes_.size()];
    raise_flag(handshake.vacated);
    await_flag(handshake.vacated);
    pass_.load(victim.memory, *chunk);
    raise_flag(handshake.filled);
    victim = {victim.memory, chunk, planned_++, handshake.filled};
    return true;
  }
  return false;
}

LocalView L1Cache::await(Chunk chunk) {
  Slot& slot = *std::ranges::find(slots_, std::optional(chunk), &Slot::chunk);
  if (const std::optional<Flag> flag = std::exchange(slot.arriving, std::nullopt)) {
    await_flag(*flag);
    ++awaited_;
  }
  return slot.memory;
}

void L1Cache::end() {
  for (const Handshake& handshake : std::exchange(handshakes_, {})) {
    release_flag(handshake.vacated);
    release_flag(handshake.filled);
  }
  for (Slot& slot : slots_) slot.needed_at -= pass_.steps;
  pass_ = {};
}

}  // namespace aicsim::api::mm
