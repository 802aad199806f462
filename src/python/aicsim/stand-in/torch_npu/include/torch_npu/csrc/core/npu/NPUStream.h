// Part of aicsim's stand-in for torch_npu, which is not Huawei's: streams.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Stream.h>

#include "torch_npu/csrc/core/npu/NPUFunctions.h"

namespace c10_npu {

class NPUStream {
 public:
  explicit NPUStream(c10::Stream stream) : stream_(stream) {}

  // The argument asks to empty a queue of calls first, and the stand-in has no such queue.
  [[nodiscard]] aclrtStream stream(bool /*empties_queue*/ = true) const { return handle_of(id()); }
  operator aclrtStream() const { return stream(); }

  [[nodiscard]] c10::Stream unwrap() const { return stream_; }
  operator c10::Stream() const { return stream_; }
  [[nodiscard]] c10::StreamId id() const { return stream_.id(); }
  [[nodiscard]] c10::Device device() const { return stream_.device(); }
  [[nodiscard]] c10::DeviceIndex device_index() const { return stream_.device_index(); }

  [[nodiscard]] bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }

  bool operator==(const NPUStream& other) const { return id() == other.id(); }
  bool operator!=(const NPUStream& other) const { return id() != other.id(); }

 private:
  static aclrtStream handle_of(c10::StreamId id);

  c10::Stream stream_;
};

// A device of -1 is the current one.
NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1);
NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1);
NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1);
void setCurrentNPUStream(NPUStream stream);

inline NPUStream getStreamFromPool(bool /*is_urgent*/ = false, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}
inline aclrtStream getCurrentNPUStreamNoWait(c10::DeviceIndex device = -1) {
  return getCurrentNPUStream(device);
}

}  // namespace c10_npu
