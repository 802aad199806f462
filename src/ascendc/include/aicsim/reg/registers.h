// The registers of a vector function, and the enumerations that its calls take as template arguments.
#pragma once

#include "aicsim/core/register_functions.h"
#include "aicsim/reg/calls.h"
#include "aicsim/vector/arithmetic_config.h"
#include "aicsim/vector/cast.h"
#include "aicsim/vector/reduce.h"
#include "aicsim/vector/select.h"

namespace aicsim::api::reg {

// In a register, two 4-bit elements make one 8-bit element.
template <class T>
inline constexpr DType kLaneTypeOf = std::is_same_v<T, int4x2_t> ? DType::Int4 : kDTypeOf<T>;

template <class T>
constexpr Element element_of(int registers = 1, bool is_mask = false) {
  return {kLaneTypeOf<T>, sizeof(T), static_cast<uint8_t>(registers), is_mask, 0};
}

// The bits of a scalar operand, once it has the type of the register's elements.
template <class Register, class Scalar>
AICSIM_API uint64_t scalar_bits(Scalar scalar) {
  return raw_bits(static_cast<typename Register::ActualT>(scalar));
}

// The return type of a call that takes only vector registers, so that it hides no other function of its name.
template <class Register>
using IfVector = typename Register::IsVector;

template <class Enum>
constexpr uint8_t number_of(Enum value) {
  return static_cast<uint8_t>(value);
}

}  // namespace aicsim::api::reg

namespace AscendC {

enum class SpecialPurposeReg : uint8_t { AR };
enum class LogAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log2Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class Log10Algo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };

namespace Reg {

namespace aicsim_reg = aicsim::api::reg;

using AscendC::CMPMODE, AscendC::ReduceType, AscendC::RoundMode, AscendC::SpecialPurposeReg;
using AscendC::DivAlgo, AscendC::ExpAlgo, AscendC::LnAlgo, AscendC::SqrtAlgo;
using AscendC::LogAlgo, AscendC::Log2Algo, AscendC::Log10Algo;

struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  using RegType = aicsim_reg::Handle;
  using IsVector = void;
  static constexpr RegTrait trait = regTrait;
  static constexpr int REG_NUM = regTrait.REG_NUM;
  static constexpr aicsim_reg::Element kElement = aicsim_reg::element_of<T>(REG_NUM);

  // Reads the same bits as another type.
  template <class Other, const RegTrait& otherTrait>
  explicit operator RegTensor<Other, otherTrait>() const {
    return {{reg[0]}};
  }

  RegType reg[REG_NUM];
};

struct MaskReg {
  static constexpr aicsim_reg::Element kElement = aicsim_reg::element_of<uint8_t>(1, true);

  aicsim_reg::Handle reg[1];
};

struct AddrReg {
  int32_t offset = 0;  // Both count bytes.
  int32_t step = 0;    // What a pass of the innermost loop adds to the offset.
};

using UnalignRegForLoad = aicsim_reg::UnalignedHandle;
using UnalignRegForStore = aicsim_reg::UnalignedHandle;

enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class HighLowPart { LOWEST, HIGHEST };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };

// clang-format off
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };

enum class LoadDist {
  DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
  DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_UNPACK_B32, DIST_UNPACK4_B8, DIST_BLK, DIST_E2B_B16, DIST_E2B_B32,
  DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_DINTLV_B32
};

enum class StoreDist {
  DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16,
  DIST_FIRST_ELEMENT_B32, DIST_PACK_B16, DIST_PACK_B32, DIST_PACK_B64, DIST_PACK4_B32, DIST_INTLV_B8,
  DIST_INTLV_B16, DIST_INTLV_B32
};
// clang-format on

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};

#define AICSIM_SPECIFIC_MODE(Name, ...)             \
  struct Name##SpecificMode {                       \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING; \
    __VA_ARGS__                                     \
    Name##Algo algo = Name##Algo::INTRINSIC;        \
  };
AICSIM_SPECIFIC_MODE(Exp, )
AICSIM_SPECIFIC_MODE(Ln, )
AICSIM_SPECIFIC_MODE(Log, )
AICSIM_SPECIFIC_MODE(Log2, )
AICSIM_SPECIFIC_MODE(Log10, )
AICSIM_SPECIFIC_MODE(Div, bool precisionMode = false;)
AICSIM_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef AICSIM_SPECIFIC_MODE

}  // namespace Reg
}  // namespace AscendC

namespace aicsim::api::reg {

inline constexpr AscendC::Reg::CastTrait kDefaultCast = {AscendC::Reg::RegLayout::ZERO};

constexpr uint8_t flags_of(AscendC::Reg::MaskMergeMode mode) {
  return mode == AscendC::Reg::MaskMergeMode::MERGING ? kMerges : 0;
}

// aicsim's results are within 1 ulp whatever the algorithm, and exact for Div and Sqrt. So a mode only
// decides whether subnormals are flushed.
template <class Mode>
constexpr uint8_t flags_of(const Mode* mode) {
  using Algo = decltype(mode->algo);
  bool keeps = mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
  if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>)
    keeps = keeps || mode->algo == Algo::PRECISION_0ULP_FTZ_FALSE;
  if constexpr (std::is_same_v<Algo, AscendC::SqrtAlgo>)
    keeps =
        mode->precisionMode || (mode->algo != Algo::INTRINSIC && mode->algo != Algo::PRECISION_1ULP_FTZ_TRUE);
  return flags_of(mode->mrgMode) | (keeps ? kKeepsSubnormals : 0);
}

constexpr uint8_t slot_of(AscendC::Reg::RegLayout layout) {
  return layout == AscendC::Reg::RegLayout::UNKNOWN ? 0 : number_of(layout);
}

// A call as a constant, so that its template only passes eight bytes on.
template <Fn fn, class Dst, class Src = Dst, uint8_t flags = 0, uint8_t choice = 0, uint8_t option = 0>
inline constexpr Call kCall = {fn, Dst::kElement, Src::kElement, choice, option, flags};

// Stands in for a register where a call has only an element type.
template <class T, int registers = 1, bool is_mask = false>
struct Lanes {
  static constexpr Element kElement = element_of<T>(registers, is_mask);
};

}  // namespace aicsim::api::reg
