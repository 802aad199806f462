#include "analysis/results/non_finite_watch.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "numeric/element.h"

namespace aicsim {
namespace {

bool is_watched_type(DType type) {
  return type == DType::Half || type == DType::BFloat16 || type == DType::Float;
}

// Tests eight bytes at a time. Each element's magnitude gets a constant added, chosen so that the sum carries
// into the sign bit exactly when the element is an infinity or a NaN, or with `only_nan` when it is a NaN.
bool holds_non_finite(DType type, const std::byte* bytes, int64_t size, bool only_nan) {
  const uint64_t each = bits_of(type) == 16 ? 0x0001'0001'0001'0001 : 0x0000'0001'0000'0001;
  const uint64_t sign = uint64_t{1} << (bits_of(type) - 1);
  const uint64_t magnitudes = (sign - 1) * each;
  const uint64_t steps = (sign - encoding::format_of(type).infinity - (only_nan ? 1 : 0)) * each;
  uint64_t sums = 0;
  uint64_t word = 0;
  for (; size >= 8; size -= 8, bytes += 8) {
    std::memcpy(&word, bytes, 8);
    sums |= (word & magnitudes) + steps;
  }
  word = 0;
  std::memcpy(&word, bytes, size);
  sums |= (word & magnitudes) + steps;
  return (sums & sign * each) != 0;
}

const std::byte* first_non_finite(DType type, const Access& access, const CoreMemory& memory,
                                  bool only_nan = false) {
  if (!is_watched_type(type) || access.start.space == Space::Spr) return nullptr;
  for (int64_t run = 0; run < access.count; ++run) {
    const std::byte* bytes = memory.pointer_to(access.start + access.stride * run);
    if (!holds_non_finite(type, bytes, access.length.count, only_nan)) continue;
    for (int64_t i = 0; i < access.length.count / bytes_of(type); ++i) {
      const double value = read_double(type, bytes, i);
      if (only_nan ? std::isnan(value) : !std::isfinite(value)) return bytes + i * bytes_of(type);
    }
  }
  return nullptr;
}

}  // namespace

DType watched_result_of(const Instr& instr) {
  const DType result = traits_of(instr).floats.result;
  return is_watched_type(result) ? result : DType::None;
}

const std::byte* first_nan(DType type, const Access& access, const CoreMemory& memory) {
  return first_non_finite(type, access, memory, /*only_nan=*/true);
}

std::string NonFiniteWatch::Culprit::description() const {
  if (inputs == Inputs::NanScalar)
    return fmt::format("the first NaN arose here: {} was given a NaN as its scalar", mnemonic);
  if (inputs == Inputs::Infinity)
    return fmt::format("the first NaN arose here: {} made a NaN from inputs with an infinity", mnemonic);
  return fmt::format("the first NaN or infinity arose here: {} made {} from finite inputs", mnemonic,
                     is_nan ? "a NaN" : "an infinity");
}

void NonFiniteWatch::on_ending(const Executed& executed) {
  watched_ = DType::None;
  if (first_) return;
  const FloatMath types = traits_of(executed.instr).floats;
  if (!is_watched_type(types.result)) return;
  const double scalar = types.scalar == 0 ? 0 : to_double(types.source, types.scalar);
  inputs_ = std::isnan(scalar) ? Inputs::NanScalar : std::isinf(scalar) ? Inputs::Infinity : Inputs::Finite;
  const CoreMemory& memory = data_.up_to_date(executed.ref.core);
  // A multiply-add also reads its destination, which may be wider than its sources.
  const auto is_destination = [&](const Access& read) {
    return std::ranges::any_of(executed.accesses, [&](const Access& other) {
      return other.kind != AccessKind::Read && other.start == read.start;
    });
  };
  for (const Access& access : executed.accesses) {
    if (access.kind != AccessKind::Read && !accumulates(access)) continue;
    const bool holds_results = accumulates(access) || access.start.space == Space::BiasTable ||
                               (types.reads_result && is_destination(access));
    const DType type = holds_results ? types.result : types.source;
    if (first_non_finite(type, access, memory) == nullptr) continue;
    if (first_nan(type, access, memory) != nullptr) return;
    inputs_ = std::max(inputs_, Inputs::Infinity);
  }
  watched_ = types.result;
}

void NonFiniteWatch::on_executed(const Executed& executed) {
  if (watched_ == DType::None) return;
  for (const Access& access : executed.accesses) {
    if (access.kind == AccessKind::Read) continue;
    if (const std::byte* value = first_non_finite(watched_, access, data_.up_to_date(executed.ref.core),
                                                  inputs_ != Inputs::Finite)) {
      first_ = {executed.ref, mnemonic_of(executed.instr), std::isnan(read_double(watched_, value, 0)),
                inputs_};
      return;
    }
  }
}

}  // namespace aicsim
