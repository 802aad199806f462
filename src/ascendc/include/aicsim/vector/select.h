// Compare, Select and the compare mask register.
#pragma once

#include "aicsim/core/config_value.h"
#include "aicsim/vector/arithmetic_config.h"
#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace aicsim::api {

template <class T>
AICSIM_API LaneSource tensor_or_number(const AscendC::LocalTensor<T>& tensor) {
  return tensor;
}
template <class T>
AICSIM_API LaneSource tensor_or_number(const T& number) {
  static_assert(kDTypeOf<T> != DType::None, "expected a LocalTensor or a number");
  return LaneSource::scalar(number);
}

// The two sources of Compares or Select, each of which is a tensor or a number.
struct SourcePair {
  template <class Src0, class Src1>
  AICSIM_API SourcePair(const Src0& first, const Src1& second, int scalar_index = -1)
      : src0(tensor_or_number(first)), src1(tensor_or_number(second)), scalar_tensor(scalar_index) {}
  // With only one source given, the second is the scalar in the compare mask register.
  AICSIM_API explicit SourcePair(const LaneSource& first) : src0(first) {}

  LaneSource src0;
  LaneSource src1;
  int scalar_tensor = -1;  // Of two tensors, the one (0 or 1) whose first element serves as the scalar.
};

void compare(const LocalView& dst, const LocalView& src0, const LocalView& src1, AscendC::CMPMODE mode,
             const LaneRequest& request, const AscendC::BinaryRepeatParams& strides = {});
void compare_scalar(const char* api, const LocalView& dst, const SourcePair& sources, AscendC::CMPMODE mode,
                    const LaneRequest& request, const AscendC::UnaryRepeatParams& strides = {});
void compare_into_register(const LocalView& src0, const LocalView& src1, AscendC::CMPMODE mode,
                           const LaneRequest& request, const AscendC::BinaryRepeatParams& strides);
void get_compare_mask(const LocalView& dst);
void set_compare_mask(const LocalView& src);
// If `selector` is null, the compare mask register holds the selecting bits, or their address.
void select(const LocalView& dst, const LocalView* selector, const SourcePair& sources, AscendC::SELMODE mode,
            const LaneRequest& request, const AscendC::BinaryRepeatParams& strides = {});

// The value of a comparison such as `src0 < src1`. The call is made when this is assigned to a tensor.
struct PendingComparison {
  LocalView src0;
  LocalView src1;
  AscendC::CMPMODE mode;

  void assign_to(const LaneSource& dst) const;
};

}  // namespace aicsim::api

namespace AscendC {

template <class T, class U>
AICSIM_API void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                        CMPMODE cmpMode, uint32_t count) {
  aicsim::api::compare(dst.view(), src0.view(), src1.view(), cmpMode,
                       aicsim::api::LaneRequest::counted(count));
}

// clang-format off
AICSIM_MASKED(Compare, (class T, class U, bool isSetMask = true),
              (const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode),
              (const BinaryRepeatParams& repeatParams), {
  aicsim::api::compare(dst.view(), src0.view(), src1.view(), cmpMode,
                       aicsim::api::LaneRequest::masked(mask, repeatTime, isSetMask), repeatParams);
})

AICSIM_EACH_MASK(AICSIM_CALL, uint64_t, Compare, (class T, bool isSetMask = true),
                 (const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE cmpMode),
                 (const BinaryRepeatParams& repeatParams), {
  aicsim::api::compare_into_register(src0.view(), src1.view(), cmpMode,
                                     aicsim::api::LaneRequest::masked(mask, 1, isSetMask), repeatParams);
})
// clang-format on

#define AICSIM_COMPARISON(symbol, mode)                                                   \
  template <class T>                                                                      \
  AICSIM_API aicsim::api::PendingComparison operator symbol(const LocalTensor<T>& src0,   \
                                                            const LocalTensor<T>& src1) { \
    return {src0.view(), src1.view(), CMPMODE::mode};                                     \
  }
AICSIM_COMPARISON(<, LT)
AICSIM_COMPARISON(>, GT)
AICSIM_COMPARISON(==, EQ)
AICSIM_COMPARISON(<=, LE)
AICSIM_COMPARISON(>=, GE)
AICSIM_COMPARISON(!=, NE)
#undef AICSIM_COMPARISON

template <class T>
AICSIM_API void GetCmpMask(const LocalTensor<T>& dst) {
  aicsim::api::get_compare_mask(dst.view());
}

template <class T>
AICSIM_API void SetCmpMask(const LocalTensor<T>& src) {
  aicsim::api::set_compare_mask(src.view());
}

// clang-format off
// Compares and Select each have two families of overloads. One takes a tensor and then a scalar. The flexible
// one takes a tensor or a scalar for either source, and its config says which of two tensors is the scalar.
#define AICSIM_FLEXIBLE_TYPES class T = BinaryDefaultType, class U = BinaryDefaultType
#define AICSIM_FLEXIBLE_CONFIG \
  const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class Dst, class Src0, class Src1, \
  class = std::enable_if_t<aicsim::api::kIsLocalTensor<Dst>>

#define AICSIM_COMPARE_SCALAR(Name, CountTemplate, MaskTemplate, Operands, scalar_index)                    \
  AICSIM_CALL(Name, CountTemplate, Operands, (uint32_t count), {                                            \
    aicsim::api::compare_scalar(#Name, dst.view(), {src0, src1, scalar_index}, cmpMode,                     \
                                aicsim::api::LaneRequest::counted(count));                                  \
  })                                                                                                        \
  AICSIM_MASKED(Name, MaskTemplate, Operands, (const UnaryRepeatParams& repeatParams), {                    \
    aicsim::api::compare_scalar(#Name, dst.view(), {src0, src1, scalar_index}, cmpMode,                     \
                                aicsim::api::LaneRequest::masked(mask, repeatTime, isSetMask), repeatParams); \
  })
#define AICSIM_COMPARES(Name)                                                                               \
  AICSIM_COMPARE_SCALAR(Name, (class T, class U), (class T, class U, bool isSetMask = true),                \
                        (const LocalTensor<U>& dst, const LocalTensor<T>& src0,                             \
                         T src1, CMPMODE cmpMode), 1)                                                       \
  AICSIM_COMPARE_SCALAR(Name, (AICSIM_FLEXIBLE_TYPES, bool isSetMask = true, AICSIM_FLEXIBLE_CONFIG),       \
                        (AICSIM_FLEXIBLE_TYPES, bool isSetMask = true, AICSIM_FLEXIBLE_CONFIG),             \
                        (const Dst& dst, const Src0& src0, const Src1& src1, CMPMODE cmpMode),              \
                        aicsim::api::config_value<config>().scalarTensorIndex)
AICSIM_COMPARES(Compares)
AICSIM_COMPARES(CompareScalar)  // Earlier releases of Ascend C use this name.

// The vendor's manual lists isSetMask as reserved here, so the masked form always sets the mask.
#define AICSIM_SELECT(CountTemplate, MaskTemplate, Operands, scalar_index)                                  \
  AICSIM_CALL(Select, CountTemplate, Operands, (uint32_t count), {                                          \
    aicsim::api::select(dst.view(), &selMask.view(), {src0, src1, scalar_index}, selMode,                   \
                        aicsim::api::LaneRequest::counted(count));                                          \
  })                                                                                                        \
  AICSIM_MASKED(Select, MaskTemplate, Operands, (const BinaryRepeatParams& repeatParams), {                 \
    aicsim::api::select(dst.view(), &selMask.view(), {src0, src1, scalar_index}, selMode,                   \
                        aicsim::api::LaneRequest::masked(mask, repeatTime), repeatParams);                  \
  })
AICSIM_SELECT((class T, class U), (class T, class U, bool isSetMask = true),
              (const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
               T src1, SELMODE selMode), 1)
AICSIM_SELECT((AICSIM_FLEXIBLE_TYPES, AICSIM_FLEXIBLE_CONFIG),
              (AICSIM_FLEXIBLE_TYPES, bool isSetMask = true, AICSIM_FLEXIBLE_CONFIG),
              (const Dst& dst, const LocalTensor<U>& selMask, const Src0& src0, const Src1& src1, SELMODE selMode),
              aicsim::api::config_value<config>().scalarTensorIndex)

#undef AICSIM_SELECT
#undef AICSIM_COMPARES
#undef AICSIM_COMPARE_SCALAR
#undef AICSIM_FLEXIBLE_CONFIG
#undef AICSIM_FLEXIBLE_TYPES

AICSIM_REPEATED(Select, (class T, class U),
                (const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0),
                (const BinaryRepeatParams& repeatParams), {
  aicsim::api::select(dst.view(), &selMask.view(), aicsim::api::SourcePair(src0),
                      SELMODE::VSEL_TENSOR_SCALAR_MODE,
                      aicsim::api::LaneRequest::masked(MASK_PLACEHOLDER, repeatTime, false), repeatParams);
})

AICSIM_REPEATED(Select, (class T, SELMODE selMode),
                (const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1),
                (const BinaryRepeatParams& repeatParams), {
  static_assert(selMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "this form of Select takes two tensors");
  aicsim::api::select(dst.view(), nullptr, {src0, src1}, selMode,
                      aicsim::api::LaneRequest::masked(MASK_PLACEHOLDER, repeatTime, false), repeatParams);
})
// clang-format on

}  // namespace AscendC
