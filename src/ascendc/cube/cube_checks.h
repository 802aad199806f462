// The argument checks that the cube's calls share. `api` and `operand` are names for messages.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "aicsim/copy/data_copy.h"
#include "ascendc/core/checks.h"
#include "isa/cube_load.h"
#include "isa/sync.h"

namespace aicsim::api {

inline constexpr std::string_view kLoadData = "LoadData";

// Returns false on the vector cores of a mix kernel, which skip the cube's calls.
inline bool is_for_this_cube(std::string_view api) { return is_for_this_core(api, Space::L0c); }

inline Bytes alignment_of(Space space) {
  switch (space) {
    case Space::L0a:
    case Space::L0b: return fractals(1);
    case Space::L0c:
    case Space::BiasTable: return blocks(2);
    case Space::FixpipeBuffer: return blocks(4);
    default: return blocks(1);
  }
}

// These two end the run when `address_in` or `require_route` fails.
[[noreturn]] void refuse_space(std::initializer_list<Space> spaces, std::string_view api,
                               std::string_view operand, Space space);
[[noreturn]] void refuse_path(std::string_view api, Space from, Space to);

// Returns the operand's address, which must lie in one of `spaces` and have that memory's alignment.
inline Address address_in(std::initializer_list<Space> spaces, std::string_view api, std::string_view operand,
                          CopyOperand tensor) {
  const Address address =
      tensor.local == nullptr
          ? gm_address(api, operand, *tensor.global)
          : aligned_address(api, operand, *tensor.local, alignment_of(space_of(tensor.local->position)),
                            *spaces.begin());
  if (std::ranges::count(spaces, address.space) == 0) refuse_space(spaces, api, operand, address.space);
  return address;
}

// Fails as not_on_product unless the product has a data path between the two memories.
inline void require_route(std::string_view api, Space from, Space to) {
  const std::optional<Route> route = route_between(from, to);
  if (!route || !core().product.routes[*route].exists()) refuse_path(api, from, to);
}

// Translates a destination that lies in another core of the block. A vector core has no L1, so it writes its
// cube core's. A cube core has no UB, so it writes that of vector core `sub_block`.
Address resolve_partner(std::string_view api, Address address, int sub_block = 0);

// Decodes a call's unitFlag, which is 0, 2 or 3.
UnitFlag unit_flag_from(std::string_view api, uint8_t code);

}  // namespace aicsim::api
