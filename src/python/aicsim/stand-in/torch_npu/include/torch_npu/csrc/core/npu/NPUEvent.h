// Part of aicsim's stand-in for torch_npu, which is not Huawei's: events.
#pragma once

#include <c10/core/Event.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

namespace c10_npu {

class NPUEvent {
 public:
  NPUEvent() = default;
  explicit NPUEvent(unsigned /*flags*/) {}

  void record(const NPUStream& stream = getCurrentNPUStream()) { event_.record(stream); }
  void block(const NPUStream& stream) const { event_.block(stream); }
  [[nodiscard]] bool query() const { return event_.query(); }
  void synchronize() const { event_.synchronize(); }
  [[nodiscard]] float elapsed_time(const NPUEvent& end) const {
    return static_cast<float>(event_.elapsedTime(end.event_));
  }

 private:
  c10::Event event_{c10::DeviceType::PrivateUse1, c10::EventFlag::BACKEND_DEFAULT};
};

}  // namespace c10_npu
