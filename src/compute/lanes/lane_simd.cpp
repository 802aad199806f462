// Evaluates the formulas of isa/lane_ops.h on the host's SIMD vectors, for the common types. The lanes are
// taken 1024 at a time through three stages: widen to 32 bits, compute, and narrow. Such a chunk stays in the
// host's first-level cache, and the code grows with the number of types plus operations, not their product.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "compute/lanes/lane_run.h"
#include "numeric/element.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compute/lanes/lane_simd.cpp"
#include <hwy/foreach_target.h>  // It must come before highway.h.

#include "compute/simd_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace aicsim::HWY_NAMESPACE {
namespace {

constexpr int64_t kChunk = 1024;

template <class T>
HWY_INLINE void fill(T* out, int64_t count, T value) {
  const TagOf<T> tag;
  for_each_vector(count, [=](int64_t i) HWY_ATTR { hn::StoreU(hn::Set(tag, value), tag, out + i); });
}

// Computes out = formula(a, b, d) in each lane, on floats or on 32-bit integers. `out` may be an input.
// Every NaN gets the same bits, so floats can go straight to their destination.
template <class T, class Formula>
HWY_INLINE void map(T* out, const T* a, const T* b, const T* d, int64_t count, Formula formula) {
  const TagOf<T> tag;
  for_each_vector(count, [=](int64_t i) HWY_ATTR {
    auto result = formula(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), hn::LoadU(tag, d + i));
    if constexpr (std::is_same_v<T, float>) result = with_one_nan(result);
    hn::StoreU(result, tag, out + i);
  });
}

// Computes out = formula(a, b, d) in each lane, on halves.
template <class Formula>
HWY_INLINE void map(uint16_t* out, const uint16_t* a, const uint16_t* b, const uint16_t* d, int64_t count,
                    Formula formula) {
  static_assert(kLaneGroup % (2 * hn::MaxLanes(FloatTag())) == 0);
  const auto step = static_cast<int64_t>(hn::Lanes(FloatTag()));
  const auto at = [=](int64_t i) HWY_ATTR {
    return formula(load_halves(a + i), load_halves(b + i), load_halves(d + i));
  };
  for (int64_t i = 0; i < count; i += 2 * step) {
    const Floats x = at(i);
    const Floats y = at(i + step);
    store_halves(with_one_nan(x), out + i);
    store_halves(with_one_nan(y), out + i + step);
  }
}

// A formula of this type has no SIMD form, which leaves its operation to lane_result().
struct ScalarOnly {};

// Expands to one operation's `case`, which applies the formula if it has a SIMD form. The formula's `a` and
// `b` come from the source arrays `x` and `y`, and its `d` from `held`, the destination's old values.
#define AICSIM_MAP(name, formula)                                                                       \
  case LaneOp::name:                                                                                    \
    return try_map(out, x, y, held, count,                                                              \
                   [&]([[maybe_unused]] Vector a, [[maybe_unused]] Vector b, [[maybe_unused]] Vector d) \
                       HWY_ATTR { return formula; });
#define AICSIM_ON_FLOATS(name, text, with_scalar, inputs, cost, formula, other) AICSIM_MAP(name, formula)
#define AICSIM_ON_INTEGERS(name, text, with_scalar, inputs, cost, other, formula) AICSIM_MAP(name, formula)
#define AICSIM_ON_BITS(name, text, with_scalar, inputs, formula) AICSIM_MAP(name, formula)

template <class T, class Formula>
HWY_INLINE bool try_map(T* out, const T* a, const T* b, const T* d, int64_t count, Formula formula) {
  using Vector = std::conditional_t<std::is_same_v<T, int32_t>, Ints, Floats>;
  constexpr bool kHasSimdForm = std::is_same_v<std::invoke_result_t<Formula, Vector, Vector, Vector>, Vector>;
  if constexpr (kHasSimdForm) map(out, a, b, d, count, formula);
  return kHasSimdForm;
}

bool is_common_float(DType type) {
  return type == DType::Half || type == DType::BFloat16 || type == DType::Float;
}
bool is_common_integer(DType type) {
  return type == DType::Int8 || type == DType::UInt8 || type == DType::Int16 || type == DType::Int32;
}

// Converts the elements to floats in `buffer` and returns it. If they are floats already, returns `from`.
const float* widen(DType type, const void* from, float* buffer, int64_t count) {
  const auto each = [=](auto load) HWY_ATTR {
    for_each_vector(count, [=](int64_t i) HWY_ATTR { hn::StoreU(load(i), FloatTag(), buffer + i); });
    return buffer;
  };
  const auto integers = [=](const auto* values) HWY_ATTR {
    return each([=](int64_t i) HWY_ATTR { return hn::ConvertTo(FloatTag(), load_ints(values + i)); });
  };
  const auto* codes = static_cast<const uint16_t*>(from);
  switch (type) {
    case DType::Half: return each([=](int64_t i) HWY_ATTR { return load_halves(codes + i); });
    case DType::BFloat16: return each([=](int64_t i) HWY_ATTR { return load_bfloats(codes + i); });
    case DType::Int8: return integers(static_cast<const int8_t*>(from));
    case DType::UInt8: return integers(static_cast<const uint8_t*>(from));
    case DType::Int16: return integers(static_cast<const int16_t*>(from));
    case DType::Int32: return integers(static_cast<const int32_t*>(from));
    default: return static_cast<const float*>(from);
  }
}

template <class T>
void narrow_to_integers(T* to, const float* from, int64_t count, Rounding rounding) {
  using Limits = std::numeric_limits<T>;
  for_each_vector(count, [=](int64_t i) HWY_ATTR {
    const Floats x = rounded_to_integer(hn::LoadU(FloatTag(), from + i), rounding);
    // A float cannot hold the largest int32_t, so the clamp stops at the float just below it.
    const float most = sizeof(T) == 4 ? 0x1.fffffep30F : static_cast<float>(Limits::max());
    const Ints value = hn::ConvertTo(IntTag(), clamped(x, Limits::min(), most));
    store_ints(hn::IfThenElse(for_ints(hn::Gt(x, floats(most))), ints(Limits::max()), value), to + i);
  });
}

void narrow(DType type, void* to, const float* from, int64_t count, Rounding rounding, Overflow overflow) {
  const auto each = [=](auto store) HWY_ATTR {
    for_each_vector(count, [=](int64_t i) HWY_ATTR {
      store(storable(hn::LoadU(FloatTag(), from + i), type, overflow), i);
    });
  };
  auto* codes = static_cast<uint16_t*>(to);
  const bool ties_away = rounding == Rounding::NearestAway;
  switch (type) {
    case DType::Half: return each([=](Floats x, int64_t i) HWY_ATTR { store_halves(x, codes + i); });
    case DType::BFloat16:
      return each([=](Floats x, int64_t i) HWY_ATTR { store_bfloats(x, codes + i, ties_away); });
    case DType::Int8: return narrow_to_integers(static_cast<int8_t*>(to), from, count, rounding);
    case DType::UInt8: return narrow_to_integers(static_cast<uint8_t*>(to), from, count, rounding);
    case DType::Int16: return narrow_to_integers(static_cast<int16_t*>(to), from, count, rounding);
    case DType::Int32: return narrow_to_integers(static_cast<int32_t*>(to), from, count, rounding);
    default:
      return each([=](Floats x, int64_t i)
                      HWY_ATTR { hn::StoreU(x, FloatTag(), static_cast<float*>(to) + i); });
  }
}

// The functions that the formulas for floats call. Each must give the same bits as the function of that name
// in lane_result.cpp.
struct FloatVectors {
  using Vector = Floats;
  static constexpr ScalarOnly none{};
  const Lanewise& instr;
  DType type = instr.arithmetic_type();
  Overflow overflow = instr.overflow_of(type);
  bool converts = instr.dst.type != instr.src[0].type;

  static Floats abs(Floats x) { return hn::Abs(x); }
  static Floats neg(Floats x) { return hn::Neg(x); }
  static Floats exp(Floats x) { return exponential(x); }
  static Floats ln(Floats x) { return logarithm(x); }
  static ScalarOnly log2(Floats /*x*/) { return {}; }
  static ScalarOnly log10(Floats /*x*/) { return {}; }
  static Floats sqrt(Floats x) { return hn::Sqrt(x); }
  static Floats reciprocal(Floats x) { return floats(1) / x; }
  static ScalarOnly exact_rsqrt(Floats /*x*/) { return {}; }  // Rounding it correctly takes doubles.
  static Floats huge_to_0(Floats x) { return hn::IfThenZeroElse(x > floats(kFastInverseLimit), x); }
  static Floats if_negative(Floats x, Floats yes, Floats no) {
    return hn::IfThenElse(for_floats(as_ints(x) < ints(0)), yes, no);
  }
  static Floats max(Floats x, Floats y) {
    return hn::IfThenElse(is_number(x), hn::IfThenElse(x == y, x & y, hn::IfThenElse(x > y, x, y)), x);
  }
  [[nodiscard]] HWY_INLINE Floats round_to_integer(Floats x) const {
    return rounded_to_integer(x, instr.rounding);
  }
  [[nodiscard]] HWY_INLINE Floats relu(Floats x) const {
    return converts ? hn::IfThenElseZero(x > floats(0), x) : hn::IfThenZeroElse(x <= floats(0), x);
  }
  [[nodiscard]] HWY_INLINE Floats mul_add(Floats x, Floats y, Floats z) const {
    return instr.fused ? hn::MulAdd(x, y, z) : rounded(x * y) + z;
  }

  // The nearest value of the arithmetic type.
  [[nodiscard]] HWY_INLINE Floats rounded(Floats x) const { return rounded_to(type, overflow, x); }

  // T is float, or uint16_t for halves. Returns false, having done nothing, if there is no SIMD form.
  template <class T>
  bool evaluate(T* out, const T* x, const T* y, const T* held, int64_t count) const {
    switch (instr.op) {
      AICSIM_ARITHMETIC_OPS(AICSIM_ON_FLOATS)
      default: return false;
    }
  }
};

// Computes halves from halves in the default modes in one pass, not three. Returns false for any other case.
// Without this shortcut, the `add` row of tools/bench takes 1.8 times as long.
bool run_halves_at_once(const Lanewise& instr, const LaneRun& run) {
  const auto* x = reinterpret_cast<const uint16_t*>(run.src[0]);
  const auto* y = instr.kinds[1] == SourceKind::None ? x : reinterpret_cast<const uint16_t*>(run.src[1]);
  const bool is_plain =
      instr.rounding == Rounding::NearestEven && !instr.saturates_floats && !instr.flushes_subnormals;
  auto* out = reinterpret_cast<uint16_t*>(run.dst);
  return is_plain && instr.dst.type == DType::Half && instr.src[0].type == DType::Half && x != nullptr &&
         y != nullptr && FloatVectors{instr}.evaluate(out, x, y, out, run.count);
}

// Whether run_floats() handles the instruction's types and modes.
bool suits_floats(const Lanewise& instr) {
  const DType from = instr.src[0].type;
  const DType to = instr.dst.type;
  const bool nearest = instr.rounding == Rounding::NearestEven;
  if (instr.rounding == Rounding::Odd || (instr.wraps_integers && !is_floating(to))) return false;
  if (is_common_integer(from)) {
    // An int32_t is rounded as it becomes a float, and must not be rounded again.
    return instr.op == LaneOp::Convert && nearest &&
           (from == DType::Int32 ? to == DType::Float : is_common_float(to));
  }
  if (!is_common_float(from)) return false;
  if (instr.op == LaneOp::RoundToInteger || to == DType::Float || is_common_integer(to)) return true;
  return is_common_float(to) &&
         (nearest || (to == DType::BFloat16 && instr.rounding == Rounding::NearestAway));
}

// Gives `values` with subnormals flushed to zero, in `buffer`, if the instruction is in that mode.
const float* flushed(const Lanewise& instr, const float* values, float* buffer, int64_t count) {
  if (!instr.flushes_subnormals) return values;
  const float least = instr.arithmetic_type() == DType::Half ? 0x1p-14F : 0x1p-126F;
  map(buffer, values, values, values, count, [=](Floats x, Floats /*b*/, Floats /*d*/) HWY_ATTR {
    return hn::IfThenElse(hn::Abs(x) < floats(least), with_sign(floats(0), x), x);
  });
  return buffer;
}

// Widens, computes and narrows the lanes. Returns false, having written nothing, if there is no SIMD form.
bool run_floats(const Lanewise& instr, const LaneRun& run) {
  const FloatVectors vectors{instr};
  alignas(64) std::array<std::array<float, kChunk>, 3> buffers;
  float* out = buffers[2].data();
  for (size_t i = 0; i < run.src.size(); ++i) {
    if (run.src[i] != nullptr || instr.kinds[i] == SourceKind::None) continue;
    const auto scalar = static_cast<float>(to_double(instr.src[i].type, instr.scalar));
    fill(buffers[i].data(), std::min(run.count, kChunk), scalar);
  }
  const bool needs_narrowing = instr.dst.type != DType::Float || instr.flushes_subnormals;
  for (int64_t first = 0; first < run.count; first += kChunk) {
    const int64_t count = std::min(kChunk, run.count - first);
    const auto source = [&](size_t i) HWY_ATTR {
      float* buffer = buffers[i].data();
      const DType type = instr.src[i].type;
      const float* values =
          run.src[i] == nullptr ? buffer : widen(type, run.src[i] + first * bytes_of(type), buffer, count);
      return flushed(instr, values, buffer, count);
    };
    const float* a = source(0);
    std::byte* dst = run.dst + first * bytes_of(instr.dst.type);
    if (instr.op != LaneOp::Convert) {
      const float* b = instr.kinds[1] == SourceKind::None ? a : source(1);
      const float* held = instr.reads_dst() ? widen(vectors.type, dst, out, count) : a;
      if (!vectors.evaluate(needs_narrowing ? out : reinterpret_cast<float*>(dst), a, b, held, count))
        return false;
      if (!needs_narrowing) continue;
      a = flushed(instr, out, out, count);
      const auto round = [&](Floats x, Floats /*b*/, Floats /*d*/) HWY_ATTR { return vectors.rounded(x); };
      if (instr.dst.type != vectors.type) map(out, a, a, a, count, round);
    }
    narrow(instr.dst.type, dst, a, count, instr.rounding, instr.overflow_of(instr.dst.type));
  }
  return true;
}

// The functions that the formulas for integers call. A 16-bit lane is extended to 32 bits according to its
// sign, and only the low 16 bits of its result are kept. Shifts take their distance from the scalar.
struct IntegerVectors {
  using Vector = Ints;
  static constexpr ScalarOnly none{};
  const Lanewise& instr;
  bool is_signed = is_signed_integer(instr.dst.type);
  int spare_bits = 32 - static_cast<int>(bits_of(instr.dst.type));
  int distance = static_cast<int>(instr.scalar);

  static Ints invert(Ints x) { return hn::Not(x); }
  static Ints neg(Ints x) { return ints(0) - x; }
  static Ints product(Ints x, Ints y) { return x * y; }
  static Ints mul_add(Ints x, Ints y, Ints z) { return x * y + z; }
  static ScalarOnly quotient(auto /*x*/, Ints /*y*/) { return {}; }
  static ScalarOnly high_product(Ints /*x*/, Ints /*y*/) { return {}; }
  static ScalarOnly round_right(Ints /*x*/, Ints /*by*/) { return {}; }
  [[nodiscard]] Ints abs(Ints x) const { return is_signed ? hn::Abs(x) : x; }
  // Flipping the top bit lets a signed comparison order unsigned lanes.
  [[nodiscard]] Ints flipped(Ints x) const { return is_signed ? x : x ^ ints(INT32_MIN); }
  [[nodiscard]] Ints max(Ints x, Ints y) const { return flipped(hn::Max(flipped(x), flipped(y))); }
  [[nodiscard]] Ints min(Ints x, Ints y) const { return flipped(hn::Min(flipped(x), flipped(y))); }
  [[nodiscard]] Ints relu(Ints x) const {
    return is_signed ? hn::IfThenZeroElse(hn::ShiftLeftSame(x, spare_bits) < ints(0), x) : x;
  }
  [[nodiscard]] Ints shift_left(Ints x, Ints /*by*/) const {
    const Ints sign = ints(is_signed ? INT32_MIN >> spare_bits : 0);
    return (sign & x) | hn::AndNot(sign, hn::ShiftLeftSame(x, distance));
  }
  [[nodiscard]] Ints shift_right(Ints x, Ints /*by*/) const {
    return hn::ShiftRightSame(x, distance) & ints(static_cast<int32_t>(is_signed ? ~0U : ~0U >> distance));
  }

  // Returns false, having done nothing, if there is no SIMD form.
  bool evaluate(int32_t* out, const int32_t* x, const int32_t* y, const int32_t* held, int64_t count) const {
    const bool shifts = instr.op == LaneOp::ShiftLeft || instr.op == LaneOp::ShiftRight;
    if (shifts && (instr.kinds[1] == SourceKind::Vector || instr.scalar >= bits_of(instr.dst.type)))
      return false;
    switch (instr.op) {
      AICSIM_BITWISE_OPS(AICSIM_ON_BITS)
      AICSIM_ARITHMETIC_OPS(AICSIM_ON_INTEGERS)
      default: return false;
    }
  }
};

#undef AICSIM_MAP
#undef AICSIM_ON_FLOATS
#undef AICSIM_ON_INTEGERS
#undef AICSIM_ON_BITS

template <class T>
bool run_integers(const Lanewise& instr, const LaneRun& run) {
  alignas(64) std::array<std::array<int32_t, kChunk>, 3> buffers;
  const std::array<const std::byte*, 3> inputs{run.src[0], run.src[1], run.dst};
  int32_t* out = buffers[0].data();
  for (int64_t first = 0; first < run.count; first += kChunk) {
    const int64_t count = std::min(kChunk, run.count - first);
    for (size_t input = 0; input < (instr.reads_dst() ? 3 : 2); ++input) {
      int32_t* buffer = buffers[input].data();
      if (inputs[input] == nullptr) {
        fill<int32_t>(buffer, count, static_cast<T>(instr.scalar));
        continue;
      }
      const T* from = reinterpret_cast<const T*>(inputs[input]) + first;
      for_each_vector(count,
                      [=](int64_t i) HWY_ATTR { hn::StoreU(load_ints(from + i), IntTag(), buffer + i); });
    }
    if (!IntegerVectors{instr}.evaluate(out, out, buffers[1].data(), buffers[2].data(), count)) return false;
    auto* to = reinterpret_cast<std::conditional_t<sizeof(T) == 2, uint16_t, int32_t>*>(run.dst) + first;
    for_each_vector(count, [=](int64_t i) HWY_ATTR {
      store_ints(load_ints(out + i) & ints(sizeof(T) == 2 ? 0xFFFF : -1), to + i);
    });
  }
  return true;
}

bool run_move(const Lanewise& instr, const LaneRun& run) {
  const uint32_t width = bits_of(instr.dst.type);
  const int64_t size = run.count * width / 8;
  if (run.src[0] != nullptr) {
    std::memmove(run.dst, run.src[0], size);
    return true;
  }
  if (width < 8) return false;
  const uint64_t pattern = instr.scalar * (~uint64_t{0} / encoding::low_bits(static_cast<int>(width)));
  const hn::CappedTag<uint64_t, kLaneGroup / 8> tag;
  auto* words = reinterpret_cast<uint64_t*>(run.dst);
  for (int64_t i = 0; i < size / 8; i += hn::Lanes(tag)) hn::StoreU(hn::Set(tag, pattern), tag, words + i);
  return true;
}

}  // namespace

bool run_on_target(const Lanewise& instr, const LaneRun& run) {
  if (instr.op == LaneOp::Move) return run_move(instr, run);
  const DType type = instr.src[0].type;
  // A fused multiply-add must round only once. Here that needs the host's FMA and a 32-bit float result.
  const bool fuses = is_floating(type) && instr.reads_dst() && instr.fused;
  if (fuses && (!HWY_NATIVE_FMA || instr.dst.type != DType::Float)) return false;
  if (run_halves_at_once(instr, run)) return true;
  if (suits_floats(instr)) return run_floats(instr, run);
  if (instr.dst.type != type) return false;
  switch (type) {
    case DType::Int16: return run_integers<int16_t>(instr, run);
    case DType::UInt16: return run_integers<uint16_t>(instr, run);
    case DType::Int32:
    case DType::UInt32: return run_integers<int32_t>(instr, run);
    default: return false;
  }
}

#if HWY_TARGET == HWY_STATIC_TARGET
float exp_of(float x) { return hn::GetLane(exponential(floats(x))); }
float ln_of(float x) { return hn::GetLane(logarithm(floats(x))); }
#endif

}  // namespace aicsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace aicsim {

HWY_EXPORT(run_on_target);
HWY_EXPORT(widen);
HWY_EXPORT(narrow);

bool run_simd(const Lanewise& instr, const LaneRun& run) {
  return HWY_DYNAMIC_DISPATCH(run_on_target)(instr, run);
}
void widen_floats(DType type, const uint16_t* from, float* to, int64_t count) {
  HWY_DYNAMIC_DISPATCH(widen)(type, from, to, count);
}
void narrow_floats(DType type, const float* from, uint16_t* to, int64_t count, Overflow overflow) {
  HWY_DYNAMIC_DISPATCH(narrow)(type, to, from, count, Rounding::NearestEven, overflow);
}
float portable_exp(float x) { return HWY_STATIC_DISPATCH(exp_of)(x); }
float portable_ln(float x) { return HWY_STATIC_DISPATCH(ln_of)(x); }

}  // namespace aicsim
#endif
