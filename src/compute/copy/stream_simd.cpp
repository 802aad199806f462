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

constexpr size_t kParts = 4;

// The two functions below copy only whole cache lines, and return how many bytes they copied.
size_t read_lines(uint8_t* dst, const uint8_t* src, size_t size) {
  const LineTag tag;
  const size_t part = size / kParts / kHostLineBytes * kHostLineBytes;
  for (size_t line = 0; line < part; line += kHostLineBytes) {
#pragma GCC unroll 4
    for (size_t each = 0; each < kParts; ++each) {
      const size_t start = each * part + line;
#pragma GCC unroll 4
      for (size_t at = 0; at < kHostLineBytes; at += hn::Lanes(tag))
        hn::StoreU(hn::LoadU(tag, src + start + at), tag, dst + start + at);
    }
  }
  return kParts * part;
}

size_t write_lines(uint8_t* aligned_dst, const uint8_t* src, size_t size) {
  const LineTag tag;
  const size_t lines = size / kHostLineBytes * kHostLineBytes;
  for (size_t at = 0; at < lines; at += hn::Lanes(tag))
    hn::Stream(hn::LoadU(tag, src + at), tag, aligned_dst + at);
  hwy::FlushStream();
  return lines;
}

}  // namespace aicsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace aicsim {
namespace {

HWY_EXPORT(read_lines);
HWY_EXPORT(write_lines);

// `in_gm` is whichever of `dst` and `src` lies in GM. `copy_lines` starts at its first cache-line boundary,
// and memcpy copies the bytes left over at both ends.
void stream(std::byte* dst, const std::byte* src, Bytes size, const std::byte* in_gm, auto copy_lines) {
  size_t done = std::min<size_t>(-reinterpret_cast<uintptr_t>(in_gm) % kHostLineBytes, size.count);
  std::memcpy(dst, src, done);
  done += copy_lines(reinterpret_cast<uint8_t*>(dst + done), reinterpret_cast<const uint8_t*>(src + done),
                     size.count - done);
  std::memcpy(dst + done, src + done, size.count - done);
}

}  // namespace

void stream_in(std::byte* dst, const std::byte* src, Bytes size) {
  stream(dst, src, size, src, HWY_DYNAMIC_DISPATCH(read_lines));
}

void stream_out(std::byte* dst, const std::byte* src, Bytes size) {
  stream(dst, src, size, dst, HWY_DYNAMIC_DISPATCH(write_lines));
}

}  // namespace aicsim
#endif
