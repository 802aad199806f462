// Stops a run in a debugger at the instruction that made its first error. A race or a wrong result shows only
// after the kernel has moved on, so this takes two runs. The first learns which instruction it was. The
// second, which is identical, raises SIGTRAP when that instruction is issued. Both need
// DeviceOptions::in_step, under which a kernel's code does not run ahead of its simulated core.
#pragma once

#include "runtime/device.h"

namespace aicsim {

class ErrorTrap final : public Observer, public LaunchHook {
 public:
  // The instruction or scalar access to stop at.
  struct Point {
    // `launch` stays -1 if the error is reported while the kernel is still at the faulty line. The second run
    // then stops when the error is reported.
    int launch = -1;
    int core = 0;
    uint64_t sequence = 0;
    // Scalar accesses share the next instruction's sequence number, so the line tells them apart.
    int line = 0;
  };

  enum class Mode : uint8_t { Learn, Stop };

  ErrorTrap(Mode mode, Point& point) : mode_(mode), point_(point) {}

  void watch(Device& device);
  void on_finding(const Finding& finding);

  [[nodiscard]] Interests interests() const override { return interests_of<ScalarDelivery::Singly>(this); }
  void on_launch_begin(const LaunchBegin& launch) override { launch_ = launch.index; }
  void on_issued(const Issued& issued) override { stop_if_at_point(issued.ref); }
  void on_scalar_access(const ScalarAccess& access) override { stop_if_at_point(access.ref); }
  void on_kernel_fault() override { trigger(); }

 private:
  void stop_if_at_point(const InstrRef& ref);
  void trigger();

  Mode mode_;
  Point& point_;
  Device* device_ = nullptr;
  int launch_ = 0;
  bool has_triggered_ = false;
};

}  // namespace aicsim
