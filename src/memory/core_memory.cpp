#include "memory/core_memory.h"

#include <algorithm>

#include "memory/arena.h"

namespace aicsim {
namespace {

// Unwritten memory holds a junk pattern. An on-chip space is filled with it on demand, this much at a time.
constexpr int64_t kJunkStep = 16 << 10;

}  // namespace

CoreMemory::CoreMemory(GlobalMemory& global, const PerSpace<std::byte*>& bases, const PerSpace<Bytes>& sizes,
                       const SiteTable& sites)
    : global_(global), bases_(bases), sizes_(sizes), buffers_(sizes, sites) {
  bases_[Space::Gm] = global.pointer_to({});
}

void CoreMemory::open_window(Space window, CoreMemory& owner) {
  window_owners_[window] = &owner;
  bases_[window] = owner.bases_[at_home(window)];
}

Address CoreMemory::address_of(const volatile void* pointer) const {
  const Address in_gm = global_.address_of(pointer);
  if (in_gm.offset >= 0) return in_gm;  // All on-chip spaces lie below GM.
  for (const Space space : kOnChipSpaces) {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(bases_[space]);
    if (bases_[space] != nullptr && offset < Arena::kAlignment) {
      return {.space = space, .offset = static_cast<int64_t>(offset)};
    }
  }
  return in_gm;
}

std::optional<Finding> CoreMemory::check_bounds(const Access& access, std::string_view actor, Touch touch) {
  const Space space = access.start.space;
  if (space == Space::Gm) return global_.check_bounds(access, actor, touch);
  if (window_owners_[space] != nullptr) {
    Access own = access;
    own.start.space = at_home(space);
    return window_owners_[space]->check_bounds(own, actor);
  }
  if (bases_[space] == nullptr) {
    throw Fault(FindingKind::InvalidArgument, "{} uses {}, which this core does not have", actor,
                name_of(space));
  }
  if (access.start.offset < 0 || access.end() > sizes_[space].count)
    throw Fault(buffers_.past_the_end(access, actor));
  if (int64_t& filled = junk_end_[space]; access.end() > filled) {
    const int64_t end = std::min(round_up(access.end(), kJunkStep), sizes_[space].count);
    fill_with_junk(bases_[space] + filled, end - filled);
    filled = end;
  }
  return buffers_.check(access, actor);
}

void CoreMemory::check_picked(Access access, std::string_view actor) {
  if (overrun_) access.start.buffer = BufferId::None;
  if (std::optional<Finding> finding = check_bounds(access, actor)) overrun_ = std::move(finding);
}

}  // namespace aicsim
