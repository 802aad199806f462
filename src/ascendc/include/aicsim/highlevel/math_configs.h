// The configs of the high-level maths calls, which kernels and the host's size functions share. In each enum
// of algorithms, the first is the default.
#pragma once

#include <cstdint>

// The calls Name(dst, src, ...) that have no config. Listing one here declares it for kernels, and defines
// GetNameMaxMinTmpSize and GetNameTmpBufferFactorSize for the host.
// clang-format off
#define AICSIM_PLAIN_MATH_CALLS(F)                                                                       \
  F(Log) F(Log2) F(Log10) F(Tan) F(Asin) F(Acos) F(Sinh) F(Cosh) F(Asinh) F(Acosh) F(Atanh)              \
  F(Floor) F(Ceil) F(Trunc) F(Frac) F(Sign) F(Erfc) F(Lgamma) F(Digamma)
// clang-format on

namespace AscendC {

enum class SinAlgo : uint8_t { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class CosAlgo : uint8_t { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class AtanAlgo : uint8_t { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class TanhAlgo : uint8_t { INTRINSIC, SUBSECTION_COMPENSATION };
enum class ErfAlgo : uint8_t { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class PowerAlgo : uint8_t { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class FmodAlgo : uint8_t { NORMAL, ITERATION_COMPENSATION };

#define AICSIM_ALGORITHM_CONFIG(Name, default_config) \
  struct Name##Config {                               \
    Name##Algo algo{};                                \
  };                                                  \
  inline constexpr Name##Config default_config{};

AICSIM_ALGORITHM_CONFIG(Sin, defaultSinConfig)
AICSIM_ALGORITHM_CONFIG(Cos, defaultCosConfig)
AICSIM_ALGORITHM_CONFIG(Atan, defaultAtanConfig)
AICSIM_ALGORITHM_CONFIG(Tanh, DEFAULT_TANH_CONFIG)
AICSIM_ALGORITHM_CONFIG(Erf, defaultErfConfig)
AICSIM_ALGORITHM_CONFIG(Power, defaultPowerConfig)
#undef AICSIM_ALGORITHM_CONFIG

inline constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;
struct FmodConfig {
  FmodAlgo algo{};
  uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};

#define AICSIM_REUSE_CONFIG(Name, NAME) \
  struct Name##Config {                 \
    bool isReuseSource = false;         \
  };                                    \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG{};

AICSIM_REUSE_CONFIG(Clamp, CLAMP)
AICSIM_REUSE_CONFIG(Fma, FMA)
AICSIM_REUSE_CONFIG(Rint, RINT)
AICSIM_REUSE_CONFIG(SinCos, SINCOS)
AICSIM_REUSE_CONFIG(IsNan, IS_NAN)
AICSIM_REUSE_CONFIG(IsInf, IS_INF)
AICSIM_REUSE_CONFIG(BitwiseNot, BITWISE_NOT)
AICSIM_REUSE_CONFIG(BitwiseAnd, BITWISE_AND)
AICSIM_REUSE_CONFIG(BitwiseOr, BITWISE_OR)
AICSIM_REUSE_CONFIG(BitwiseXor, BITWISE_XOR)
AICSIM_REUSE_CONFIG(LogicalNot, LOGICAL_NOT)
AICSIM_REUSE_CONFIG(LogicalAnd, LOGICAL_AND)
AICSIM_REUSE_CONFIG(LogicalOr, LOGICAL_OR)
AICSIM_REUSE_CONFIG(LogicalXor, LOGICAL_XOR)
#undef AICSIM_REUSE_CONFIG

// If both sources are tensors, scalarTensorIndex says which one supplies the scalar, as its first element.
struct LogicalAndsConfig {
  bool isReuseSource = false;
  int8_t scalarTensorIndex = 1;
};
inline constexpr LogicalAndsConfig DEFAULT_LOGICAL_ANDS_CONFIG{};

struct LogicalOrsConfig {
  bool isReuseSource = false;
  int8_t scalarTensorIndex = 1;
};
inline constexpr LogicalOrsConfig DEFAULT_LOGICAL_ORS_CONFIG{};

enum class CumSumAlgorithm : uint8_t { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };
struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm{};
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

}  // namespace AscendC
