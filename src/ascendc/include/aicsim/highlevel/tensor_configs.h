// The options of the reductions, the sorts and TransData, which kernels and the host's size functions share.
#pragma once

#include "aicsim/memory/data_format.h"

namespace AscendC {

// A pattern has a letter for each axis: R for one that is reduced, and A for one that stays.
// clang-format off
enum class ReducePattern : uint32_t {
  AR, RA, R, ARA, ARAR, ARARA, ARARAR, ARARARA, ARARARAR, ARARARARA, RAR, RARA, RARAR, RARARA, RARARAR, RARARARA
};
// clang-format on

enum class SortType : uint8_t { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
  // These two are for GetSortMaxMinTmpSize, but aicsim's sort needs the same space with or without indices.
  bool hasSrcIndex = false;
  bool hasDstIndex = false;
};
inline constexpr SortConfig DEFAULT_SORT_CONFIG{};

enum class TopKMode : uint8_t { TOPK_NORMAL, TOPK_NSMALL };
enum class TopKAlgo : uint8_t { RADIX_SELECT, MERGE_SORT };
enum class TopKOrder : uint8_t { UNSET, LARGEST, SMALLEST };
struct TopKConfig {
  TopKAlgo algo = TopKAlgo::MERGE_SORT;
  TopKOrder order = TopKOrder::UNSET;
  bool sorted = true;
};
inline constexpr TopKConfig defaultTopKConfig{};

struct TransDataConfig {
  DataFormat srcFormat;
  DataFormat dstFormat;
};

}  // namespace AscendC
