#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "memory/buffer_map.h"
#include "memory/global_memory.h"

namespace aicsim {

// Writes a memory in the background, job after job.
class DeferredWriter : public PendingWrites {
 public:
  using Job = std::function<void()>;

  virtual void defer(Job job) = 0;
};

// Memory as one core sees it: its own on-chip spaces, those of its partners that it can reach, and GM.
class CoreMemory {
 public:
  // `bases` is null for each space that this core lacks.
  CoreMemory(GlobalMemory& global, const PerSpace<std::byte*>& bases, const PerSpace<Bytes>& sizes,
             const SiteTable& sites);

  void open_window(Space window, CoreMemory& owner);

  // Unchecked: the bytes must have been admitted.
  [[nodiscard]] std::byte* pointer_to(Address address) const {
    settle(address.space);
    return place_of(address);
  }
  // The same pointer, to bytes that may not be up to date until their space has settled.
  [[nodiscard]] std::byte* place_of(Address address) const { return bases_[address.space] + address.offset; }
  void settle(Space space) const {
    if (is_view_) return;
    if (global_.pending() != nullptr) global_.pending()->finish();
    if (space == Space::L0c && l0c_writer_ != nullptr) l0c_writer_->finish();
  }
  // The same bytes, for the thread that does the pending writes. It waits for nothing and defers nothing.
  [[nodiscard]] CoreMemory view() const;
  [[nodiscard]] Address address_of(const volatile void* pointer) const;

  // As GlobalMemory::admit. An on-chip access must stay within its space, and its buffer if it has one.
  std::optional<Finding> admit(const Access& access, std::string_view actor, Touch when = Touch::Now);

  // Quick. True only if admit would neither do nor find anything.
  [[nodiscard]] bool is_ready_for(const Access& access, Touch when = Touch::Now) const {
    const Address& start = access.start;
    if (start.space == Space::Gm) return global_.is_ready_for(access, when);
    const BufferMap::Buffer* buffer = buffers_.find(start.buffer);
    return start.offset >= 0 && access.end() <= junk_end_[start.space] &&
           (buffer == nullptr || buffer->holds(access));
  }

  [[nodiscard]] DeferredWriter* l0c_writer() const { return l0c_writer_; }
  void set_l0c_writer(DeferredWriter* writer) { l0c_writer_ = writer; }

  [[nodiscard]] BufferMap& buffers() { return buffers_; }
  [[nodiscard]] const BufferMap& buffers() const { return buffers_; }

 private:
  GlobalMemory& global_;
  PerSpace<std::byte*> bases_;
  PerSpace<Bytes> sizes_;
  PerSpace<CoreMemory*> owners_{};  // of the windows
  PerSpace<int64_t> junk_end_{};    // a space is filled as far as it has been used
  BufferMap buffers_;
  DeferredWriter* l0c_writer_ = nullptr;
  bool is_view_ = false;
};

}  // namespace aicsim
