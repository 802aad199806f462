#include "runtime/call_sites.h"

namespace aicsim {

[[gnu::noinline]] SiteId CallSites::look_up(const Frame* innermost, const void* outermost) {
  CallStack stack{};
  size_t depth = 0;
  walk(innermost, outermost, [&](uintptr_t address) {
    if (depth < stack.size() && user_code_.contains(address)) stack[depth++] = address;
  });
  return sites_.intern(stack);
}

}  // namespace aicsim
