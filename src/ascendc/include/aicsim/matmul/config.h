// The compile-time arguments of Matmul: its matrices' types, its MatmulConfig and a constant tiling.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "aicsim/core/types.h"
#include "kernel_tiling/kernel_tiling.h"

// Kernels write these names both with and without AscendC::, so they are global and also imported there.
enum class CubeFormat : uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR };
enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode : uint8_t { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode : uint8_t { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode : uint8_t { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 15,
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): kernels initialise it in this order
struct MatmulConfig {
  bool doNorm = false;
  bool doBasicBlock = false;
  bool doMultiDataLoad = false;
  uint32_t basicM = 0;
  uint32_t basicN = 0;
  uint32_t basicK = 0;
  bool intrinsicsCheck = false;
  bool isNBatch = false;
  bool enVecND2NZ = false;
  bool doSpecialBasicBlock = false;
  uint32_t doMTE2Preload = 0;
  uint32_t singleCoreM = 0;
  uint32_t singleCoreN = 0;
  uint32_t singleCoreK = 0;
  uint32_t stepM = 0;
  uint32_t stepN = 0;
  uint32_t baseMN = 0;
  uint32_t singleCoreMN = 0;
  bool enUnitFlag = true;
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
  bool doIBShareNorm = false;
  bool doSpecialMDL = false;
  bool enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true;
  bool enableGetTensorC = true;
  bool enableSetOrgShape = true;
  bool enableSetBias = true;
  bool enableSetTail = true;
  bool enableQuantVector = true;
  bool enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true;
  bool enableUBReuse = true;
  bool enableL1CacheUB = false;
  bool intraBlockPartSum = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false;
  bool isBiasBatch = true;
  bool enableStaticPadZeros = false;
  bool isPartialOutput = false;
  bool enableMixDualMaster = false;
  bool isA2B2Shared = false;
  bool isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false;
  bool isCO1Shared = false;
  uint32_t sharedCO1BufferSize = 64 * 1024;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
  bool enableL1BankConflictOptimise = false;
  bool enableRelu = false;
};

struct MatmulShapeParams {
  uint32_t singleCoreM = 0;
  uint32_t singleCoreN = 0;
  uint32_t singleCoreK = 0;
  uint32_t basicM = 0;
  uint32_t basicN = 0;
  uint32_t basicK = 0;
};

struct MatmulQuantParams {
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
};

struct MatmulBatchParams {
  bool isNBatch = false;
  BatchMode batchMode = BatchMode::NONE;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
};

struct MatmulFuncParams {
  bool intrinsicsLimit = false;
  bool enVecND2NZ = false;
  bool enableDoubleCache = false;
  bool enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true;
  bool enableUBReuse = true;
  bool isPartialOutput = false;
  bool isA2B2Shared = false;
  bool isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false;
  bool enableL1BankConflictOptimise = false;
};

// A tiling known at compile time. A field that is zero comes from the tiling given at run time.
struct MatmulApiStaticTiling : TCubeTiling {
  MatmulConfig cfg;
};

namespace aicsim::api::mm {

constexpr void apply(MatmulConfig& config, const MatmulShapeParams& params) {
  config.singleCoreM = params.singleCoreM;
  config.singleCoreN = params.singleCoreN;
  config.singleCoreK = params.singleCoreK;
  config.basicM = params.basicM;
  config.basicN = params.basicN;
  config.basicK = params.basicK;
}

constexpr void apply(MatmulConfig& config, const MatmulQuantParams& params) {
  config.isPerTensor = params.isPerTensor;
  config.hasAntiQuantOffset = params.hasAntiQuantOffset;
}

constexpr void apply(MatmulConfig& config, const MatmulBatchParams& params) {
  config.isNBatch = params.isNBatch;
  config.batchMode = params.batchMode;
  config.isBiasBatch = params.isBiasBatch;
  config.bmmOutMode = params.bmmOutMode;
}

constexpr void apply(MatmulConfig& config, const MatmulFuncParams& params) {
  config.intrinsicsCheck = params.intrinsicsLimit;
  config.enVecND2NZ = params.enVecND2NZ;
  config.enableDoubleCache = params.enableDoubleCache;
  config.enableL1CacheUB = params.enableL1CacheUB;
  config.doMTE2Preload = params.doMTE2Preload;
  config.iterateOrder = params.iterateOrder;
  config.scheduleType = params.scheduleType;
  config.enableReuse = params.enableReuse;
  config.enableUBReuse = params.enableUBReuse;
  config.isPartialOutput = params.isPartialOutput;
  config.isA2B2Shared = params.isA2B2Shared;
  config.isEnableChannelSplit = params.isEnableChannelSplit;
  config.enableKdimReorderLoad = params.enableKdimReorderLoad;
  config.enableL1BankConflictOptimise = params.enableL1BankConflictOptimise;
}

// The scales of an MX matrix, as MatmulTypeWithScale describes them.
struct ScaleType {
  AscendC::TPosition position = AscendC::TPosition::GM;
  CubeFormat format = CubeFormat::ND;
  bool may_transpose = false;
};

// The bits that a base block takes in L1, with a byte of MX scale for every 32 elements if it has those.
template <class Matrix>
constexpr int64_t bits_in_l1(int64_t elements) {
  return kElementBits<typename Matrix::T> * elements + (Matrix::kIsMx ? elements / 32 * 8 : 0);
}

inline constexpr int32_t kUsualL1Bytes = 512 * 1024;

// Returns how many base blocks (baseM x baseK tiles of A, or baseK x baseN of B) one load into L1 takes along
// K. A and B each get half of L1, split into two buffers.
constexpr int32_t blocks_per_load(const MatmulConfig& config, int64_t block_bits, int64_t l1_bytes) {
  if (block_bits == 0) return 0;
  const int64_t fitting = l1_bytes * 8 / 4 / block_bits;
  const int64_t needed = (config.singleCoreK + config.basicK - 1) / config.basicK;
  if (needed > 0 && needed < fitting) return static_cast<int32_t>(needed);
  return fitting > 0 ? static_cast<int32_t>(fitting) : 1;
}

}  // namespace aicsim::api::mm

template <MatmulConfigMode configMode, class... Params>
constexpr MatmulConfig GetMMConfig(const Params&... params) {
  MatmulConfig config;
  config.doNorm = configMode == MatmulConfigMode::CONFIG_NORM;
  config.doMultiDataLoad = configMode == MatmulConfigMode::CONFIG_MDL;
  config.doSpecialMDL = configMode == MatmulConfigMode::CONFIG_SPECIALMDL;
  config.doIBShareNorm = configMode == MatmulConfigMode::CONFIG_IBSHARE;
  config.enUnitFlag = config.doNorm || config.doIBShareNorm;
  (aicsim::api::mm::apply(config, params), ...);
  return config;
}

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                       bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                       bool isMsgReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                                       bool enUnitFlag = true, bool enableMixDualMaster = false,
                                       BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_NORM>(
      MatmulBatchParams{batchLoop, bmmMode, true, bmmOutMode},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, false, 0, iterateOrder, scheduleType, isMsgReuse});
  config.enUnitFlag = enUnitFlag;
  config.enableMixDualMaster = enableMixDualMaster;
  return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                    uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                    bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true,
                                    bool enableUBReuse = true, bool enableL1CacheUB = false,
                                    bool enableMixDualMaster = false, bool enableKdimReorderLoad = false) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(
      MatmulBatchParams{batchLoop}, MatmulQuantParams{isPerTensor, hasAntiQuantOffset},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, enableL1CacheUB, doMTE2Preload});
  config.enUnitFlag = enUnitFlag;
  config.enableReuse = isMsgReuse;
  config.enableUBReuse = enableUBReuse;
  config.enableMixDualMaster = enableMixDualMaster;
  config.enableKdimReorderLoad = enableKdimReorderLoad;
  return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false) {
  return GetMMConfig<MatmulConfigMode::CONFIG_SPECIALMDL>(
      MatmulBatchParams{batchLoop}, MatmulQuantParams{isPerTensor, hasAntiQuantOffset},
      MatmulFuncParams{intrinsicsLimit, isVecND2NZ, false, false, doMTE2Preload});
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                      bool intrinsicsLimit = false, bool batchLoop = false,
                                      BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
  MatmulConfig config{false, true, false, basicM, basicN, basicK, intrinsicsLimit, batchLoop};
  config.batchMode = bmmMode;
  return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false,
                                            BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_IBSHARE>(
      MatmulBatchParams{batchLoop, bmmMode}, MatmulFuncParams{intrinsicsLimit, isVecND2NZ, isDoubleCache});
  config.enUnitFlag = enUnitFlag;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);

namespace AscendC {

// clang-format off
// NOLINTBEGIN(misc-unused-using-decls)
using ::BatchMode, ::BatchOutMode, ::CubeFormat, ::IterateMode, ::IterateOrder, ::LayoutMode, ::ScheduleType;
using ::MatmulApiStaticTiling, ::MatmulConfig, ::MatmulConfigMode;
using ::MatmulBatchParams, ::MatmulFuncParams, ::MatmulQuantParams, ::MatmulShapeParams;
using ::GetBasicConfig, ::GetIBShareNormConfig, ::GetMDLConfig, ::GetMMConfig, ::GetNormalConfig;
using ::GetSpecialMDLConfig, ::CFG_IBSHARE_NORM, ::CFG_MDL, ::CFG_NORM, ::MM_CFG_BB;
// NOLINTEND(misc-unused-using-decls)
// clang-format on

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
  using T = TYPE;
  static constexpr TPosition pos = POSITION;
  static constexpr CubeFormat format = FORMAT;
  static constexpr bool isTrans = ISTRANS;
  static constexpr LayoutMode layout = LAYOUT;
  static constexpr bool ibShare = IBSHARE;
  static constexpr TPosition srcPos = SRCPOS;
  static constexpr bool kIsSparse = false;
  static constexpr bool kIsMx = false;
  static constexpr const aicsim::api::mm::ScaleType* kMxScales = nullptr;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          TPosition SRCPOS = TPosition::GM, CubeFormat SCALE_FORMAT = FORMAT, bool SCALE_ISTRANS = ISTRANS,
          TPosition SCALE_SRCPOS = SRCPOS>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LayoutMode::NONE, false, SRCPOS> {
  static constexpr TPosition scalePosition = SCALE_POSITION;
  static constexpr CubeFormat scaleFormat = SCALE_FORMAT;
  static constexpr bool isScaleTrans = SCALE_ISTRANS;
  static constexpr TPosition srcScalePos = SCALE_SRCPOS;
  static constexpr bool kIsMx = true;
  static constexpr aicsim::api::mm::ScaleType kScaleType{SCALE_POSITION, SCALE_FORMAT, SCALE_ISTRANS};
  static constexpr const aicsim::api::mm::ScaleType* kMxScales = &kScaleType;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          auto... rest>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS> {
  static constexpr bool kIsSparse = true;
};

// Gives the type of the sums in L0C, for inputs of type T.
template <class T>
struct GetMmDstType {
  static constexpr aicsim::DType kInput = aicsim::kDTypeOf<T>;
  using Type =
      std::conditional_t<kInput == aicsim::DType::Int8 || kInput == aicsim::DType::Int4, int32_t, float>;
};

// A Matmul's config argument has either of these types.
constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

namespace Impl {
inline constexpr int32_t QUEUE_DEPTH = 1;
inline constexpr int32_t L1_SIZE = aicsim::api::mm::kUsualL1Bytes;
}  // namespace Impl

template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& mmCFG,
                                                   int32_t l1Size = aicsim::api::mm::kUsualL1Bytes) {
  using aicsim::api::mm::bits_in_l1, aicsim::api::mm::blocks_per_load;
  MatmulApiStaticTiling tiling{{}, mmCFG};
  tiling.singleCoreM = static_cast<int32_t>(mmCFG.singleCoreM);
  tiling.singleCoreN = static_cast<int32_t>(mmCFG.singleCoreN);
  tiling.singleCoreK = static_cast<int32_t>(mmCFG.singleCoreK);
  tiling.baseM = static_cast<int32_t>(mmCFG.basicM);
  tiling.baseN = static_cast<int32_t>(mmCFG.basicN);
  tiling.baseK = static_cast<int32_t>(mmCFG.basicK);
  const size_t column_bytes =
      (mmCFG.enableSetBias ? sizeof(typename Bias::T) : 0) + (mmCFG.enableQuantVector ? sizeof(uint64_t) : 0);
  const int64_t room = l1Size - tiling.baseN * static_cast<int64_t>(column_bytes);
  tiling.stepM = tiling.stepN = tiling.baseK > 0 ? 1 : 0;
  tiling.stepKa = blocks_per_load(mmCFG, bits_in_l1<A>(int64_t{tiling.baseM} * tiling.baseK), room);
  tiling.stepKb = blocks_per_load(mmCFG, bits_in_l1<B>(int64_t{tiling.baseN} * tiling.baseK), room);
  tiling.depthA1 = 2 * tiling.stepKa;
  tiling.depthB1 = 2 * tiling.stepKb;
  return tiling;
}

}  // namespace AscendC
