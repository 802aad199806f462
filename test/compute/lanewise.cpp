#include <bit>
#include <cmath>
#include <random>
#include <vector>

#include "compute/core_bench.h"
#include "compute/lanes/lane_run.h"
#include "numeric/element.h"
#include "support/catch.h"

namespace aicsim {
namespace {

using Memory = std::vector<std::byte>;

// Lane by lane, with none of the simulator's loops.
void execute_plainly(const Lanewise& instr, Memory& ub) {
  const auto home = [&](const VectorOperand& operand, int64_t repeat, int64_t lane) {
    return ub.data() + (operand.address + operand.position(repeat, lane)).offset;
  };
  const auto nibble = [](const VectorOperand& operand, int64_t lane) {
    return operand.type == DType::Int4 ? lane % 2 : 0;
  };
  for (int64_t repeat = 0; repeat < instr.lanes.repeats; ++repeat) {
    const LaneMask mask = instr.lanes.mask_of(repeat);
    std::array<uint64_t, kRepeatBytes> results{};
    for (int64_t lane = 0; lane < instr.lanes.width; ++lane) {
      if (!mask[lane]) continue;
      const auto read = [&](const VectorOperand& from) {
        return read_bits(from.type, home(from, repeat, lane), nibble(from, lane));
      };
      const auto source = [&](size_t i) {
        return instr.kinds[i] == SourceKind::Vector ? read(instr.src[i]) : instr.scalar;
      };
      results[lane] =
          lane_result(instr, source(0), source(1), read(instr.dst), repeat * instr.lanes.width + lane);
    }
    for (int64_t lane = 0; lane < instr.lanes.width; ++lane) {
      if (mask[lane])
        write_bits(instr.dst.type, home(instr.dst, repeat, lane), nibble(instr.dst, lane), results[lane]);
    }
  }
}

// The name of a target of this host that leaves other bytes than the plain loop does, or nothing.
std::string disagreeing_target(const Lanewise& instr, const Memory& before) {
  Memory expected = before;
  execute_plainly(instr, expected);
  std::string culprit;
  on_every_target([&](const char* target) {
    Memory actual = before;
    execute_lanewise(instr, actual.data());
    if (actual != expected) culprit = target;
  });
  return culprit;
}

Lanewise dense_instr(LaneOp op, DType to, DType from, int sources, int64_t count, int64_t spacing) {
  const int32_t width = lanes_per_repeat(bits_of(to) > bits_of(from) ? to : from);
  const auto operand = [&](DType type, int64_t slot) {
    return VectorOperand{
        {.space = Space::Ub, .offset = slot * spacing}, type, blocks(1), {width * bits_of(type) / 8}};
  };
  return {.lanes = Lanes::counted(count, width),
          .dst = operand(to, 2),
          .src = {operand(from, 0), operand(from, 1)},
          .kinds = {SourceKind::Vector, sources == 2 ? SourceKind::Vector : SourceKind::None},
          .op = op};
}

struct Signature {
  LaneOp op;
  DType to;
  DType from;
  int sources;
};

std::vector<Signature> all_signatures() {
  using enum LaneOp;
  using enum DType;
  std::vector<Signature> all;
  const auto add = [&](std::initializer_list<LaneOp> ops, std::initializer_list<DType> types, int sources) {
    for (const LaneOp op : ops) {
      for (const DType type : types) all.push_back({op, type, type, sources});
    }
  };
  const auto floats = {Half, BFloat16, Float};
  const auto integers = {Int8, Int16, UInt16, Int32, UInt32, Int64};
  add({Move, Index, Not, Abs, Neg, Relu, Exp, Ln, Log2, Log10, Sqrt, Rsqrt, Reciprocal, RoundToInteger},
      floats, 1);
  add({RsqrtEstimate, ReciprocalEstimate, FastSqrt, FastRsqrt}, {Half, Float}, 1);
  add({Add, Sub, Mul, Div, Max, Min, LeakyRelu, AddRelu, SubRelu, AbsSub, ExpSub, MulAddDst, MulDstAdd,
       MulAddRelu},
      floats, 2);
  add({Move, Index, Not, Abs, Neg, Relu, Reciprocal}, integers, 1);
  add({Add, Sub, Mul, Div, Max, Min, And, Or, Xor, AbsSub, ShiftLeft, ShiftRight, ShiftRightRounded, MulHigh,
       AddRelu, SubRelu, MulAddDst, MulDstAdd, MulAddRelu},
      integers, 2);
  const auto convertible = {Int4, Int8, UInt8, Int16, Int32, Int64, Half, BFloat16, Float};
  for (const DType from : convertible) {
    for (const DType to : convertible) {
      if (from != to && bits_of(from) <= 8 * bits_of(to) && bits_of(to) <= 8 * bits_of(from))
        all.push_back({Convert, to, from, 1});
    }
  }
  all.insert(all.end(), {{MulAddDst, Float, Half, 2},
                         {ExpSub, Float, Half, 2},
                         {AddRelu, Half, Float, 2},
                         {SubRelu, Int8, Half, 2},
                         {Mul, UInt8, Half, 2},
                         {Mul, Half, Float, 2},
                         {Dequantize, Half, Int32, 1},
                         {AddDequantizeRelu, Half, Int32, 2}});
  return all;
}

// A mix of arbitrary bits, edge cases, and small multiples of a quarter, which make ties.
uint64_t any_element(DType type, std::mt19937_64& random) {
  static constexpr std::array kEdges{0.0,     1.0,      65504.0, 65520.0, 0x1p-24,
                                     0x1p-25, 0x1p-149, 0x1p31,  1e300,   double{NAN}};
  const uint64_t bits = random();
  switch (bits >> 62) {
    case 0: return from_double(type, kEdges.at(bits / 2 % kEdges.size()) * (bits % 2 == 0 ? 1 : -1));
    case 1: return from_double(type, static_cast<double>(bits % 1200) / 4 - 150);
    default: return random() & encoding::low_bits(static_cast<int>(bits_of(type)));
  }
}

// Gives the instruction any mask, strides, modes and overlap.
void vary(Lanewise& instr, std::mt19937_64& random) {
  const auto below = [&](int64_t bound) { return static_cast<int64_t>(random() % bound); };
  if (below(2) == 0) {
    LaneMask mask;
    for (size_t lane = 0; lane < mask.size(); ++lane) mask[lane] = below(4) != 0;
    const bool has_nibbles = instr.dst.type == DType::Int4 || instr.src[0].type == DType::Int4;
    if (has_nibbles || below(2) == 0) mask = first_lanes(2 * below(129));
    instr.lanes = Lanes::masked(mask, instr.lanes.width, below(4) == 0 ? 15 + below(4) : below(5));
    for (VectorOperand* operand : {&instr.dst, &instr.src[0], &instr.src[1]}) {
      operand->block_stride = blocks(below(3) + (operand == &instr.dst ? 1 : 0));
      operand->repeat_stride = blocks(below(2) == 0 ? 8 * below(3) : below(17));
    }
  }
  if (below(3) == 0) instr.dst.address = instr.src[1].address + blocks(4 * below(3) - 4);
  const size_t last = instr.kinds[1] == SourceKind::None ? 0 : 1;
  if (instr.op == LaneOp::Index || ((last == 1 || instr.op == LaneOp::Move) && below(3) == 0)) {
    instr.kinds.at(below(4) == 0 ? 0 : last) = SourceKind::Immediate;
  }
  const bool shifts = instr.op == LaneOp::ShiftLeft || instr.op == LaneOp::ShiftRight;
  instr.scalar = shifts ? below(35) : any_element(instr.src[0].type, random);
  if (instr.op == LaneOp::Convert) instr.rounding = static_cast<Rounding>(below(2) * below(6));
  if (instr.op == LaneOp::RoundToInteger) instr.rounding = static_cast<Rounding>(below(5));
  instr.saturates_floats = below(2) == 0;
  instr.fused = below(3) == 0;
  instr.flushes_subnormals = (instr.op == LaneOp::Div || instr.work().cost == VectorCost::Transcendental) &&
                             instr.op != LaneOp::ExpSub && below(3) == 0;
}

TEST_CASE("the signatures that these tests try cover every row of the table of operations") {
  for (size_t row = 0; row < std::size(kLaneOps); ++row) {
    CAPTURE(row, kLaneOps[row].mnemonic);
    const std::vector<Signature> signatures = all_signatures();
    const auto signature = std::ranges::find(signatures, static_cast<LaneOp>(row), &Signature::op);
    REQUIRE((signature != signatures.end()));
    CHECK(signature->sources == (kLaneOps[row].inputs == LaneInputs::A ? 1 : 2));
  }
}

TEST_CASE("every SIMD target gives the plain loop's bytes, in any shape") {
  constexpr int64_t kSpacing = 10240;
  std::mt19937_64 random(7);
  for (const Signature& signature : all_signatures()) {
    Memory ub(3 * kSpacing);
    for (int64_t slot = 0; slot < 3; ++slot) {
      const DType type = slot == 2 ? signature.to : signature.from;
      for (int64_t i = 0; i < kSpacing * 8 / bits_of(type); ++i)
        write_bits(type, &ub[slot * kSpacing], i, any_element(type, random));
    }
    for (int round = 0; round < 24; ++round) {
      const auto count = static_cast<int64_t>(2 * (random() % 600));
      Lanewise instr =
          dense_instr(signature.op, signature.to, signature.from, signature.sources, count, kSpacing);
      vary(instr, random);
      CAPTURE(instr.mnemonic(), instr.operands(), instr.rounding, round);
      CHECK(disagreeing_target(instr, ub).empty());
    }
  }
}

TEST_CASE("every SIMD target converts every 16-bit float, and every tie between two") {
  constexpr int64_t kCodes = 65536;
  for (const DType type : {DType::Half, DType::BFloat16}) {
    CAPTURE(name_of(type));
    Memory ub(3 * 4 * kCodes);
    for (int64_t code = 0; code < kCodes; ++code) write_bits(type, ub.data(), code, code);
    for (const DType to : {DType::Float, DType::Int32, DType::Int8}) {
      CHECK(disagreeing_target(dense_instr(LaneOp::Convert, to, type, 1, kCodes, 4 * kCodes), ub).empty());
    }
    for (const int nudge : {-1, 0, 1}) {
      for (int64_t code = 0; code < kCodes; ++code) {
        const double tie = (to_double(type, code) + to_double(type, code + 1)) / 2;
        write_bits(DType::Float, ub.data(), code, from_double(DType::Float, tie) + nudge);
      }
      CHECK(disagreeing_target(dense_instr(LaneOp::Convert, type, DType::Float, 1, kCodes, 4 * kCodes), ub)
                .empty());
    }
  }
}

TEST_CASE("every SIMD target gives every entry of the estimates' tables, at every exponent") {
  constexpr int64_t kCodes = 65536;
  for (const DType type : {DType::Half, DType::Float}) {
    Memory ub(3 * 4 * kCodes);
    // Of floats, every exponent with each of the first eight fraction bits, and then the subnormals.
    for (const int shift : {15, 7}) {
      for (int64_t code = 0; code < kCodes; ++code)
        write_bits(type, ub.data(), code, type == DType::Half ? code : code << shift);
      for (const LaneOp op : {LaneOp::RsqrtEstimate, LaneOp::ReciprocalEstimate})
        CHECK(disagreeing_target(dense_instr(op, type, type, 1, kCodes, 4 * kCodes), ub).empty());
    }
  }
}

TEST_CASE("exp and ln are within one unit in the last place") {
  const auto error = [](float actual, long double exact) {
    const auto nearest = static_cast<float>(exact);
    if (!std::isfinite(nearest))
      return raw_bits(actual) == raw_bits(nearest) || (std::isnan(actual) && std::isnan(nearest)) ? 0.0L
                                                                                                  : 1e9L;
    return std::isnan(actual)
               ? 1e9L
               : std::fabs(actual - exact) / std::ldexp(1.0L, std::max(std::ilogb(exact), -126) - 23);
  };
  long double worst_exp = 0;
  long double worst_ln = 0;
  for (uint64_t bits = 0; bits < uint64_t{1} << 32; bits += 4099) {
    const auto x = std::bit_cast<float>(static_cast<uint32_t>(bits));
    worst_exp = std::max(worst_exp, error(portable_exp(x), std::exp(static_cast<long double>(x))));
    worst_ln = std::max(worst_ln, error(portable_ln(x), std::log(static_cast<long double>(x))));
  }
  CHECK(worst_exp < 1);
  CHECK(worst_ln < 1);
}

}  // namespace
}  // namespace aicsim
