// The arguments of a lane-wise call, such as Add or Cast, as plain structs that the call's body takes.
#pragma once

#include "aicsim/core/types.h"
#include "aicsim/memory/local_tensor.h"
#include "aicsim/vector/call_forms.h"
#include "aicsim/vector/vector_mask.h"

namespace aicsim::api {

template <class T>
using ElementOf = typename AscendC::LocalTensor<T>::PrimType;

// Overloads whose `dst` may have any type use this in an enable_if. Without it they would also match calls
// that are meant for a kernel's own function of the same name.
template <class T>
inline constexpr bool kIsLocalTensor = false;
template <class T>
inline constexpr bool kIsLocalTensor<AscendC::LocalTensor<T>> = true;

// An operand's strides, in 32-byte blocks. A call that takes a count instead of a mask ignores them.
struct LaneStrides {
  uint16_t block = 1;
  uint16_t repeat = 8;
};

struct LaneLayout {
  LaneRequest lanes;
  LaneStrides dst;
  LaneStrides src0;
  LaneStrides src1;
};

AICSIM_API inline LaneLayout counted_layout(int64_t count, bool sets_mask = true) {
  return {LaneRequest::counted(count, sets_mask), {}, {}, {}};
}

AICSIM_API inline LaneLayout masked_layout(const LaneRequest& lanes,
                                           const AscendC::UnaryRepeatParams& strides) {
  const LaneStrides src{strides.srcBlkStride, strides.srcRepStride};
  return {lanes, {strides.dstBlkStride, strides.dstRepStride}, src, src};
}

AICSIM_API inline LaneLayout masked_layout(const LaneRequest& lanes,
                                           const AscendC::BinaryRepeatParams& strides) {
  return {lanes,
          {strides.dstBlkStride, strides.dstRepStride},
          {strides.src0BlkStride, strides.src0RepStride},
          {strides.src1BlkStride, strides.src1RepStride}};
}

// A source operand: a tensor, a tensor's first element used as a scalar, or a scalar.
struct LaneSource {
  enum class Kind : uint8_t { None, Tensor, FirstElement, Scalar };

  LaneSource() = default;
  template <class T>
  AICSIM_API LaneSource(const AscendC::LocalTensor<T>& tensor, Kind use = Kind::Tensor)
      : kind(use), view(tensor.view()) {}

  template <class T>
  AICSIM_API static LaneSource scalar(const T& value) {
    LaneSource source;
    source.kind = Kind::Scalar;
    source.view.type = kDTypeOf<T>;
    source.bits = raw_bits(value);
    return source;
  }

  Kind kind = Kind::None;
  LocalView view;  // For a scalar, only the type is set.
  uint64_t bits = 0;
};

// What a call's config or extra argument asks for. WholeTensor marks a form such as `dst = src0 & src1`.
enum class LaneOption : uint8_t {
  None,
  FlushSubnormals,
  KeepSubnormals,
  RoundShift,
  WholeTensor,
  FastInverse
};

// Checks and issues a lane-wise call. `api` is the call's name, such as "Adds", which decides the operation.
void lanewise(const char* api, const LocalView& dst, const LaneSource& src0, const LaneSource& src1,
              const LaneLayout& layout, LaneOption option = LaneOption::None);

}  // namespace aicsim::api
