// Argument checks shared by the cube's calls.
#pragma once

#include <algorithm>
#include <initializer_list>

#include "aicsim/data_copy.h"
#include "ascendc/checks.h"
#include "isa/cube_load.h"
#include "isa/sync.h"

namespace aicsim::api {

inline constexpr std::string_view kLoadData = "LoadData";

// False on the vector cores of a mix kernel, as for is_for_this_core.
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

// The failures of the checks below.
[[noreturn]] void refuse_space(std::initializer_list<Space> spaces, std::string_view api,
                               std::string_view operand, Space space);
[[noreturn]] void refuse_path(std::string_view api, Space from, Space to);

// The operand's address, which must lie in one of `spaces` and have that memory's alignment.
inline Address address_in(std::initializer_list<Space> spaces, std::string_view api, std::string_view operand,
                          CopyOperand tensor) {
  const Address address =
      tensor.local == nullptr
          ? gm_address(api, operand, *tensor.global)
          : aligned_address(api, operand, *tensor.local, alignment_of(space_of(tensor.local->position)));
  if (std::ranges::count(spaces, address.space) == 0) refuse_space(spaces, api, operand, address.space);
  return address;
}

// Fails as not_on_product unless the product has the path.
inline void require_route(std::string_view api, Space from, Space to) {
  const std::optional<Route> route = route_between(from, to);
  if (!route || !core().product.routes[*route].exists()) refuse_path(api, from, to);
}

// The same address as this core reaches it: where cores are separated, a vector core's L1 is its cube core's,
// and a cube core's UB is that of the vector core `sub_block`.
Address reached(std::string_view api, Address address, int sub_block = 0);

void require_multiple(std::string_view api, std::string_view operand, int64_t value, int64_t step);

UnitFlag unit_flag_from(std::string_view api, uint8_t code);

}  // namespace aicsim::api
