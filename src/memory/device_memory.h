// All of a chip's memory. It lies in one range of host addresses, so one comparison tells a device pointer
// from a host pointer. Each on-chip space of each core takes 4 GiB of that range, so that a pointer's low 32
// bits are its offset in the space. GM comes last.
//
// A const DeviceMemory shows allocations and buffers but no contents, because during a launch the contents
// may lag behind the simulation. An observer gets them from DataPath::up_to_date.
#pragma once

#include <vector>

#include "memory/arena.h"
#include "memory/core_memory.h"
#include "memory/global_memory.h"
#include "memory/topology.h"

namespace aicsim {

class DeviceMemory {
 public:
  DeviceMemory(const Product& product, const SiteTable& sites);

  [[nodiscard]] const Arena& arena() { return arena_; }
  [[nodiscard]] GlobalMemory& global() { return global_; }
  [[nodiscard]] CoreMemory& core(CoreId core) { return cores_.at(index_of(core)); }
  // Makes all memory hold what it held before its first use. The allocations stay.
  void discard_contents() {
    global_.discard_contents();
    for (CoreMemory& each : cores_) each.discard_contents();
  }

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const GlobalMemory& global() const { return global_; }
  [[nodiscard]] const BufferMap& buffers(CoreId core) const { return cores_.at(index_of(core)).buffers(); }
  // Returns how far into the chip's range of addresses a core's space starts, or 0 if the core lacks the
  // space.
  [[nodiscard]] int64_t arena_offset(CoreId core, Space space) const;

 private:
  Topology topology_;
  Arena arena_;
  GlobalMemory global_;
  std::vector<CoreMemory> cores_;
};

}  // namespace aicsim
