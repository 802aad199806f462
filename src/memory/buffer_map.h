// The buffers into which a kernel has divided one core's on-chip memory, as with TPipe::InitBuffer. An
// address carries the id of the buffer that its tensor came from, so an overrun into the next buffer can be
// caught.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "diag/finding.h"
#include "isa/overlap.h"

namespace aicsim {

// Returns the name that the user's source gives the buffer or allocation at an address, or "" if it is
// unknown.
using BufferNamer = std::function<std::string(Address)>;

class BufferMap {
 public:
  struct Buffer {
    Address start;
    Bytes size;
    std::string_view label;  // The label says what kind of buffer this is, such as "VECIN queue".
    SiteId site = SiteId::Unknown;
    bool live = true;

    // Seen from the memory of its MX scales, a buffer of L0A or L0B is its share of that memory.
    [[nodiscard]] Buffer seen_from(Space space) const {
      const bool is_operand = start.space == Space::L0a || start.space == Space::L0b;
      if (!holds_scales(space) || !is_operand) return *this;
      return {scales_of(start), {size.count / kOperandBytesPerScale}, label, site, live};
    }
    [[nodiscard]] bool holds(const Access& access) const {
      const int64_t stretch = holds_scales(access.start.space) ? kOperandBytesPerScale : 1;
      return access.start.offset * stretch >= start.offset &&
             access.end() * stretch <= start.offset + size.count;
    }
  };

  BufferMap(const PerSpace<Bytes>& capacity, const SiteTable& sites) : capacity_(capacity), sites_(sites) {}

  void set_namer(BufferNamer namer) { namer_ = std::move(namer); }

  // A buffer need not fit its space, because a chip faults only at an access past the end.
  BufferId declare(Address start, Bytes size, std::string_view label, SiteId site);
  // Returns a warning if this is the first live buffer that does not fit its space.
  [[nodiscard]] std::optional<Finding> check_fit(BufferId id) const;

  // Marks every buffer as no longer live, as when a TPipe ends. Tensors that came from those buffers are
  // still checked against their bounds.
  void retire_all();
  void clear();

  [[nodiscard]] const std::vector<Buffer>& all() const { return buffers_; }
  // Returns null for BufferId::None.
  [[nodiscard]] const Buffer* find(BufferId id) const {
    const size_t index = static_cast<size_t>(id) - 1;
    return index < buffers_.size() ? &buffers_[index] : nullptr;
  }

  // A raw pointer names no buffer, so this picks the live buffer in UB that a series of accesses through one
  // is meant for: one that holds their whole `extent`, or else the one that holds most of the `first`.
  [[nodiscard]] BufferId meant_by(ByteRange first, ByteRange extent) const;
  // If no buffer holds any of these bytes of UB, the live one that ends where they start.
  [[nodiscard]] BufferId just_before(ByteRange bytes) const;

  // Returns an error if the access leaves the buffer that its address names. The cube works in whole
  // fractals, so an overrun in L0 that reaches no other buffer is only a warning.
  [[nodiscard]] std::optional<Finding> check(const Access& access, std::string_view actor) const;
  // Returns the error for an access that leaves its whole space.
  [[nodiscard]] Finding past_the_end(const Access& access, std::string_view actor) const;
  // Returns the error for an access that data has put at an address which is no multiple of its length.
  [[nodiscard]] Finding misaligned(const Access& access, std::string_view actor) const;

 private:
  [[nodiscard]] Finding at_call(const Access& access, Finding finding) const;
  [[nodiscard]] bool fits(const Buffer& buffer) const {
    return buffer.size <= capacity_[buffer.start.space] - Bytes{buffer.start.offset};
  }
  [[nodiscard]] Place place_of(const Buffer& buffer) const;
  [[nodiscard]] Finding does_not_fit(const Buffer& buffer, std::string_view which) const;

  PerSpace<Bytes> capacity_;
  const SiteTable& sites_;
  BufferNamer namer_;
  std::vector<Buffer> buffers_;  // The buffer with id n is at index n - 1.
  // A buffer that is declared again with the same bytes by the same call, as in a loop, keeps its id.
  std::map<std::tuple<Space, int64_t, Bytes, SiteId>, BufferId> ids_;
};

}  // namespace aicsim
