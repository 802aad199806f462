#include "runtime/call_sites.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>

namespace aicsim {

SiteId CallSites::site_of(std::span<const uintptr_t> return_addresses) {
  CallStack stack{};
  size_t depth = 0;
  for (const uintptr_t address : return_addresses) {
    const auto holds_it = [&](const AddressRange& code) { return code.contains(address); };
    if (depth < stack.size() && std::ranges::any_of(user_code_, holds_it)) stack[depth++] = address;
  }
  return sites_.intern(stack);
}

[[gnu::noinline]] SiteId CallSites::look_up(const Frame* innermost, const void* outermost, uintptr_t call) {
  boost::container::small_vector<uintptr_t, 32> addresses{call};
  walk(innermost, outermost, [&](uintptr_t address) { addresses.push_back(address); });
  return site_of({addresses.data(), addresses.size()});
}

}  // namespace aicsim
