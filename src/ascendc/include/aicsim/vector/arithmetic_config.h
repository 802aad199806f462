// The template arguments with which newer products tune their arithmetic calls.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

// When a call such as Adds is given two tensors, this says which one's first element is the scalar.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {1};
struct BinaryDefaultType {};

enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class SqrtAlgo {
  INTRINSIC,
  FAST_INVERSE,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class RsqrtAlgo {
  INTRINSIC,
  FAST_INVERSE,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};
enum class DivAlgo {
  INTRINSIC,
  DIFF_COMPENSATION,
  PRECISION_1ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_TRUE,
  PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};

// Declares a config such as ExpConfig. aicsim's results are always within 1 ulp, so the algorithm mostly
// decides whether subnormals are flushed. Sqrt and Rsqrt also have a fast-inverse algorithm, which is
// correctly rounded for sources up to 2^126.
#define AICSIM_ALGORITHM(Name, DEFAULT, flushes, inverts)                          \
  struct Name##Config {                                                            \
    Name##Algo algo = Name##Algo::INTRINSIC;                                       \
    [[nodiscard]] constexpr aicsim::api::LaneOption option() const {               \
      using Algo = Name##Algo;                                                     \
      using aicsim::api::LaneOption;                                               \
      if (algo == Algo::INTRINSIC) return LaneOption::None;                        \
      if (inverts) return LaneOption::FastInverse;                                 \
      return (flushes) ? LaneOption::FlushSubnormals : LaneOption::KeepSubnormals; \
    }                                                                              \
  };                                                                               \
  inline constexpr Name##Config DEFAULT = {};
#define AICSIM_FLUSHES (algo == Algo::PRECISION_1ULP_FTZ_TRUE)
#define AICSIM_INVERTS (algo == Algo::FAST_INVERSE || algo == Algo::PRECISION_0ULP_FTZ_FALSE)

AICSIM_ALGORITHM(Exp, DEFAULT_EXP_CONFIG, AICSIM_FLUSHES, false)
AICSIM_ALGORITHM(Ln, DEFAULT_LN_CONFIG, AICSIM_FLUSHES, false)
AICSIM_ALGORITHM(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, AICSIM_FLUSHES, false)
AICSIM_ALGORITHM(Sqrt, DEFAULT_SQRT_CONFIG, AICSIM_FLUSHES, AICSIM_INVERTS)
AICSIM_ALGORITHM(Rsqrt, DEFAULT_RSQRT_CONFIG, AICSIM_FLUSHES, AICSIM_INVERTS)
AICSIM_ALGORITHM(Div, DEFAULT_DIV_CONFIG, algo < Algo::PRECISION_0ULP_FTZ_FALSE, false)
#undef AICSIM_INVERTS
#undef AICSIM_FLUSHES
#undef AICSIM_ALGORITHM

}  // namespace AscendC
