#include "runtime/kernel_tables.h"

#include <cstring>

#include "runtime/host_thread.h"

namespace aicsim {

AddressRange KernelTables::range() const { return {module_.placement.load_address, module_.statics.end}; }

bool KernelTables::is_constant(uintptr_t pointer) const {
  const auto next = is_constant_.upper_bound(pointer);
  if (next == is_constant_.begin()) return false;
  const auto [begin, constant] = *std::prev(next);
  if (!constant) return false;
  const uintptr_t base = module_.placement.load_address;
  const std::optional<Symbolizer::Variable> variable = module_.symbolizer->variable_at(pointer - base);
  return variable && base + variable->offset == begin;
}

std::optional<Address> KernelTables::address_of(uintptr_t pointer) {
  auto known = copies_.upper_bound(pointer);
  if (known == copies_.end() || !known->second.original.contains(pointer)) {
    const std::optional<Copy> made = copy_table_at(pointer);
    if (!made) return std::nullopt;
    known = copies_.emplace(made->original.end, *made).first;
  }
  const Copy& copy = known->second;
  return copy.start + Bytes{static_cast<int64_t>(pointer - copy.original.begin)};
}

std::optional<KernelTables::Copy> KernelTables::copy_table_at(uintptr_t pointer) {
  const uintptr_t base = module_.placement.load_address;
  const std::optional<Symbolizer::Variable> variable = module_.symbolizer->variable_at(pointer - base);
  const auto table = variable ? is_constant_.find(base + variable->offset) : is_constant_.end();
  if (table == is_constant_.end()) return std::nullopt;
  const auto [begin, constant] = *table;
  if (!constant) {
    throw Fault({.kind = FindingKind::Unsupported,
                 .message = fmt::format(
                     "the static variable '{}' is used as GM, which aicsim models only for constants",
                     variable->name),
                 .fix = "make it constexpr, or use the workspace"});
  }

  Device& device = module_.host.device;
  GlobalMemory& global = device.memory().global();
  const Bytes size{static_cast<int64_t>(variable->size)};
  const std::optional<Address> start = global.allocate(size, variable->name, {});
  if (!start) throw Fault(FindingKind::Capacity, "GM has no room for the table '{}'", variable->name);
  const std::span<std::byte> bytes =
      device.host_view(global.pointer_to(*start), size, AccessKind::Write, "loading the kernel");
  std::memcpy(bytes.data(), reinterpret_cast<const void*>(begin), bytes.size());
  return Copy{{begin, begin + variable->size}, *start};
}

// Each source calls this function for each of its tables as it is loaded.
extern "C" void __aicsim_add_table(const void* start, int32_t is_constant) {
  module_holding(__builtin_return_address(0)).tables.add(start, is_constant != 0);
}

}  // namespace aicsim
