// What the tests of compute/ share: a core's memories, awkward data, and a loop over the host's SIMD targets.
#pragma once

#include <hwy/targets.h>

#include <random>

#include "memory/device_memory.h"
#include "numeric/element.h"
#include "product/catalog.h"

namespace aicsim {

struct VectorCore {
  SiteTable sites;
  Product product = load_product("a2");
  DeviceMemory device{product, sites};
  CoreMemory& memory = device.core(CoreId{static_cast<uint16_t>(device.topology().size() - 1)});
};

// Half of the elements are zeros, infinities, NaNs and the ends of the range, so that they often meet.
inline void fill_with_edges(DType type, std::byte* bytes, int64_t size, std::mt19937_64& random) {
  const uint64_t sign = uint64_t{1} << (bits_of(type) - 1);
  const uint64_t infinity = is_floating(type) ? encoding::format_of(type).infinity : 2;
  const std::array<uint64_t, 5> edges{0, 1, infinity, infinity + 1, sign - 1};
  for (int64_t i = 0; i < size / bytes_of(type); ++i) {
    const uint64_t edge = edges[random() % edges.size()];
    const uint64_t other = random();
    write_bits(type, bytes, i, random() % 2 == 0 ? edge | (other & sign) : other);
  }
}

// Calls visit(name) with each SIMD target of this host in force.
template <class Visit>
void on_every_target(Visit visit) {
  for (int64_t targets = hwy::SupportedTargets(); targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets & -targets);
    visit(hwy::TargetName(targets & -targets));
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace aicsim
