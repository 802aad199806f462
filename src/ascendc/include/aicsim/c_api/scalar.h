// The C API's scalar calls: on the bits of a word, and on one element of GM.
#pragma once

#include "aicsim/c_api/call.h"
#include "aicsim/core/scalar.h"

namespace aicsim::api::c_api {

template <class Element>
using Bits = std::conditional_t<sizeof(Element) == sizeof(uint64_t), uint64_t, uint32_t>;

// An exchange only moves bits, so it runs on the unsigned type of the element's size.
template <class Element>
AICSIM_API Element exchange(ElementCall call, const Element* address, Element value, Element expected = {}) {
  static_assert(sizeof(Element) == sizeof(Bits<Element>), "an atomic takes elements of 32 or 64 bits");
  return from_raw_bits<Element>(
      call_on_element(call, address, kDTypeOf<Bits<Element>>, raw_bits(value), raw_bits(expected)));
}

// An integer wraps, so that adding the result always equals subtracting the value.
template <class Element>
AICSIM_API Element negated(Element value) {
  if constexpr (std::is_integral_v<Element>) {
    return from_raw_bits<Element>(0 - raw_bits(value));
  } else {
    return from_raw_bits<Element>(raw_bits(value) ^ uint64_t{1} << (8 * sizeof(Element) - 1));
  }
}

}  // namespace aicsim::api::c_api

// clang-format off
AICSIM_C_PLAIN(kAny, int64_t, asc_clz, (uint64_t value), return AscendC::CountLeadingZero(value))
AICSIM_C_PLAIN(kAny, int64_t, asc_ffs, (uint64_t value), return lowest_one(value))
AICSIM_C_PLAIN(kAny, int64_t, asc_ffz, (uint64_t value), return lowest_one(~value))
AICSIM_C_PLAIN(kAny, int64_t, asc_popc, (uint64_t value), return count_ones(value))
AICSIM_C_PLAIN(kAny, int64_t, asc_zero_bits_cnt, (uint64_t value), return count_ones(~value))
AICSIM_C_PLAIN(kAny, int64_t, asc_sflbits, (int64_t value), return AscendC::CountBitsCntSameAsSignBit(value))
AICSIM_C_PLAIN(kAny, uint64_t, asc_set_nthbit, (uint64_t value, int64_t idx), return value | uint64_t{1} << (idx & 63))
AICSIM_C_PLAIN(kAny, uint64_t, asc_clear_nthbit, (uint64_t value, int64_t idx), return value & ~(uint64_t{1} << (idx & 63)))

#define AICSIM_C_ROUND(suffix, mode)                                    \
  AICSIM_C_PLAIN(k3510, int32_t, asc_float2int32_##suffix, (float value), \
                 return AscendC::Cast<float, int32_t, AscendC::RoundMode::mode>(value))
AICSIM_C_ROUND(rn, CAST_RINT)
AICSIM_C_ROUND(rna, CAST_ROUND)
AICSIM_C_ROUND(rd, CAST_FLOOR)
AICSIM_C_ROUND(ru, CAST_CEIL)
#undef AICSIM_C_ROUND

AICSIM_C_CALL(k3510, (class Element), asc_store_dev, (Element* addr, aicsim::api::c_api::Scalar<Element> value),
              call_on(ElementCall::Write, addr, value))

// Each returns what the element held before.
#define AICSIM_C_ATOMIC(name, ...)                                                     \
  template <class Element>                                                             \
  AICSIM_API Element name(Element* address, aicsim::api::c_api::Scalar<Element> value) \
      AICSIM_C_BODY(k3510, name, return __VA_ARGS__)
AICSIM_C_ATOMIC(asc_atomic_add, call_on(ElementCall::Add, address, value))
AICSIM_C_ATOMIC(asc_atomic_sub, call_on(ElementCall::Add, address, c_api::negated(value)))
AICSIM_C_ATOMIC(asc_atomic_max, call_on(ElementCall::Max, address, value))
AICSIM_C_ATOMIC(asc_atomic_min, call_on(ElementCall::Min, address, value))
AICSIM_C_ATOMIC(asc_atomic_and, call_on(ElementCall::And, address, value))
AICSIM_C_ATOMIC(asc_atomic_or, call_on(ElementCall::Or, address, value))
AICSIM_C_ATOMIC(asc_atomic_xor, call_on(ElementCall::Xor, address, value))
AICSIM_C_ATOMIC(asc_atomic_inc, call_on(ElementCall::Increment, address, value))
AICSIM_C_ATOMIC(asc_atomic_dec, call_on(ElementCall::Decrement, address, value))
AICSIM_C_ATOMIC(asc_atomic_exch, c_api::exchange(ElementCall::Exchange, address, value))
#undef AICSIM_C_ATOMIC

template <class Element>
AICSIM_API Element asc_atomic_cas(Element* address, aicsim::api::c_api::Scalar<Element> expected,
                                  aicsim::api::c_api::Scalar<Element> value)
    AICSIM_C_BODY(k3510, asc_atomic_cas, return c_api::exchange(ElementCall::CompareAndSwap, address, value, expected))
    // clang-format on
