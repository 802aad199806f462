#include "memory/device_memory.h"

namespace aicsim {
namespace {

int64_t on_chip_extent(const Topology& topology) {
  int64_t spaces = 0;
  for (size_t core = 0; core < topology.size(); ++core) {
    for (const Space space : kOnChipSpaces) spaces += topology.has(static_cast<CoreId>(core), space) ? 1 : 0;
  }
  return spaces * Arena::kAlignment;
}

}  // namespace

DeviceMemory::DeviceMemory(const Product& product, const SiteTable& sites)
    : topology_(product.cores),
      arena_(on_chip_extent(topology_) + GlobalMemory::extent(product.memory)),
      global_(product.memory, arena_.base() + on_chip_extent(topology_)) {
  std::byte* next = arena_.base();
  for (size_t core = 0; core < topology_.size(); ++core) {
    PerSpace<std::byte*> bases{};
    for (const Space space : kOnChipSpaces) {
      if (!topology_.has(static_cast<CoreId>(core), space)) continue;
      bases[space] = next;
      next += Arena::kAlignment;
    }
    cores_.emplace_back(global_, bases, product.memory.size, sites);
  }
  for (size_t index = 0; index < topology_.size(); ++index) {
    const auto id = static_cast<CoreId>(index);
    for (const Space window : kPartnerSpaces) {
      const CoreId owner = topology_.owner_of(id, window);
      const bool is_partner = topology_.ai_core_of(owner) == topology_.ai_core_of(id);
      if (topology_.has(id, window) && is_partner) core(id).open_window(window, core(owner));
    }
  }
}

int64_t DeviceMemory::arena_offset(CoreId core, Space space) const {
  const std::byte* start = cores_.at(index_of(core)).pointer_to({space});
  return start != nullptr ? start - arena_.base() : 0;
}

}  // namespace aicsim
