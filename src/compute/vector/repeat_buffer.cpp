#include "compute/vector/repeat_buffer.h"

#include <cstring>

#include "compute/copy/stream.h"

namespace aicsim {
namespace {

int64_t bytes_in(const VectorOperand& operand, int64_t lanes) { return lanes * bits_of(operand.type) / 8; }

// Calls copy(offset in the buffer, offset in UB, size) for each unbroken piece of the range's first repeat.
void for_each_piece(const VectorOperand& operand, const RepeatRange& range, auto copy) {
  const int64_t start = (operand.address + operand.repeat_stride * range.first).offset;
  for (const LaneSpan& span : range.spans) {
    const int64_t end = bytes_in(operand, span.end);
    for (int64_t from = bytes_in(operand, span.first), to = 0; from < end; from = to) {
      to = operand.block_stride == blocks(1) ? end : std::min(end, round_up(from + 1, kBlockBytes));
      copy(from, start + (operand.block_stride * (from / kBlockBytes)).count + from % kBlockBytes,
           Bytes{to - from});
    }
  }
}

}  // namespace

LaneSpans spans_of(const LaneMask& mask) {
  const auto on = static_cast<int64_t>(mask.count());
  if (on > 0 && mask == first_lanes(on)) return {LaneSpan{0, on}};
  LaneSpans spans;
  for (int64_t lane = 0, seen = 0; seen < on; ++lane) {
    if (!mask[lane]) continue;
    if (spans.empty() || spans.back().end != lane) spans.push_back({lane, lane});
    ++spans.back().end;
    ++seen;
  }
  return spans;
}

RepeatExtents RepeatExtents::of(const VectorOperand& operand, int64_t lanes) {
  const int64_t last_block = bytes_in(operand, lanes - 1) / kBlockBytes;
  return {operand.address.offset, operand.repeat_stride.count,
          (operand.block_stride * last_block).count + kBlockBytes};
}

bool RepeatExtents::may_overtake(const RepeatExtents& other, int64_t repeats) const {
  const int64_t lead = other.start - start;
  const bool apart =
      lead >= stride * (repeats - 1) + extent || -lead >= other.stride * (repeats - 1) + other.extent;
  const bool trails = stride <= other.stride && extent <= lead + other.stride;
  return !apart && !trails;
}

RepeatBuffer::RepeatBuffer(int64_t repeats) {
  std::memset(data(), 0, std::min(repeats, kRepeatsAtOnce) * kRepeatBytes);
}

void RepeatBuffer::load(const VectorOperand& operand, const std::byte* ub, const RepeatRange& range) {
  const Bytes pitch{bytes_in(operand, range.pitch)};
  for_each_piece(operand, range, [&](int64_t here, int64_t in_ub, Bytes size) {
    copy_rows({data() + here, pitch}, {ub + in_ub, operand.repeat_stride}, size, range.count);
  });
}

const std::byte* RepeatBuffer::view(const VectorOperand& operand, const std::byte* ub,
                                    const RepeatRange& range) {
  const bool are_all_on = !range.spans.empty() && range.spans[0].end - range.spans[0].first == range.pitch;
  if (are_all_on && operand.block_stride == blocks(1) &&
      (range.count == 1 || operand.repeat_stride.count == bytes_in(operand, range.pitch)))
    return ub + (operand.address + operand.repeat_stride * range.first).offset;
  load(operand, ub, range);
  return data();
}

void RepeatBuffer::store(const VectorOperand& operand, std::byte* ub, const RepeatRange& range) const {
  const Bytes pitch{bytes_in(operand, range.pitch)};
  for_each_piece(operand, range, [&](int64_t here, int64_t in_ub, Bytes size) {
    copy_rows({ub + in_ub, operand.repeat_stride}, {&bytes_[here], pitch}, size, range.count);
  });
}

}  // namespace aicsim
