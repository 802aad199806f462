#include "analysis/summary/poll_waits.h"

#include <algorithm>

#include "analysis/access_bytes.h"

namespace aicsim {

void PollWaits::add_store(const FlagStore& store, Cycles now) {
  forget_old_stores(now);
  stores_.push_back(store);
}

std::optional<CandidatePath> PollWaits::add_read(CoreId core, const Read& read) {
  std::vector<Read>& earlier = reads_[index_of(core)];
  std::erase_if(earlier, [&](const Read& each) { return each.end + kLongestPass < read.end; });
  const FlagStore* latest = nullptr;
  for (const FlagStore& store : stores_.items()) {
    if (store.core == core || store.path.end > read.end || !share_a_byte(store.access, read.access)) continue;
    const auto previous = std::find_if(earlier.rbegin(), earlier.rend(), [&](const Read& each) {
      return share_a_byte(store.access, each.access);
    });
    // A read that ends in the same cycle as the store may or may not see it, so it counts both ways.
    if (previous == earlier.rend() || previous->end > store.path.end) continue;
    if (latest == nullptr ||
        std::pair(store.path.end, store.core) > std::pair(latest->path.end, latest->core))
      latest = &store;
  }
  std::erase_if(earlier, [&](const Read& each) { return each.access == read.access; });
  earlier.push_back(read);
  return latest != nullptr ? std::optional(latest->path) : std::nullopt;
}

void PollWaits::add_live(std::vector<CandidatePath*>& live, Cycles now) {
  forget_old_stores(now);
  for (uint32_t i = 0; i < stores_.size(); ++i) live.push_back(&stores_[i].path);
}

// A store matters for one pass until a poll reads it, and for one more until scalar code looks at the value.
void PollWaits::forget_old_stores(Cycles now) {
  while (!stores_.empty() && stores_.front().path.end + kLongestPass * 2 < now) stores_.pop_front();
}

}  // namespace aicsim
