// LocalView and GlobalView: a LocalTensor and a GlobalTensor with the element type as a value instead of a
// template argument. The API's templates pass these to their bodies in the simulator, so that a kernel's
// compile has little to instantiate.
#pragma once

#include <cstdint>

#include "aicsim/core/annotate.h"
#include "aicsim/core/constraint.h"
#include "numeric/dtype.h"

// Marks a function of these headers that kernels call. The compiler pass checks its arguments, and does not
// count its body as the kernel's own scalar code.
#define AICSIM_API AICSIM_ANNOTATE("aicsim.api")

namespace AscendC {

// clang-format off
enum class TPosition : uint8_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM,
  C2PIPE2GM, C2PIPE2LOCAL, MAX
};
// clang-format on
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// PrimT<T> is the element type of a tensor of T. That is T itself, unless T is a TensorTrait.
template <class T>
struct PrimTypeOf {
  using type = T;
};
template <class T>
using PrimT = typename PrimTypeOf<T>::type;

}  // namespace AscendC

namespace aicsim::api {

struct LocalView {
  int64_t offset = 0;  // This counts bytes from the start of the position's memory.
  int64_t bytes = 0;
  uint32_t buffer = 0;                                   // The id of the buffer that it lies in.
  AscendC::TPosition position = AscendC::TPosition::GM;  // This is GM until the tensor has memory.
  DType type = DType::None;
  uint32_t element_bytes = 0;
  uint32_t queue_slot = 0;  // The id of the queue buffer that holds the tensor, or 0 if none does.
};

struct GlobalView {
  void* pointer = nullptr;
  uint64_t elements = 0;  // The size given to SetGlobalBuffer, or 0. Only the allocation bounds an access.
  DType type = DType::None;
  bool bypasses_l2 = false;
  uint32_t element_bytes = 0;
};

// A tensor, buffer or queue may be a static variable that all cores share by mistake. These two accessors are
// volatile, which makes the compiler pass report them to the checkers. So the checkers see when one core
// gives such an object its memory and another core uses it.
template <class T>
void store_watched(T& member, T value) {
  *static_cast<volatile T*>(&member) = value;
}
template <class T>
T load_watched(const T& member) {
  return *static_cast<const volatile T*>(&member);
}

// Stores a view, but shows the checkers only its offset and size. Its `buffer` and `queue_slot` may differ
// even between cores that give it the same address.
AICSIM_API inline void store_watched(LocalView& member, const LocalView& value) {
  store_watched(member.offset, value.offset);
  store_watched(member.bytes, value.bytes);
  member = value;
}

// Two 4-bit elements share a byte, so sizes are computed in bits.
template <class T>
inline constexpr int64_t kElementBits = is_4_bit(kDTypeOf<T>) ? 4 : 8 * int64_t{sizeof(AscendC::PrimT<T>)};

// For an element type that aicsim declares but does not model, this names it in the error. Otherwise null.
template <class T>
inline constexpr const char* kLackedType = nullptr;

template <class View>
AICSIM_API constexpr int64_t element_bits(const View& view) {
  return is_4_bit(view.type) ? 4 : 8 * int64_t{view.element_bytes};
}

// Returns a view of the same bytes as elements of type T.
template <class T, class View>
AICSIM_API constexpr View typed_as(View view) {
  view.type = kDTypeOf<T>;
  view.element_bytes = sizeof(AscendC::PrimT<T>);
  return view;
}

}  // namespace aicsim::api
