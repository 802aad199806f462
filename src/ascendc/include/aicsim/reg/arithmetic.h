// The register calls that compute: arithmetic, logic, conversions, comparisons and reductions. Each takes its
// element type from its registers, so the template argument T only has to agree with them.
#pragma once

#include "aicsim/reg/registers.h"

// These macros take the name to declare, and the call that it is. aicsim/reg/older_names.h uses them too.
#define AICSIM_REG_UNARY(Name, fn)                                                                \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U>                   \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, const U& srcReg, const MaskReg& mask) {      \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::fn, U, U, aicsim_reg::flags_of(mode)>, \
                         dstReg.reg, srcReg.reg, nullptr, 0, mask.reg);                           \
  }

#define AICSIM_REG_BINARY(Name, fn)                                                               \
  template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U>                   \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, const U& srcReg0, const U& srcReg1,          \
                                          const MaskReg& mask) {                                  \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::fn, U, U, aicsim_reg::flags_of(mode)>, \
                         dstReg.reg, srcReg0.reg, srcReg1.reg, 0, mask.reg);                      \
  }

#define AICSIM_REG_WITH_SCALAR(Name, bits)                                                                  \
  template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>           \
  AICSIM_API aicsim_reg::IfVector<S> Name(S& dstReg, const S& srcReg, U scalarValue, const MaskReg& mask) { \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Name, S, S, aicsim_reg::flags_of(mode)>,         \
                         dstReg.reg, srcReg.reg, nullptr, bits, mask.reg);                                  \
  }

#define AICSIM_REG_EXP_SUB(Name)                                                                     \
  template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,        \
            MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>                           \
  AICSIM_API aicsim_reg::IfVector<S> Name(S& dstReg, const V& srcReg0, const V& srcReg1,             \
                                          const MaskReg& mask) {                                     \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::ExpSub, S, V, aicsim_reg::flags_of(mode), \
                                           aicsim_reg::slot_of(layout)>,                             \
                         dstReg.reg, srcReg0.reg, srcReg1.reg, 0, mask.reg);                         \
  }

#define AICSIM_REG_MULS_CAST(Name)                                                                           \
  template <class T0 = DefaultType, class T1 = DefaultType, class T2, RegLayout layout = RegLayout::ZERO,    \
            class T3, class T4>                                                                              \
  AICSIM_API aicsim_reg::IfVector<T3> Name(T3& dstReg, const T4& srcReg, T2 scalarValue,                     \
                                           const MaskReg& mask) {                                            \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::MulsCast, T3, T4, 0, aicsim_reg::slot_of(layout), \
                                           aicsim_reg::number_of(RoundMode::CAST_ROUND)>,                    \
                         dstReg.reg, srcReg.reg, nullptr, aicsim_reg::scalar_bits<T4>(scalarValue),          \
                         mask.reg);                                                                          \
  }

#define AICSIM_REG_COMPARES(Name)                                                                          \
  template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>                           \
  AICSIM_API aicsim_reg::IfVector<U> Name(MaskReg& dst, const U& srcReg, S scalarValue,                    \
                                          const MaskReg& mask) {                                           \
    aicsim_reg::compare(aicsim_reg::kCall<aicsim_reg::Fn::Compares, U, U, 0, aicsim_reg::number_of(mode)>, \
                        dst.reg, srcReg.reg, nullptr, aicsim_reg::scalar_bits<U>(scalarValue), mask.reg);  \
  }

#define AICSIM_REG_MOVE(Name)                                                                            \
  template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, class U>                 \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, const U& srcReg, const MaskReg& mask) {             \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Move, U, U, aicsim_reg::flags_of(mode)>,      \
                         dstReg.reg, srcReg.reg, nullptr, 0, mask.reg);                                  \
  }                                                                                                      \
  template <class T = DefaultType, class U>                                                              \
  AICSIM_API aicsim_reg::IfVector<U> Name(U& dstReg, const U& srcReg) {                                  \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Move, U>, dstReg.reg, srcReg.reg, nullptr, 0, \
                         nullptr);                                                                       \
  }

namespace AscendC::Reg {

AICSIM_REG_UNARY(Abs, Abs)
AICSIM_REG_UNARY(Neg, Neg)
AICSIM_REG_UNARY(Relu, Relu)
AICSIM_REG_UNARY(Exp, Exp)
AICSIM_REG_UNARY(Ln, Ln)
AICSIM_REG_UNARY(Log, Log)
AICSIM_REG_UNARY(Log2, Log2)
AICSIM_REG_UNARY(Log10, Log10)
AICSIM_REG_UNARY(Sqrt, Sqrt)
AICSIM_REG_UNARY(Not, Not)
AICSIM_REG_BINARY(Add, Add)
AICSIM_REG_BINARY(Sub, Sub)
AICSIM_REG_BINARY(Mul, Mul)
AICSIM_REG_BINARY(Div, Div)
AICSIM_REG_BINARY(Max, Max)
AICSIM_REG_BINARY(Min, Min)
AICSIM_REG_BINARY(Prelu, Prelu)
AICSIM_REG_BINARY(AbsSub, AbsSub)
AICSIM_REG_BINARY(And, And)
AICSIM_REG_BINARY(Or, Or)
AICSIM_REG_BINARY(Xor, Xor)
AICSIM_REG_BINARY(MulAddDst, MulAddDst)
AICSIM_REG_BINARY(MulDstAdd, MulDstAdd)
AICSIM_REG_WITH_SCALAR(Adds, aicsim_reg::scalar_bits<S>(scalarValue))
AICSIM_REG_WITH_SCALAR(Muls, aicsim_reg::scalar_bits<S>(scalarValue))
AICSIM_REG_WITH_SCALAR(Maxs, aicsim_reg::scalar_bits<S>(scalarValue))
AICSIM_REG_WITH_SCALAR(Mins, aicsim_reg::scalar_bits<S>(scalarValue))
AICSIM_REG_WITH_SCALAR(LeakyRelu, aicsim_reg::scalar_bits<S>(scalarValue))
AICSIM_REG_WITH_SCALAR(Axpy, aicsim_reg::scalar_bits<S>(scalarValue))
AICSIM_REG_WITH_SCALAR(ShiftLefts, static_cast<uint64_t>(static_cast<int16_t>(scalarValue)))
AICSIM_REG_WITH_SCALAR(ShiftRights, static_cast<uint64_t>(static_cast<int16_t>(scalarValue)))
AICSIM_REG_EXP_SUB(ExpSub)
AICSIM_REG_MULS_CAST(MulsCast)
AICSIM_REG_COMPARES(Compares)
AICSIM_REG_MOVE(Move)

// The magnitudes of complex numbers.
template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class Part, const RegTrait& dstTrait, const RegTrait& srcTrait>
AICSIM_API void Abs(RegTensor<Part, dstTrait>& dstReg, const RegTensor<Complex<Part>, srcTrait>& srcReg,
                    const MaskReg& mask) {
  aicsim_reg::lanewise(
      aicsim_reg::kCall<aicsim_reg::Fn::Abs, RegTensor<Part, dstTrait>, RegTensor<Complex<Part>, srcTrait>>,
      dstReg.reg, srcReg.reg, nullptr, 0, mask.reg);
}

#define AICSIM_REG_SHIFT(Name)                                                                            \
  template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,    \
            class S, class V>                                                                             \
  AICSIM_API aicsim_reg::IfVector<S> Name(S& dstReg, const S& srcReg0, const V& srcReg1,                  \
                                          const MaskReg& mask) {                                          \
    static_assert(sizeof(typename S::ActualT) == sizeof(typename V::ActualT) && S::REG_NUM == V::REG_NUM, \
                  "the distances of a shift must be as wide as its elements");                            \
    aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Name, S, S, aicsim_reg::flags_of(mode)>,       \
                         dstReg.reg, srcReg0.reg, srcReg1.reg, 0, mask.reg);                              \
  }
AICSIM_REG_SHIFT(ShiftLeft)
AICSIM_REG_SHIFT(ShiftRight)
#undef AICSIM_REG_SHIFT

#define AICSIM_REG_CARRY(Name)                                                                              \
  template <class T = DefaultType, class U>                                                                 \
  AICSIM_API aicsim_reg::IfVector<U> Name(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1,    \
                                          const MaskReg& mask) {                                            \
    aicsim_reg::add_with_carry(aicsim_reg::kCall<aicsim_reg::Fn::Name##C, U>, carry.reg, dstReg.reg,        \
                               srcReg0.reg, srcReg1.reg, nullptr, mask.reg);                                \
  }                                                                                                         \
  template <class T = DefaultType, class U>                                                                 \
  AICSIM_API aicsim_reg::IfVector<U> Name##C(MaskReg& carry, U& dstReg, const U& srcReg0, const U& srcReg1, \
                                             const MaskReg& carrySrc, const MaskReg& mask) {                \
    aicsim_reg::add_with_carry(aicsim_reg::kCall<aicsim_reg::Fn::Name##C, U>, carry.reg, dstReg.reg,        \
                               srcReg0.reg, srcReg1.reg, carrySrc.reg, mask.reg);                           \
  }
AICSIM_REG_CARRY(Add)
AICSIM_REG_CARRY(Sub)
#undef AICSIM_REG_CARRY

template <class T = DefaultType, class U>
AICSIM_API aicsim_reg::IfVector<U> Mull(U& dstReg0, U& dstReg1, const U& srcReg0, const U& srcReg1,
                                        const MaskReg& mask) {
  aicsim_reg::multiply_long(aicsim_reg::kCall<aicsim_reg::Fn::Mull, U>, dstReg0.reg, dstReg1.reg, srcReg0.reg,
                            srcReg1.reg, mask.reg);
}

template <class T = DefaultType, class U = DefaultType, const CastTrait& trait = aicsim_reg::kDefaultCast,
          class S, class V>
AICSIM_API aicsim_reg::IfVector<S> Cast(S& dstReg, const V& srcReg, const MaskReg& mask) {
  constexpr uint8_t kFlags =
      aicsim_reg::flags_of(trait.mrgMode) | (trait.satMode == SatMode::SAT ? aicsim_reg::kSaturates : 0);
  aicsim_reg::lanewise(
      aicsim_reg::kCall<aicsim_reg::Fn::Cast, S, V, kFlags, aicsim_reg::slot_of(trait.layoutMode),
                        aicsim_reg::number_of(trait.roundMode)>,
      dstReg.reg, srcReg.reg, nullptr, 0, mask.reg);
}

template <class T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
AICSIM_API aicsim_reg::IfVector<S> Truncate(S& dstReg, const S& srcReg, const MaskReg& mask) {
  aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Truncate, S, S, aicsim_reg::flags_of(mode), 0,
                                         aicsim_reg::number_of(roundMode)>,
                       dstReg.reg, srcReg.reg, nullptr, 0, mask.reg);
}

template <class T = DefaultType, class U, class S>
AICSIM_API aicsim_reg::IfVector<S> Duplicate(S& dstReg, U scalarValue) {
  aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Duplicate, S>, dstReg.reg, nullptr, nullptr,
                       aicsim_reg::scalar_bits<S>(scalarValue), nullptr);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class S>
AICSIM_API std::enable_if_t<!std::is_same_v<U, S>, aicsim_reg::IfVector<S>> Duplicate(S& dstReg,
                                                                                      U scalarValue,
                                                                                      const MaskReg& mask) {
  aicsim_reg::lanewise(aicsim_reg::kCall<aicsim_reg::Fn::Duplicate, S, S, aicsim_reg::flags_of(mode)>,
                       dstReg.reg, nullptr, nullptr, aicsim_reg::scalar_bits<S>(scalarValue), mask.reg);
}

template <class T = DefaultType, HighLowPart pos = HighLowPart::LOWEST,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
AICSIM_API aicsim_reg::IfVector<S> Duplicate(S& dstReg, const S& srcReg, const MaskReg& mask) {
  aicsim_reg::broadcast(aicsim_reg::kCall<aicsim_reg::Fn::Duplicate, S, S, aicsim_reg::flags_of(mode),
                                          aicsim_reg::number_of(pos)>,
                        dstReg.reg, srcReg.reg, mask.reg);
}

template <class T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class S>
AICSIM_API aicsim_reg::IfVector<S> Arange(S& dstReg, U scalarValue) {
  aicsim_reg::arange(aicsim_reg::kCall<aicsim_reg::Fn::Arange, S, S, 0, aicsim_reg::number_of(order)>,
                     dstReg.reg, aicsim_reg::scalar_bits<S>(scalarValue));
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
AICSIM_API aicsim_reg::IfVector<U> Compare(MaskReg& dst, const U& srcReg0, const U& srcReg1,
                                           const MaskReg& mask) {
  aicsim_reg::compare(aicsim_reg::kCall<aicsim_reg::Fn::Compare, U, U, 0, aicsim_reg::number_of(mode)>,
                      dst.reg, srcReg0.reg, srcReg1.reg, 0, mask.reg);
}

template <class T = DefaultType, class U>
AICSIM_API aicsim_reg::IfVector<U> Select(U& dstReg, const U& srcReg0, const U& srcReg1,
                                          const MaskReg& mask) {
  aicsim_reg::select(aicsim_reg::kCall<aicsim_reg::Fn::Select, U>, dstReg.reg, srcReg0.reg, srcReg1.reg,
                     mask.reg);
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
AICSIM_API aicsim_reg::IfVector<S> Reduce(S& dstReg, const V& srcReg, const MaskReg& mask) {
  aicsim_reg::reduce(aicsim_reg::kCall<aicsim_reg::Fn::Reduce, S, V, aicsim_reg::flags_of(mode),
                                       aicsim_reg::number_of(type)>,
                     dstReg.reg, srcReg.reg, mask.reg);
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class U, class V>
AICSIM_API aicsim_reg::IfVector<U> ReduceDataBlock(U& dstReg, const V& srcReg, const MaskReg& mask) {
  aicsim_reg::reduce(aicsim_reg::kCall<aicsim_reg::Fn::ReduceDataBlock, U, V, aicsim_reg::flags_of(mode),
                                       aicsim_reg::number_of(type)>,
                     dstReg.reg, srcReg.reg, mask.reg);
}

template <PairReduce type = PairReduce::SUM, class T = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
AICSIM_API aicsim_reg::IfVector<U> PairReduceElem(U& dstReg, const U& srcReg, const MaskReg& mask) {
  aicsim_reg::reduce(aicsim_reg::kCall<aicsim_reg::Fn::PairReduceElem, U, U, aicsim_reg::flags_of(mode)>,
                     dstReg.reg, srcReg.reg, mask.reg);
}

template <class T = DefaultType, class U = DefaultType, HistogramsBinType mode, HistogramsType type, class S,
          class V>
AICSIM_API aicsim_reg::IfVector<V> Histograms(V& dstReg, const S& srcReg, const MaskReg& mask) {
  aicsim_reg::histogram(aicsim_reg::kCall<aicsim_reg::Fn::Histograms, V, S, 0, aicsim_reg::number_of(mode),
                                          aicsim_reg::number_of(type)>,
                        dstReg.reg, srcReg.reg, mask.reg);
}

}  // namespace AscendC::Reg
