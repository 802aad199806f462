#include "compute/reg/register_ops.h"

#include <cmath>
#include <numeric>

#include "compute/lanes/lane_run.h"
#include "compute/vector/lane_order.h"
#include "numeric/element.h"

namespace aicsim {
namespace {

// Calls visit(T{}) with the unsigned type of `width` bytes, so that its loops move whole lanes.
template <class Visit>
auto with_lane_type(int width, Visit visit) {
  switch (width) {
    case 1: return visit(uint8_t{});
    case 2: return visit(uint16_t{});
    case 4: return visit(uint32_t{});
    default: return visit(uint64_t{});
  }
}

template <class T>
using LanesOf = std::array<T, kRegisterBytes / sizeof(T)>;

template <class T>
LanesOf<T> lanes_of(const Register& source) {
  return std::bit_cast<LanesOf<T>>(source.bytes);
}

template <class T>
void set_lanes(Register& result, const LanesOf<T>& lanes) {
  std::memcpy(result.bytes.data(), lanes.data(), kRegisterBytes);
}

void fill_lanes(Register& result, int width, uint64_t bits) {
  with_lane_type(width, [&]<class T>(T /*lane*/) {
    LanesOf<T> lanes;
    lanes.fill(static_cast<T>(bits));
    set_lanes<T>(result, lanes);
  });
}

// The next two move the narrow part of each lane of a conversion to and from elements that lie side by side.
void gather_parts(const RegOp& op, Register& packed, const Register& source) {
  with_lane_type(op.source_bytes(), [&]<class Part>(Part /*part*/) {
    with_lane_type(op.width, [&]<class T>(T /*lane*/) {
      const LanesOf<T> lanes = lanes_of<T>(source);
      LanesOf<Part> parts{};
      for (size_t i = 0; i < std::min(lanes.size(), parts.size()); ++i)
        parts[i] = static_cast<Part>(lanes[i] >> 8 * sizeof(Part) * op.slot);
      set_lanes<Part>(packed, parts);
    });
  });
}

void spread_parts(const RegOp& op, Register& result, const Register& packed) {
  with_lane_type(op.result_bytes(), [&]<class Part>(Part /*part*/) {
    with_lane_type(op.width, [&]<class T>(T /*lane*/) {
      const LanesOf<Part> parts = lanes_of<Part>(packed);
      LanesOf<T> lanes{};
      for (size_t i = 0; i < std::min(lanes.size(), parts.size()); ++i)
        lanes[i] = static_cast<T>(static_cast<T>(parts[i]) << 8 * sizeof(Part) * op.slot);
      set_lanes<T>(result, lanes);
    });
  });
}

template <class T, Shuffle kShuffle>
void shuffle_as(Register& first, Register* second, const Register& a, const Register& b) {
  constexpr unsigned kLanes = kRegisterBytes / sizeof(T);
  const auto sources = std::bit_cast<std::array<T, 2 * size_t{kLanes}>>(std::array{a.bytes, b.bytes});
  LanesOf<T> lanes;
  for (unsigned i = 0; i < kLanes; ++i) lanes[i] = sources[source_lane(kShuffle, i, kLanes)];
  set_lanes<T>(first, lanes);
  if (second == nullptr) return;
  for (unsigned i = 0; i < kLanes; ++i) lanes[i] = sources[source_lane(kShuffle, kLanes + i, kLanes)];
  set_lanes<T>(*second, lanes);
}

// The lanes of a Reduce, as the bits of its result's type.
struct Reduction {
  const RegOp& op;
  std::array<uint64_t, kRegisterBytes / 2> lanes;
  DType type = op.result_type;
  Overflow overflow = op.saturates_floats && type == DType::Half ? Overflow::Saturate : Overflow::Native;

  // Disabled lanes hold this value.
  [[nodiscard]] uint64_t identity() const {
    if (op.reduction == ReduceOp::Sum) return 0;
    return from_double(type, op.reduction == ReduceOp::Max ? -HUGE_VAL : HUGE_VAL);
  }

  [[nodiscard]] uint64_t add(uint64_t left, uint64_t right) const {
    if (!is_floating(type)) return left + right;
    const auto widened = [&](uint64_t bits) {
      if (type != DType::Float) bits = convert_bits(DType::Float, type, bits);
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    };
    const float sum = widened(left) + widened(right);
    if (type == DType::Float && !std::isnan(sum)) return raw_bits(sum);
    return convert_bits(type, DType::Float, raw_bits(sum), Rounding::NearestEven, overflow);
  }

  // Adds neighbours, then neighbouring sums, and so on.
  uint64_t sum(int first, int count) {
    uint64_t* nodes = &lanes[first];
    for (size_t left = count / 2; left > 0; left /= 2) {
      for (size_t node = 0; node < left; ++node) nodes[node] = add(nodes[2 * node], nodes[2 * node + 1]);
    }
    return nodes[0];
  }

  // The first NaN, or else the first of the extreme values. -0 is less than +0.
  [[nodiscard]] int extreme(int first, int count) const {
    const LaneOrder order(type);
    const auto rank = [&](uint64_t bits) { return std::pair(order.key(bits), (bits & order.sign) == 0); };
    int best = first;
    for (int lane = first; lane < first + count; ++lane) {
      if (order.is_nan(lanes[lane])) return lane;
      const auto ordering = rank(lanes[lane]) <=> rank(lanes[best]);
      if (op.reduction == ReduceOp::Max ? std::is_gt(ordering) : std::is_lt(ordering)) best = lane;
    }
    return best;
  }
};

}  // namespace

LaneUnit::LaneUnit(const RegOp& op)
    : op_(op),
      changes_width_(op.source_bytes() != op.result_bytes()),
      spreads_scalar_(op.has_scalar && is_floating(op.type) && !op.is_bitwise() &&
                      op.opcode != RegOpcode::Index) {
  // Bitwise operations treat every type alike, and 32-bit lanes have a SIMD form.
  const bool as_words = op.is_bitwise() && !op.has_scalar;
  instr_.src[0].type = instr_.src[1].type = as_words ? DType::UInt32 : op.type;
  instr_.dst.type = as_words ? DType::UInt32 : op.result_type;
  instr_.op = op.lane_op;
  instr_.rounding = op.rounding;
  instr_.saturates_floats = op.saturates_floats;
  instr_.wraps_integers = op.wraps_integers;
  instr_.flushes_subnormals = op.flushes_subnormals;
  instr_.fused = true;
  const size_t last = facts_of(op.lane_op).inputs == LaneInputs::A ? 0 : 1;
  instr_.kinds[0] = SourceKind::Vector;
  instr_.kinds.at(last) = op.has_scalar && !spreads_scalar_ ? SourceKind::Immediate : SourceKind::Vector;
  count_ = kRegisterBytes * 8 / std::max(bits_of(instr_.src[0].type), bits_of(instr_.dst.type));
}

void LaneUnit::run(Register& result, const Register& a, const Register& b, const Register& old,
                   uint64_t scalar) {
  if (op_.opcode == RegOpcode::Index && !is_floating(op_.type)) {
    return with_lane_type(op_.width, [&]<class T>(T /*lane*/) {
      LanesOf<T> lanes;
      std::iota(lanes.begin(), lanes.end(), static_cast<T>(scalar));
      set_lanes<T>(result, lanes);
    });
  }
  if (spreads_scalar_ && scalar != instr_.scalar) fill_lanes(scalars_, op_.source_bytes(), scalar);
  instr_.scalar = scalar;
  const auto compute = [&](Register& into, const Register& first, const Register& second) {
    const auto bytes = [&](size_t i, const Register& source) {
      return instr_.kinds.at(i) == SourceKind::Vector ? source.bytes.data() : nullptr;
    };
    run_lanes(instr_,
              {into.bytes.data(), {bytes(0, first), bytes(1, spreads_scalar_ ? scalars_ : second)}, count_});
  };
  if (instr_.reads_dst()) result = old;
  if (!changes_width_) return compute(result, a, b);
  Register packed;
  if (op_.result_bytes() < op_.width) {
    compute(packed, a, b);
    return spread_parts(op_, result, packed);
  }
  gather_parts(op_, packed, a);
  if (instr_.kinds[1] == SourceKind::None) return compute(result, packed, packed);
  Register other;
  gather_parts(op_, other, b);
  compute(result, packed, other);
}

void blend(Register& result, const ByteSet& chosen, const Register& yes, const Register& no) {
  static constexpr auto kBytesOfBits = [] {
    std::array<uint64_t, 256> table{};
    for (size_t bits = 0; bits < table.size(); ++bits) {
      for (size_t byte = 0; byte < 8; ++byte) table[bits] |= (bits >> byte & 1) * 0xFF << 8 * byte;
    }
    return table;
  }();
  for (int at = 0; at < kRegisterBytes; at += 8) {
    const uint64_t taken = kBytesOfBits[chosen.bits(at, 8)];
    result.set_lane(at, 8, (yes.lane(at, 8) & taken) | (no.lane(at, 8) & ~taken));
  }
}

void shuffle_lanes(const RegOp& op, Register& first, Register* second, const Register& a, const Register& b) {
  with_lane_type(op.width, [&]<class T>(T /*lane*/) {
    using enum Shuffle;
    switch (op.shuffle) {
      case None: return shuffle_as<uint64_t, None>(first, second, a, b);
      case First: return shuffle_as<T, First>(first, second, a, b);
      case Last: return shuffle_as<T, Last>(first, second, a, b);
      case FirstBlock: return shuffle_as<uint64_t, FirstBlock>(first, second, a, b);
      case LaneToBlock: return shuffle_as<T, LaneToBlock>(first, second, a, b);
      case Double: return shuffle_as<T, Double>(first, second, a, b);
      case Reverse: return shuffle_as<T, Reverse>(first, second, a, b);
      case Interleave: return shuffle_as<T, Interleave>(first, second, a, b);
      case Deinterleave: return shuffle_as<T, Deinterleave>(first, second, a, b);
      case SpreadByFour: return shuffle_as<T, SpreadByFour>(first, second, a, b);
      case EveryFourth: return shuffle_as<T, EveryFourth>(first, second, a, b);
    }
  });
}

ByteSet compare_lanes(const RegOp& op, const Register& a, const Register& b, uint64_t scalar) {
  // For each comparison, bits 0 to 3 say whether it holds when a is less, equal, greater and unordered.
  constexpr EnumArray<Comparison, uint64_t, 6> kHolds{{0b0001, 0b0100, 0b0010, 0b0011, 0b0110, 0b1101}};
  const uint64_t holds = kHolds[op.comparison];
  const LaneOrder order(op.type);
  return with_lane_type(op.width, [&]<class T>(T /*lane*/) {
    const LanesOf<T> left = lanes_of<T>(a);
    LanesOf<T> right = lanes_of<T>(b);
    if (op.has_scalar) right.fill(static_cast<T>(scalar));
    ByteSet result;
    for (size_t i = 0; i < left.size(); ++i) {
      const int64_t x = order.key(left[i]);
      const int64_t y = order.key(right[i]);
      const int relation = order.is_nan(left[i]) || order.is_nan(right[i]) ? 3 : int{x >= y} + int{x > y};
      result.add_bits(i * sizeof(T), holds >> relation & 1);
    }
    return result;
  });
}

ByteSet add_with_carry(const RegOp& op, Register& sum, const Register& a, const Register& b,
                       const ByteSet& carry) {
  constexpr int kWidth = sizeof(uint32_t);
  const uint64_t flipped = op.lane_op == LaneOp::Sub ? UINT32_MAX : 0;
  ByteSet carried;
  for (int at = 0; at < kRegisterBytes; at += kWidth) {
    const uint64_t total = a.lane(at, kWidth) + (b.lane(at, kWidth) ^ flipped) + carry.bits(at, 1);
    sum.set_lane(at, kWidth, total);
    carried.add_bits(at, total >> 32);
  }
  return carried;
}

void reduce_lanes(const RegOp& op, Register& low, Register* high, const Register& a, const Register& b,
                  const ByteSet& enabled) {
  Reduction reduction{op, {}};
  const uint64_t identity = reduction.identity();
  with_lane_type(op.width, [&]<class T>(T /*lane*/) {
    const LanesOf<T> lanes = lanes_of<T>(a);
    for (size_t i = 0; i < std::min(lanes.size(), reduction.lanes.size()); ++i) {
      uint64_t bits = lanes[i];
      if (high != nullptr) bits |= b.lane(static_cast<int>(i * sizeof(T)), sizeof(T)) << 32;
      if (op.type != op.result_type) bits = convert_bits(op.result_type, op.type, bits);
      reduction.lanes[i] = enabled.has(i * sizeof(T)) ? bits : identity;
    }
  });
  low = {};
  if (high != nullptr) *high = {};
  const int size = op.reduced_bytes();
  const auto put = [&](int lane, uint64_t bits) {
    low.set_lane(lane * size, size, bits);
    if (high != nullptr) high->set_lane(lane * size, size, bits >> 32);
  };
  const int count = op.group_bytes() / op.width;
  for (int group = 0; group < kRegisterBytes / op.group_bytes(); ++group) {
    if (op.reduction == ReduceOp::Sum) {
      put(group, reduction.sum(group * count, count));
      continue;
    }
    const int best = reduction.extreme(group * count, count);
    put(group, reduction.lanes[best]);
    if (op.group == ReduceGroup::Repeat) put(1, best);
  }
}

void count_bytes(const RegOp& op, Register& result, const Register& a, const Register& old,
                 const ByteSet& enabled) {
  std::array<uint16_t, 256> counts{};
  for (int at = 0; at < kRegisterBytes; ++at) counts[a.lane(at, 1)] += enabled.bits(at, 1);
  if (op.is_cumulative) std::partial_sum(counts.begin(), counts.end(), counts.begin());
  LanesOf<uint16_t> bins = lanes_of<uint16_t>(old);
  for (size_t bin = 0; bin < bins.size(); ++bin) bins[bin] += counts[op.slot * bins.size() + bin];
  set_lanes<uint16_t>(result, bins);
}

int squeeze_lanes(Register& result, const Register& a, const ByteSet& enabled) {
  result = {};
  int size = 0;
  enabled.for_each_range([&](int from, int to) {
    std::memcpy(&result.bytes[size], &a.bytes[from], to - from);
    size += to - from;
  });
  return size;
}

void count_lanes(const RegOp& op, Register& result, const ByteSet& enabled) {
  uint64_t below = 0;
  for (int at = 0; at < kRegisterBytes; at += op.width) {
    result.set_lane(at, op.width, below);
    below += enabled.bits(at, 1);
  }
}

ByteSet bits_to_mask(const RegOp& op, const Register& a) {
  ByteSet mask;
  for (unsigned bit = 0; bit < kRegisterBytes; bit += op.width) {
    const unsigned source = op.source_bit(bit);
    if ((std::to_integer<unsigned>(a.bytes[source / 8]) >> source % 8 & 1) != 0) mask.add(bit, op.width);
  }
  return mask;
}

ByteSet mask_to_bits(const RegOp& op, const ByteSet& mask) {
  ByteSet bits;
  for (unsigned lane = 0; lane * op.width < kRegisterBytes; ++lane)
    bits.add_bits(lane, mask.bits(lane * op.width, 1));
  return bits;
}

}  // namespace aicsim
