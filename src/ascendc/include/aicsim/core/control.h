// The core's CTRL register, which says what becomes of a result that is too large.
#pragma once

#include "aicsim/memory/tensor_view.h"
#include "aicsim/vector/gather.h"
#include "aicsim/vector/vector_mask.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, CAST };

}  // namespace AscendC

namespace aicsim::api {

void set_saturation(AscendC::SaturationMode mode, bool saturates);
bool saturation_of(AscendC::SaturationMode mode);

// These write, read and reset bits `first` to `last` of the register, both included.
void write_control(int first, int last, int64_t value);
int64_t read_control(int first, int last);
void reset_control(int first, int last);

}  // namespace aicsim::api

namespace AscendC {

template <SaturationMode mode>
AICSIM_API void SetSaturationFlag(bool enableSat) {
  aicsim::api::set_saturation(mode, enableSat);
}

template <SaturationMode mode>
AICSIM_API bool GetSaturationFlag() {
  return aicsim::api::saturation_of(mode);
}

template <int8_t startBit, int8_t endBit>
AICSIM_API void SetCtrlSpr(int64_t value) {
  aicsim::api::write_control(startBit, endBit, value);
}

template <int8_t startBit, int8_t endBit>
AICSIM_API int64_t GetCtrlSpr() {
  return aicsim::api::read_control(startBit, endBit);
}

template <int8_t startBit, int8_t endBit>
AICSIM_API void ResetCtrlSpr() {
  aicsim::api::reset_control(startBit, endBit);
}

struct AscendCUtils {
  // Passing 1 lets floats become infinite or NaN, and passing 0 makes them saturate.
  static void SetOverflow(uint64_t overflows);

  template <class T>
  AICSIM_API static void SetMask(int32_t len) {
    SetVectorMask<T>(len);
  }
  template <class T>
  AICSIM_API static void SetMask(uint64_t maskHigh, uint64_t maskLow) {
    SetVectorMask<T>(maskHigh, maskLow);
  }
  AICSIM_API static void ResetMask() { AscendC::ResetMask(); }

  static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
  // Returns the elements in a block of 32 bytes.
  static constexpr int32_t GetC0Count(int32_t elementBytes) { return 32 / elementBytes; }
  // Returns how many elements the last GatherMask kept.
  AICSIM_API static uint64_t GetRsvdCnt() { return aicsim::api::kept_count(); }
};

}  // namespace AscendC
