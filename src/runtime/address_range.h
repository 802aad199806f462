// Ranges of the host's own addresses.
#pragma once

#include <cstdint>

namespace aicsim {

struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  [[nodiscard]] bool contains(uintptr_t address) const { return address - begin < end - begin; }
  [[nodiscard]] bool contains(const void* pointer) const {
    return contains(reinterpret_cast<uintptr_t>(pointer));
  }
};

// Where the dynamic loader put the code of a user's program, which aicsim loads as a shared library.
struct CodePlacement {
  uintptr_t load_address = 0;  // The file's debug information counts from this address.
  AddressRange code;
};

}  // namespace aicsim
