#include "ascendc/memory/reserved_ub.h"

#include "ascendc/core/checks.h"

namespace aicsim::api {
namespace {

struct HighBuffer {
  int64_t offset = 0;
  Bytes size;
  std::string_view label;

  bool operator==(const HighBuffer&) const = default;
};

// Returns the live buffers that reach into the reserved bytes. Most kernels have none.
std::vector<HighBuffer>& high_buffers() { return core().state<std::vector<HighBuffer>>(); }

bool reaches_last(const HighBuffer& buffer, Bytes size) {
  return buffer.size > Bytes{} &&
         Bytes{buffer.offset} + buffer.size > core().product.memory.size[Space::Ub] - size;
}

}  // namespace

void note_ub_buffer(int64_t offset, Bytes size, std::string_view label) {
  const HighBuffer buffer{offset, size, label};
  if (reaches_last(buffer, core().product.memory.ub_reserved) &&
      std::ranges::count(high_buffers(), buffer) == 0)
    high_buffers().push_back(buffer);
}

void forget_ub_buffers(int64_t offset, Bytes size) {
  std::erase_if(high_buffers(), [&](const HighBuffer& buffer) {
    return buffer.offset >= offset && buffer.offset + buffer.size.count <= offset + size.count;
  });
}

void check_reserved_ub(std::string_view api, bool is_masked_form) {
  if (high_buffers().empty()) return;
  const Features& features = core().product.features;
  if (features.reserved_ub_calls.contains(api) ||
      (is_masked_form && features.reserved_ub_masked_calls.contains(api))) {
    check_end_of_ub(api, core().product.memory.ub_reserved);
  }
}

void check_end_of_ub(std::string_view api, Bytes size) {
  const auto buffer =
      std::ranges::find_if(high_buffers(), [&](const HighBuffer& each) { return reaches_last(each, size); });
  if (buffer == high_buffers().end()) return;
  warn(FindingKind::Capacity,
       fmt::format("on {}, {} uses the last {} bytes of UB as scratch, so a chip may overwrite the {} of {} "
                   "bytes at {}",
                   core().product.name, api, size.count, buffer->label, buffer->size.count,
                   to_string(Address{.space = Space::Ub, .offset = buffer->offset})),
       fmt::format("keep the kernel's buffers within the first {} bytes of UB",
                   (core().product.memory.size[Space::Ub] - size).count));
}

}  // namespace aicsim::api
