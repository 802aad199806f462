// Atomics, the accesses with cache hints, and questions about pointers.
#pragma once

#include "aicsim/simt/vectors.h"

namespace aicsim::simt {
namespace detail {

template <class T, class... Types>
inline constexpr bool kIsOneOf = (std::is_same_v<std::remove_cv_t<T>, Types> || ...);
template <class T>
inline constexpr bool kIsWord = std::is_integral_v<T> && sizeof(T) >= 4;
template <class T>
inline constexpr bool kIsWordOrFloats = kIsWord<T> || kIsOneOf<T, float, half2, bfloat16x2_t>;
template <class T>
inline constexpr bool kIsAtomicNumber = kIsWordOrFloats<T> || kIsOneOf<T, half, bfloat16_t>;

template <class T>
inline constexpr DType kElementType = kDTypeOf<T>;
template <class T>
inline constexpr DType kElementType<Pair<T>> = kDTypeOf<T>;

template <class T>
T atomic(api::ThreadAtomic op, const volatile T* address, T value, T expected = {}) {
  const bool moves_bits = op == api::ThreadAtomic::Exchange || op == api::ThreadAtomic::CompareAndSwap;
  const DType type = moves_bits && sizeof(T) == 4 ? DType::UInt32 : kElementType<T>;
  return made_of<T>(__aicsim_warp_atomic(nullptr, 0, address, op, type, 8 * sizeof(T) / bits_of(type),
                                         bits_in(value), bits_in(expected)));
}

// The bytes of a T as one value, so that a volatile access to them is a single one.
template <size_t size>
struct Whole {
  typedef unsigned char Bytes __attribute__((vector_size(size)));  // NOLINT(modernize-use-using)
};

}  // namespace detail

// The C API has scalar atomics of the same names. These win over them, and the runtime serves both callers.
#define AICSIM_PREFERRED __attribute__((enable_if(true, "")))

#define AICSIM_ATOMIC(name, op, is_taken, operand)                                   \
  template <class T>                                                                 \
  detail::Same<T> name(T* address, detail::Same<T> val) AICSIM_PREFERRED {           \
    static_assert(is_taken, #name " does not take elements of this type");           \
    return detail::atomic<detail::Same<T>>(api::ThreadAtomic::op, address, operand); \
  }
AICSIM_ATOMIC(asc_atomic_add, Add, detail::kIsAtomicNumber<T>, val)
AICSIM_ATOMIC(asc_atomic_sub, Add, detail::kIsWordOrFloats<T>, -val)
AICSIM_ATOMIC(asc_atomic_max, Max, detail::kIsAtomicNumber<T>, val)
AICSIM_ATOMIC(asc_atomic_min, Min, detail::kIsAtomicNumber<T>, val)
AICSIM_ATOMIC(asc_atomic_exch, Exchange, detail::kIsWordOrFloats<T>, val)
AICSIM_ATOMIC(asc_atomic_and, And, detail::kIsWord<T>, val)
AICSIM_ATOMIC(asc_atomic_or, Or, detail::kIsWord<T>, val)
AICSIM_ATOMIC(asc_atomic_xor, Xor, detail::kIsWord<T>, val)
AICSIM_ATOMIC(asc_atomic_inc, Increment, detail::kIsWord<T>&& std::is_unsigned_v<T>, val)
AICSIM_ATOMIC(asc_atomic_dec, Decrement, detail::kIsWord<T>&& std::is_unsigned_v<T>, val)
#undef AICSIM_ATOMIC

template <class T>
detail::Same<T> asc_atomic_cas(T* address, detail::Same<T> compare, detail::Same<T> val) AICSIM_PREFERRED {
  static_assert(detail::kIsWordOrFloats<T>, "asc_atomic_cas does not take elements of this type");
  return detail::atomic<detail::Same<T>>(api::ThreadAtomic::CompareAndSwap, address, val, compare);
}
#undef AICSIM_PREFERRED

template <class T>
detail::Same<T> asc_ldca(T* address) {
  return *const_cast<const detail::Same<T>*>(address);
}
template <class T>
void asc_stwt(T* address, detail::Same<T> val) {
  *const_cast<detail::Same<T>*>(address) = val;
}

// These two go around the data cache, as volatile accesses do.
template <class T>
detail::Same<T> asc_ldcg(T* address) {
  using Bytes = typename detail::Whole<sizeof(T)>::Bytes;
  const Bytes bytes = *reinterpret_cast<const volatile Bytes*>(address);
  return __builtin_bit_cast(detail::Same<T>, bytes);
}
template <class T>
void asc_stcg(T* address, detail::Same<T> val) {
  using Bytes = typename detail::Whole<sizeof(T)>::Bytes;
  *reinterpret_cast<volatile Bytes*>(address) = __builtin_bit_cast(Bytes, val);
}

// aicsim takes both to flush the whole data cache.
inline void asc_dcci_single(const volatile void* /*dst*/) { __aicsim_warp_flush(nullptr, 0); }
inline void asc_dcci_entire(const volatile void* /*dst*/) { __aicsim_warp_flush(nullptr, 0); }

inline void asc_nop() { api::idle_thread(15); }

#define AICSIM_ADDRESS_SPACE(Test, space, memory)                                       \
  inline unsigned Test(const volatile void* ptr) {                                      \
    return api::memory_of(ptr) == api::ThreadMemory::memory ? 1 : 0;                    \
  }                                                                                     \
  inline size_t __cvta_generic_to_##space(const volatile void* ptr) {                   \
    return reinterpret_cast<uintptr_t>(ptr) - api::start_of(api::ThreadMemory::memory); \
  }                                                                                     \
  inline void* __cvta_##space##_to_generic(size_t rawbits) {                            \
    return reinterpret_cast<void*>(api::start_of(api::ThreadMemory::memory) + rawbits); \
  }
AICSIM_ADDRESS_SPACE(__isGlobal, global, Gm)
AICSIM_ADDRESS_SPACE(__isUbuf, ubuf, Ub)
AICSIM_ADDRESS_SPACE(__isLocal, local, Stack)
#undef AICSIM_ADDRESS_SPACE

}  // namespace aicsim::simt
