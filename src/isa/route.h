// The data paths to and from the cube's memories. Each has its own rate, which the product gives.
#pragma once

#include <optional>

#include "isa/address.h"

namespace aicsim {

enum class Route : uint8_t {
  GmToL1,
  GmToL0,
  L1ToGm,
  L1ToL0a,
  L1ToL0b,
  L1ToL0bTransposing,
  L1ToScales,  // Leads to L0A_MX or L0B_MX.
  L1ToTable,   // Leads to the bias table or the Fixpipe buffer.
  L1ToUb,
  UbToL1,
  L0cToGm,
  L0cToL1,
  L0cToUb,  // Also leads from UB back to L0C.
};
inline constexpr EnumNames<Route, 13> kRouteNames{
    "gm_to_l1",    "gm_to_l0",    "l1_to_gm", "l1_to_l0a", "l1_to_l0b", "l1_to_l0b_transposing",
    "l1_to_l0_mx", "l1_to_table", "l1_to_ub", "ub_to_l1",  "l0c_to_gm", "l0c_to_l1",
    "l0c_to_ub"};

// kRoutes[from][to] is the route between two spaces, if there is one.
inline constexpr auto kRoutes = [] {
  struct Path {
    Space from;
    Space to;
    Route route;
  };
  using enum Space;
  using enum Route;
  constexpr std::array<Path, 16> kPaths{{{Gm, L1, GmToL1},
                                         {Gm, L0a, GmToL0},
                                         {Gm, L0b, GmToL0},
                                         {L1, Gm, L1ToGm},
                                         {L1, L0a, L1ToL0a},
                                         {L1, L0b, L1ToL0b},
                                         {L1, L0aScales, L1ToScales},
                                         {L1, L0bScales, L1ToScales},
                                         {L1, BiasTable, L1ToTable},
                                         {L1, FixpipeBuffer, L1ToTable},
                                         {L1, Ub, L1ToUb},
                                         {Ub, L1, UbToL1},
                                         {L0c, Gm, L0cToGm},
                                         {L0c, L1, L0cToL1},
                                         {L0c, Ub, L0cToUb},
                                         {Ub, L0c, L0cToUb}}};
  PerSpace<PerSpace<std::optional<Route>>> routes{};
  for (const Path& path : kPaths) routes[path.from][path.to] = path.route;
  return routes;
}();

constexpr std::optional<Route> route_between(Space from, Space to) {
  return kRoutes[at_home(from)][at_home(to)];
}

}  // namespace aicsim
