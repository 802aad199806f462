// Executes the DMA copies: Transfer, which moves bursts, and NdCopy, which moves elements.
#include <cstring>
#include <span>

#include "compute/copy/atomic.h"
#include "compute/copy/stream.h"
#include "compute/execute.h"
#include "compute/prefetch.h"
#include "memory/arena.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

void widen(DType type, std::byte* dst, const std::byte* src, Bytes size) {
  for (int64_t i = 0; i < size.count / bytes_of(type); ++i) {
    write_bits(DType::Float, dst, i, convert_bits(DType::Float, type, read_bits(type, src, i)));
  }
}

// Writes `size` bytes of padding: the pad value, copies of the first element of the burst, or junk.
void pad(const Padding& padding, const std::byte* burst, std::byte* dst, Bytes size) {
  std::span<const std::byte> unit = std::as_bytes(std::span(&padding.pattern, 1));
  if (padding.is_filler) {
    unit = padding.first_element.count > 0 ? std::span(burst, padding.first_element.count)
                                           : std::span(&kJunk, 1);
  }
  for (size_t i = 0, from = 0; i < static_cast<size_t>(size.count); ++i) {
    dst[i] = unit[from];
    if (++from == unit.size()) from = 0;
  }
}

}  // namespace

void execute(const Transfer& transfer, CoreMemory& memory) {
  const Padding& padding = transfer.padding;
  const std::byte* const first_src = memory.pointer_to(transfer.src);
  std::byte* const first_dst = memory.pointer_to(transfer.dst + padding.left);
  const bool stores = transfer.dst.space == Space::Gm;
  const bool is_plain = stores != (transfer.src.space == Space::Gm) && transfer.atomic.op == AtomicOp::None &&
                        transfer.widens == DType::None;
  const bool is_stream = is_plain && stores && transfer.burst >= kWorthStreaming;
  const bool is_gapless = transfer.src_stride == transfer.burst && transfer.dst_stride == transfer.burst &&
                          (padding.left + padding.right).count == 0;
  // Burst by burst, the `attention` row of tools/bench with --no-check takes 1.05 times as long.
  if (is_plain && is_gapless && !is_stream) {
    std::memcpy(first_dst, first_src, (transfer.burst * transfer.bursts).count);
    return;
  }
  for (int64_t i = 0; i < transfer.bursts; ++i) {
    const std::byte* src = first_src + transfer.src_stride.count * i;
    std::byte* dst = first_dst + transfer.dst_stride.count * i;
    // Without this prefetch, the copy in the `tenfold-unaligned` row of tools/bench is 1.3 times slower.
    if (i + kBurstsAhead < transfer.bursts && !is_stream) {
      const std::byte* ahead = stores ? dst + transfer.dst_stride.count * kBurstsAhead
                                      : src + transfer.src_stride.count * kBurstsAhead;
      prefetch_far(ahead);
      prefetch_far(ahead + transfer.burst.count - 1);
    }
    if (is_stream) {
      stream_out(dst, src, transfer.burst);
    } else if (transfer.widens == DType::None) {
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
