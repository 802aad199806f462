#include <algorithm>
#include <cstring>

#include "compute/copy/stream.h"
#include "compute/prefetch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/copy/stream_simd.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>  // It must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace aicsim::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using LineTag = hn::CappedTag<uint8_t, kHostLineBytes>;

// Copies only whole cache lines, and returns how many bytes it copied.
size_t write_lines(uint8_t* aligned_dst, const uint8_t* src, size_t size) {
  const LineTag tag;
  const size_t lines = size / kHostLineBytes * kHostLineBytes;
  for (size_t at = 0; at < lines; at += hn::Lanes(tag))
    hn::Stream(hn::LoadU(tag, src + at), tag, aligned_dst + at);
  hwy::FlushStream();
  return lines;
}

// `size` is a multiple of the tag's lanes.
template <class Tag>
HWY_INLINE void copy_in_vectors(Tag tag, HostRows<std::byte> dst, HostRows<const std::byte> src, Bytes size,
                                int64_t count) {
  for (int64_t row = 0; row < count; ++row) {
    auto* to = reinterpret_cast<uint8_t*>(dst.first + (dst.pitch * row).count);
    const auto* from = reinterpret_cast<const uint8_t*>(src.first + (src.pitch * row).count);
    for (int64_t at = 0; at < size.count; at += hn::Lanes(tag))
      hn::StoreU(hn::LoadU(tag, from + at), tag, to + at);
  }
}

void copy_rows_on_target(HostRows<std::byte> dst, HostRows<const std::byte> src, Bytes size, int64_t count) {
  if (size.count % kHostLineBytes == 0) return copy_in_vectors(LineTag(), dst, src, size, count);
  if (size.count % kBlockBytes == 0)
    return copy_in_vectors(hn::CappedTag<uint8_t, kBlockBytes>(), dst, src, size, count);
  for (int64_t row = 0; row < count; ++row)
    std::memcpy(dst.first + (dst.pitch * row).count, src.first + (src.pitch * row).count, size.count);
}

}  // namespace aicsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace aicsim {

HWY_EXPORT(write_lines);
HWY_EXPORT(copy_rows_on_target);

// memcpy copies the bytes before the first whole cache line of `dst`, and those after the last.
void stream_out(std::byte* dst, const std::byte* src, Bytes size) {
  size_t done = std::min<size_t>(-reinterpret_cast<uintptr_t>(dst) % kHostLineBytes, size.count);
  std::memcpy(dst, src, done);
  done += HWY_DYNAMIC_DISPATCH(write_lines)(reinterpret_cast<uint8_t*>(dst + done),
                                            reinterpret_cast<const uint8_t*>(src + done), size.count - done);
  std::memcpy(dst + done, src + done, size.count - done);
}

void copy_rows(HostRows<std::byte> dst, HostRows<const std::byte> src, Bytes size, int64_t count) {
  HWY_DYNAMIC_DISPATCH(copy_rows_on_target)(dst, src, size, count);
}

}  // namespace aicsim
#endif
