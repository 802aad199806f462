// Turns a site, which is an interned call stack, into the source lines that a finding shows.
#pragma once

#include <span>
#include <utility>

#include "diag/finding.h"

namespace aicsim {

// Returns a site's line and its callers, without a core or a pipe.
inline Place place_at(const SiteTable& sites, SiteId site, std::string note = "") {
  const std::span<const SourceLine> callers = sites.callers(site);
  return {.where = sites.line(site), .note = std::move(note), .callers = {callers.begin(), callers.end()}};
}

// A call chain is a source line and then the lines that called it, innermost first.
using CallChain = std::vector<SourceLine>;

inline CallChain chain_of(const Place& place) {
  CallChain chain{place.where};
  chain.insert(chain.end(), place.callers.begin(), place.callers.end());
  return chain;
}

}  // namespace aicsim
