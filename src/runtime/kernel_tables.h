// On a chip, a kernel's static constants lie in GM with its binary, so DataCopy can read a table such as
// `constexpr __gm__ float weights[256]`. Here they lie in the host's memory. So a table is copied into an
// allocation of its own when a kernel first uses it as GM, and is timed and checked like any other from then
// on.
#pragma once

#include <map>
#include <optional>

#include "isa/address.h"
#include "runtime/address_range.h"

namespace aicsim {

class Module;

class KernelTables {
 public:
  explicit KernelTables(Module& module) : module_(module) {}

  // The compiler pass declares each static variable whose address a kernel's code holds.
  void add(const void* start, bool constant) { is_constant_[reinterpret_cast<uintptr_t>(start)] = constant; }

  // Returns the host addresses outside which no table lies.
  [[nodiscard]] AddressRange range() const;

  // Tells whether the byte is in a table that is constant.
  [[nodiscard]] bool is_constant(uintptr_t pointer) const;

  // Returns where the byte lies in GM, or nothing if it is in no table. Throws a Fault if the table is not
  // constant.
  std::optional<Address> address_of(uintptr_t pointer);

 private:
  struct Copy {
    AddressRange original;
    Address start;
  };

  std::optional<Copy> copy_table_at(uintptr_t pointer);

  Module& module_;
  std::map<uintptr_t, bool> is_constant_;  // by the table's start
  std::map<uintptr_t, Copy> copies_;       // by the table's end
};

}  // namespace aicsim
