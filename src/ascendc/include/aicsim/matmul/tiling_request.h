// The types that Matmul's tiling classes take, and the record in which their setters collect a request.
#pragma once

#include <cstdint>

#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

// The enumerators have the values of ge::DataType's, since operators cast from one enum to the other.
enum class DataType : int32_t {
#ifndef DT_FLOAT  // In an operator's kernel these names are macros, as graph/types.h explains.
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_UNDEFINED = 28,
  DT_INT4 = 29,
  DT_HIFLOAT8 = 34,
  DT_FLOAT8_E5M2 = 35,
  DT_FLOAT8_E4M3FN = 36,
  DT_FLOAT8_E8M0 = 37,
  DT_FLOAT4_E2M1 = 40,
  DT_FLOAT4_E1M2 = 41,
#endif
};

enum class TPosition : int32_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  TSCM
};
enum class CubeFormat : int32_t {
  ND,
  NZ,
  ZN,
  ZZ,
  NN,
  ND_ALIGN,
  SCALAR,
  VECTOR,
  COLUMN_MAJOR,
  ROW_MAJOR = ND
};
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion{};
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t mmConfigTypeIn = 1, bool enableL1CacheUBIn = false,  // NOLINT(*-explicit-*)
                     ScheduleType scheduleTypeIn = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse traverseIn = MatrixTraverse::NOSET, bool enVecND2NZIn = false)
      : mmConfigType(mmConfigTypeIn),
        enableL1CacheUB(enableL1CacheUBIn),
        scheduleType(scheduleTypeIn),
        traverse(traverseIn),
        enVecND2NZ(enVecND2NZIn) {}

  int32_t mmConfigType;  // 0 for the Norm template, 1 for MDL
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

}  // namespace matmul_tiling

namespace aicsim::api {

// The setters store their values unchecked, and GetTiling checks them. A value of -1 lets the library choose.
// How the scales of an MX matrix are given. Interleaved ones are [K / 64, M, 2] or [K / 64, N, 2].
enum class ScaleLayout : uint8_t { AsMatrix, InTscm, Interleaved, Other };

struct TilingRequest {
  struct Matrix {
    matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
    matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
    matmul_tiling::DataType type{};  // DT_FLOAT.
    bool transposed = false;
  };
  struct Sides {
    int32_t m = -1;
    int32_t n = -1;
    int32_t k = -1;
  };
  struct Limits {
    Sides fixed;
    Sides least;
    Sides most;
    Sides multiple_of;
  };
  struct Layout {
    int32_t b = 0;
    int32_t s = 0;
    int32_t n = 0;
    int32_t g = 0;
    int32_t d = 0;
  };
  struct Room {
    int32_t l1 = -1;
    int32_t l0c = -1;
    int32_t ub = -1;
    int32_t bias_table = -1;
  };

  matmul_tiling::PlatformInfo platform;
  Room room;
  Matrix a;
  Matrix b;
  Matrix c;
  Matrix bias;
  bool has_bias = false;
  ScaleLayout a_scales = ScaleLayout::AsMatrix;
  ScaleLayout b_scales = ScaleLayout::AsMatrix;
  Sides shape;
  Sides original;  // The whole matrices, from SetOrgShape. `k` is Ka.
  int32_t original_kb = -1;
  Limits share;  // Limits on singleCoreM, singleCoreN and singleCoreK.
  Limits base;   // Limits on baseM, baseN and baseK.
  int32_t cores = -1;
  bool splits_k = false;
  bool is_sparse = false;
  Layout a_layout;
  Layout b_layout;
  Layout c_layout;
  int32_t batch = 0;
  matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
  matmul_tiling::MatrixMadType mad = matmul_tiling::MatrixMadType::NORMAL;
  matmul_tiling::DequantType dequant = matmul_tiling::DequantType::SCALAR;
  matmul_tiling::MatmulConfigParams config;
};

}  // namespace aicsim::api
