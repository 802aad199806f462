// Conversion between element types.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

enum class RoundMode {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  UNKNOWN,               // for a CastTrait whose conversion loses nothing
  CAST_EVEN = CAST_RINT  // The manual omits this name, which shipped SIMT code gives to Simt::Cast.
};

}  // namespace AscendC

namespace aicsim::api {

void cast(const LocalView& dst, const LaneSource& src, AscendC::RoundMode mode, const LaneLayout& layout);
void truncate(const LocalView& dst, const LaneSource& src, AscendC::RoundMode mode, int64_t count);

}  // namespace aicsim::api

namespace AscendC {

template <class T, class U>
AICSIM_API void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode,
                     uint32_t count) {
  aicsim::api::cast(dst.view(), src, roundMode, aicsim::api::counted_layout(count));
}

// clang-format off
AICSIM_MASKED(Cast, (class T, class U, bool isSetMask = true),
              (const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& roundMode),
              (const UnaryRepeatParams& repeatParams), {
  using namespace aicsim::api;
  cast(dst.view(), src, roundMode, masked_layout(LaneRequest::masked(mask, repeatTime, isSetMask), repeatParams));
})
// clang-format on

template <class T, RoundMode roundMode>
AICSIM_API void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  aicsim::api::truncate(dst.view(), src, roundMode, count);
}

}  // namespace AscendC
