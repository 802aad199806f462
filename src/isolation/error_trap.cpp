#include "isolation/error_trap.h"

#include <csignal>
#include <utility>

#include "ascendc/core/core_context.h"

namespace aicsim {

void ErrorTrap::watch(Device& device) {
  device_ = &device;
  device.attach(*this);
  device.add_hook(*this);
}

void ErrorTrap::on_finding(const Finding& finding) {
  if (finding.severity != Severity::Error || has_triggered_) return;
  trigger();
  if (mode_ == Mode::Stop) return;
  const Topology topology(device_->product().cores);
  for (const Place& place : finding.sites) {
    if (place.sequence == 0) continue;
    if (api::on_core() && place.pipe == name_of(Pipe::Scalar)) return;  // The kernel is at that access now.
    size_t core = 0;
    while (core < topology.size() && topology.name_of(static_cast<CoreId>(core)) != place.core) ++core;
    point_ = {finding.launch.value_or(launch_), static_cast<int>(core), place.sequence, place.where.line};
    return;
  }
}

void ErrorTrap::stop_if_at_point(const InstrRef& ref) {
  if (mode_ == Mode::Stop && ref.sequence == point_.sequence && launch_ == point_.launch &&
      ref.core == static_cast<CoreId>(point_.core) && device_->sites().line(ref.site).line == point_.line) {
    trigger();
  }
}

void ErrorTrap::trigger() {
  if (!std::exchange(has_triggered_, true) && mode_ == Mode::Stop) std::raise(SIGTRAP);
}

}  // namespace aicsim
