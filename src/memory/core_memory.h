// Memory as one core sees it: GM, the core's own on-chip spaces, and its windows. A window is a space through
// which the core reaches another core of the same AI Core, as a vector core reaches its cube core's L1.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "memory/buffer_map.h"
#include "memory/global_memory.h"

namespace aicsim {

class CoreMemory {
 public:
  // `bases` is null for each space that this core lacks.
  CoreMemory(GlobalMemory& global, const PerSpace<std::byte*>& bases, const PerSpace<Bytes>& sizes,
             const SiteTable& sites);

  void open_window(Space window, CoreMemory& owner);
  // Makes the on-chip spaces hold junk again.
  void discard_contents() { junk_end_ = {}; }

  // Only looks the address up. The bytes must have passed check_bounds.
  [[nodiscard]] std::byte* pointer_to(Address address) const {
    return bases_[address.space] + address.offset;
  }
  // A pointer into none of the core's on-chip spaces gives a GM address, which may be in no allocation.
  [[nodiscard]] Address address_of(const volatile void* pointer) const;

  // Throws a Fault where a chip would fault: if the access leaves its on-chip space, or is far from any
  // allocation in GM. Returns a finding if it only overruns its buffer or allocation. Fills the bytes with a
  // junk pattern on their first use; in GM, Touch::Later puts that off. `actor`, such as "COPY_IN", opens the
  // message.
  std::optional<Finding> check_bounds(const Access& access, std::string_view actor, Touch touch = Touch::Now);
  // Calls check_bounds on bytes whose address comes from data, such as a Gather's offsets. It does not return
  // a finding, but keeps the first for take_overrun.
  void check_picked(Access access, std::string_view actor);
  [[nodiscard]] std::optional<Finding> take_overrun() { return std::exchange(overrun_, std::nullopt); }

  // This quick test returns true only if check_bounds would find nothing and fill nothing.
  [[nodiscard]] bool is_ready_for(const Access& access, Touch touch = Touch::Now) const {
    const Address& start = access.start;
    if (start.space == Space::Gm) return global_.is_ready_for(access, touch);
    const BufferMap::Buffer* buffer = buffers_.find(start.buffer);
    return start.offset >= 0 && access.end() <= junk_end_[start.space] &&
           (buffer == nullptr || buffer->holds(access));
  }

  [[nodiscard]] BufferMap& buffers() { return buffers_; }
  [[nodiscard]] const BufferMap& buffers() const { return buffers_; }

 private:
  GlobalMemory& global_;
  PerSpace<std::byte*> bases_;
  PerSpace<Bytes> sizes_;
  PerSpace<CoreMemory*> window_owners_{};
  PerSpace<int64_t> junk_end_{};  // Each on-chip space has been filled with junk up to this offset.
  BufferMap buffers_;
  std::optional<Finding> overrun_;
};

}  // namespace aicsim
