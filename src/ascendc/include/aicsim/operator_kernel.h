// The tiling macros that the vendor's build gives to the kernel of an operator project. Such a kernel is
// compiled for one tiling key, which is the macro TILING_KEY_VAR.
#pragma once

#include <cstring>

#include "kernel_operator.h"
#include "kernel_tiling/kernel_tiling.h"

namespace aicsim::api {

// GET_TILING_DATA and its kin copy by way of UB where they can. The COPY_TILING macros use scalar loads.
enum class TilingPath : bool { ScalarLoads, ThroughUb };

template <class T>
struct TilingCopy {
  explicit TilingCopy(const void* tiling, TilingPath path = TilingPath::ThroughUb) {
    if (path == TilingPath::ScalarLoads || !load_tiling(tiling, bytes, sizeof(T)))
      std::memcpy(bytes, tiling, sizeof(T));
  }
  T& get() { return *reinterpret_cast<T*>(bytes); }

  alignas(T) unsigned char bytes[sizeof(T)];
};

// Returns where a tiling lies. The vendor's manual asks for a pointer, but its examples pass the struct.
template <class T>
const void* tiling_address(const T& source) {
  if constexpr (std::is_pointer_v<T>) {
    return source;
  } else {
    return &source;
  }
}

template <class T>
T read_tiling(const void* tiling) {
  return TilingCopy<T>(tiling).get();
}

}  // namespace aicsim::api

#undef TILING_KEY_IS
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// Says which kinds of core the kernel takes under one tiling key. Before compiling, aicsim finds each
// aicsim_task_type in the source, and uses the one whose key equals TILING_KEY_VAR.
#define KERNEL_TASK_TYPE(key, type) aicsim_task_type(TILING_KEY_VAR, key, type)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define __tiling_data_ptr__
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(AicsimTilingData, name, tiling)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  Struct name = ::aicsim::api::read_tiling<Struct>(tiling);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) Struct* name = (Struct*)(tiling);
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling)                                       \
  ::aicsim::api::TilingCopy<decltype(Struct::member)> aicsim_##name(&((Struct*)(tiling))->member); \
  auto& name = aicsim_##name.get();
#define COPY_TILING_WITH_STRUCT(Struct, source, name)                                      \
  ::aicsim::api::TilingCopy<Struct> aicsim_##name(::aicsim::api::tiling_address(source),   \
                                                  ::aicsim::api::TilingPath::ScalarLoads); \
  auto* name = &aicsim_##name.get();
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) \
  COPY_TILING_WITH_STRUCT(Element[count], source, name)
// NOLINTEND(bugprone-macro-parentheses)
