// The high-level calls that make a tensor from a few numbers: Arange and PhiloxRandom.
#pragma once

#include "aicsim/vector/lanewise_call.h"

namespace AscendC {

using PhiloxKey = uint32_t[2];
using PhiloxCounter = uint32_t[4];

// There are `row` rows of `stride` random numbers, and the first `column` of each are kept.
struct PhiloxRandomParams {
  uint32_t stride;
  uint32_t row;
  uint32_t column;
};

}  // namespace AscendC

namespace aicsim::api::tensor_ops {

void arange(const LocalView& dst, uint64_t first_bits, uint64_t step_bits, int64_t count);
void philox(const LocalView& dst, const AscendC::PhiloxKey& key, const AscendC::PhiloxCounter& counter,
            const AscendC::PhiloxRandomParams& params, int rounds);
// Warns of `params` that the vendor's manual forbids. The PhiloxRandom that takes a count has no such rules.
void check_philox_rows(const AscendC::PhiloxRandomParams& params);

}  // namespace aicsim::api::tensor_ops

namespace AscendC {

template <class T>
AICSIM_API void Arange(const LocalTensor<T>& dst, aicsim::api::ElementOf<T> firstValue,
                       aicsim::api::ElementOf<T> diffValue, int32_t count) {
  aicsim::api::tensor_ops::arange(dst.view(), aicsim::raw_bits(firstValue), aicsim::raw_bits(diffValue),
                                  count);
}

// Earlier releases of Ascend C give Arange this name.
template <class T>
AICSIM_API void ArithProgression(const LocalTensor<T>& dst, aicsim::api::ElementOf<T> firstValue,
                                 aicsim::api::ElementOf<T> diffValue, int32_t count) {
  Arange(dst, firstValue, diffValue, count);
}

template <uint16_t Rounds = 7, class T>
AICSIM_API void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey,
                             const PhiloxCounter& philoxCounter, const PhiloxRandomParams& params) {
  static_assert(Rounds == 7 || Rounds == 10, "PhiloxRandom runs 7 or 10 rounds");
  aicsim::api::tensor_ops::philox(dstLocal.view(), philoxKey, philoxCounter, params, Rounds);
  aicsim::api::tensor_ops::check_philox_rows(params);
}

template <uint16_t Rounds = 7, class T>
AICSIM_API void PhiloxRandom(const LocalTensor<T>& dstLocal, const PhiloxKey& philoxKey,
                             const PhiloxCounter& philoxCounter, uint16_t count) {
  static_assert(Rounds == 7 || Rounds == 10, "PhiloxRandom runs 7 or 10 rounds");
  aicsim::api::tensor_ops::philox(dstLocal.view(), philoxKey, philoxCounter, {count, 1, count}, Rounds);
}

}  // namespace AscendC
