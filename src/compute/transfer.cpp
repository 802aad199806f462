#include <cstring>
#include <span>

#include "compute/atomic.h"
#include "compute/execute.h"
#include "memory/arena.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

void widen(DType type, std::byte* dst, const std::byte* src, Bytes size) {
  for (int64_t i = 0; i < size.count / bytes_of(type); ++i) {
    write_bits(DType::Float, dst, i, convert_bits(DType::Float, type, read_bits(type, src, i)));
  }
}

void pad(const Padding& padding, const std::byte* burst, std::byte* dst, Bytes size) {
  std::span<const std::byte> unit = std::as_bytes(std::span(&padding.pattern, 1));
  if (padding.is_filler) {
    unit = padding.first_element.count > 0 ? std::span(burst, padding.first_element.count)
                                           : std::span(&kJunk, 1);
  }
  for (int64_t i = 0; i < size.count; ++i) dst[i] = unit[i % unit.size()];
}

}  // namespace

void execute(const Transfer& transfer, CoreMemory& memory) {
  const Padding& padding = transfer.padding;
  for (int64_t i = 0; i < transfer.bursts; ++i) {
    const std::byte* src = memory.pointer_to(transfer.src + transfer.src_stride * i);
    std::byte* dst = memory.pointer_to(transfer.dst + transfer.dst_stride * i + padding.left);
    if (transfer.widens == DType::None) {
      store_bytes(transfer.atomic, dst, src, transfer.burst);
    } else {
      widen(transfer.widens, dst, src, transfer.burst);
    }
    if ((padding.left + padding.right).count == 0 || (padding.after_last_only && i + 1 < transfer.bursts))
      continue;
    pad(padding, src, dst - padding.left.count, padding.left);
    pad(padding, src, dst + transfer.burst.count, padding.right);
  }
}

void execute(const NdCopy& copy, CoreMemory& memory) {
  copy.for_each_piece([&](Address to, std::optional<Address> from, Bytes size) {
    const void* bytes = from ? static_cast<const void*>(memory.pointer_to(*from)) : &copy.pad;
    std::memcpy(memory.pointer_to(to), bytes, size.count);
  });
}

}  // namespace aicsim
