#include "memory/core_memory.h"

#include <algorithm>

#include "memory/arena.h"
#include "memory/describe.h"

namespace aicsim {
namespace {

constexpr int64_t kJunkStep = 16 << 10;

}  // namespace

CoreMemory::CoreMemory(GlobalMemory& global, const PerSpace<std::byte*>& bases, const PerSpace<Bytes>& sizes,
                       const SiteTable& sites)
    : global_(global), bases_(bases), sizes_(sizes), buffers_(sizes, sites) {
  bases_[Space::Gm] = global.pointer_to({});
}

void CoreMemory::open_window(Space window, CoreMemory& owner) {
  owners_[window] = &owner;
  bases_[window] = owner.bases_[at_home(window)];
}

CoreMemory CoreMemory::view() const {
  CoreMemory view = *this;
  view.l0c_writer_ = nullptr;
  view.is_view_ = true;
  return view;
}

Address CoreMemory::address_of(const volatile void* pointer) const {
  if (const Address in_gm = global_.address_of(pointer); in_gm.offset >= 0) return in_gm;  // GM lies last
  for (const Space space : kOnChipSpaces) {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(bases_[space]);
    if (bases_[space] != nullptr && offset < Arena::kAlignment) {
      return {.space = space, .offset = static_cast<int64_t>(offset)};
    }
  }
  return global_.address_of(pointer);
}

std::optional<Finding> CoreMemory::admit(const Access& access, std::string_view actor, Touch when) {
  const Space space = access.start.space;
  if (space == Space::Gm) return global_.admit(access, actor, when);
  if (owners_[space] != nullptr) {
    Access own = access;
    own.start.space = at_home(space);
    return owners_[space]->admit(own, actor);
  }
  if (bases_[space] == nullptr) {
    throw Fault(FindingKind::InvalidArgument, "{} uses {}, which this core does not have", actor,
                name_of(space));
  }
  std::optional<Finding> overrun = buffers_.check(access, actor);
  if (access.start.offset < 0 || access.end() > sizes_[space].count) {
    throw Fault(FindingKind::OutOfBounds, "{} of {}, which holds {} bytes", describe(actor, access, 0),
                name_of(space), sizes_[space].count);
  }
  if (int64_t& filled = junk_end_[space]; access.end() > filled) {
    const int64_t end = std::min(round_up(access.end(), kJunkStep), sizes_[space].count);
    settle(space);  // so that no other thread is at work on this memory
    fill_with_junk(bases_[space] + filled, end - filled);
    filled = end;
  }
  return overrun;
}

}  // namespace aicsim
