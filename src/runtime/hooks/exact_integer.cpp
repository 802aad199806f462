#include "runtime/hooks/exact_integer.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace aicsim {
namespace {

using api::IntegerOp;
using api::Reading;

// Exact values stop growing here, so that the product of two always fits in 128 bits.
constexpr ExactInt kLargestExact = (ExactInt{1} << 63) + INT32_MAX;

ExactInt low_bits(ExactInt value, int bits, bool is_signed) {
  const ExactInt range = ExactInt{1} << bits;
  const ExactInt low = value & (range - 1);
  return is_signed && low >= range / 2 ? low - range : low;
}

// The compiler pass cannot see whether a variable is signed, so a value fits if it fits either way.
bool fits(ExactInt value, int bits) {
  return value == low_bits(value, bits, true) || value == low_bits(value, bits, false);
}

bool has_lost_bits(const ExactInteger& value) {
  return value.exact != value.held && value.exact != low_bits(value.held, value.bits, false);
}

ExactInt exact_result(IntegerOp op, ExactInt left, ExactInt right) {
  switch (op) {
    case IntegerOp::Add: return left + right;
    case IntegerOp::Subtract: return left - right;
    case IntegerOp::Multiply: return left * right;
    case IntegerOp::ShiftLeft: return left * (ExactInt{1} << (right & 63));
    case IntegerOp::Divide: return right == 0 ? left : left / right;
    case IntegerOp::ShiftRight: return left >> (right & 63);
    case IntegerOp::AlignDown: return left & right;
    default: return left;
  }
}

// Returns whether the operation's result depends on whether an operand's top bit is its sign.
bool reads_sign(IntegerOp op) {
  return op == IntegerOp::Widen || op == IntegerOp::Divide || op == IntegerOp::ShiftRight;
}

bool divided_by_zero(const ExactInteger& value) { return value.origin && value.origin->divides_by_zero; }

// Follows the operand that the exact values would have chosen. If an unsigned `left` has wrapped from -8,
// Min(left, tile) gives `tile`, but its exact value is -8. An unsigned -1 is taken as meant: it says "no
// limit".
ExactInteger min_or_max(api::IntegerStep step, const ExactInteger& left, const ExactInteger& right,
                        int64_t held) {
  const auto read = [&](int64_t bits) { return low_bits(bits, step.bits, step.is_signed); };
  const auto meant = [&](const ExactInteger& operand) {
    return operand.origin && operand.exact != -1 ? operand.exact : read(operand.held);
  };
  const bool takes_least = read(held) == std::min(read(left.held), read(right.held));
  const ExactInteger& chosen = (meant(left) < meant(right)) == takes_least ? left : right;
  if (meant(chosen) == read(held) && (!chosen.origin || chosen.exact == -1)) return ExactInteger::plain(held);
  return {held, step.bits, meant(chosen),
          chosen.origin ? chosen.origin
          : left.origin ? left.origin
                        : right.origin};
}

}  // namespace

ExactInteger apply(api::IntegerStep step, const ExactInteger& left, const ExactInteger& right, int64_t held) {
  ExactInteger result{held, step.bits, held};
  const bool divides = step.op == IntegerOp::Divide || step.op == IntegerOp::Remainder;
  if (divided_by_zero(left) || divided_by_zero(right)) {
    result.origin = (divided_by_zero(left) ? left : right).origin;
  } else if (divides && right.held == 0) {
    result.origin = {.divides_by_zero = true};
  }
  if (result.origin || step.op >= IntegerOp::Remainder) return result;
  if (step.op == IntegerOp::AlignDown && !std::has_single_bit(-static_cast<uint64_t>(right.held)))
    return result;
  if (step.op == IntegerOp::MinOrMax) return min_or_max(step, left, right, held);

  if (reads_sign(step.op) && !left.origin && !right.origin) return result;

  const auto computed = [&](bool is_signed) {
    const auto meant = [&](const ExactInteger& operand) {
      return operand.origin || is_signed ? operand.exact : low_bits(operand.held, step.bits, false);
    };
    return std::clamp(exact_result(step.op, meant(left), meant(right)), -kLargestExact, kLargestExact);
  };
  // An ordinary operand of an unsigned operation may be a large number, or a negative one that was converted.
  // Nothing is lost if the result fits under either of those two readings.
  const bool is_ambiguous =
      !step.is_signed && step.op < IntegerOp::Narrow && computed(true) != computed(false);
  if (is_ambiguous && (fits(computed(true), step.bits) || fits(computed(false), step.bits))) return result;
  result.exact = computed(step.is_signed || !(is_ambiguous || reads_sign(step.op)));
  if (result.exact == held && held >= 0) return result;

  const bool loses_bits = !reads_sign(step.op) && (has_lost_bits(result) || step.op == IntegerOp::Narrow);
  for (const ExactInteger* operand : {&right, &left}) {
    if (operand->origin && (!loses_bits || has_lost_bits(*operand))) result.origin = operand->origin;
  }
  if (!result.origin) result.origin = {.exact = result.exact, .bits = step.bits, .is_signed = step.is_signed};
  return result;
}

bool ExactInteger::is_misread(Reading reading) const {
  if (!origin || origin->divides_by_zero) return origin.has_value();
  // A signed byte that is read as unsigned is the usual index of a table of 256.
  const bool is_byte_index = origin->bits == 8 && origin->exact < 0 && fits(origin->exact, 8);
  switch (reading) {
    case Reading::Signed: return exact != held;
    case Reading::Offset: return exact != held && !is_byte_index;
    case Reading::Unsigned: return exact != low_bits(held, bits, false);
    case Reading::Either: return has_lost_bits(*this) && !is_byte_index;
    case Reading::BurstGap: return is_misread(bits < 32 ? Reading::Count : Reading::Either);
    case Reading::Count: return has_lost_bits(*this) || (exact < 0 && !origin->is_signed);
    default: return false;
  }
}

Finding ExactInteger::finding(Reading reading, std::string_view what) const {
  if (origin->divides_by_zero) {
    return {.severity = Severity::Warning,
            .kind = FindingKind::InvalidArgument,
            .message = fmt::format(
                "this divides by zero, and the result, which a chip leaves undefined, reaches {}", what),
            .fix = "test the divisor first"};
  }
  const ExactInt lost = origin->exact;
  const ExactInt kept =
      low_bits(lost, origin->bits, fits(lost, origin->bits) ? lost >= 0 : origin->is_signed);
  const ExactInt read = low_bits(held, bits,
                                 reading == Reading::Signed || reading == Reading::Offset ||
                                     (reading != Reading::Unsigned && exact >= 0 && kept < 0));
  const bool is_below_zero = lost < 0 && fits(lost, origin->bits);
  return {.kind = FindingKind::IntegerOverflow,
          .message = fmt::format("{} does not fit in {} {} bits and becomes {}, so {} is {} instead of {}",
                                 lost, origin->bits,
                                 kept < 0 || (origin->is_signed && !is_below_zero) ? "signed" : "unsigned",
                                 kept, what, read, exact),
          .fix = is_below_zero ? "compare the operands before subtracting, or keep the value in a signed type"
                               : "compute it in a wider type, or split the work into parts that fit"};
}

}  // namespace aicsim
