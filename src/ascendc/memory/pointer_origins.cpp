#include "ascendc/memory/pointer_origins.h"

#include <array>
#include <span>

#include "ascendc/core/core_context.h"

namespace aicsim::api {
namespace {

struct PointerOrigins {
  struct Passed {
    const void* pointer = nullptr;
    BufferId origin = BufferId::None;
  };

  BufferId latest = BufferId::None;
  std::array<Passed, 16> passed;  // A call's further pointers lose their origins.
  uint32_t count = 0;
};

}  // namespace

void give_address_in(BufferId buffer) { core().state<PointerOrigins>().latest = buffer; }

boost::container::small_vector<BufferId, 2> origins_of(const volatile void* pointer) {
  const auto& state = core().state<PointerOrigins>();
  boost::container::small_vector<BufferId, 2> origins;
  for (const PointerOrigins::Passed& each : std::span(state.passed).first(state.count)) {
    if (each.pointer == pointer) origins.push_back(each.origin);
  }
  return origins;
}

}  // namespace aicsim::api

aicsim::BufferId __aicsim_latest_origin() {
  using namespace aicsim::api;
  return core().state<PointerOrigins>().latest;
}

// Host code may call a kernel's plain helpers too.
void __aicsim_pass_pointer(uint32_t position, const void* pointer, aicsim::BufferId origin) {
  using namespace aicsim::api;
  if (!on_core()) return;
  auto& state = core().state<PointerOrigins>();
  if (position >= state.passed.size()) return;
  state.passed[position] = {pointer, origin};
  state.count = position + 1;
}

aicsim::BufferId __aicsim_passed_origin(uint32_t position, const void* pointer) {
  using namespace aicsim::api;
  if (!on_core()) return aicsim::BufferId::None;
  const auto& state = core().state<PointerOrigins>();
  const bool was_passed = position < state.count && state.passed[position].pointer == pointer;
  return was_passed ? state.passed[position].origin : aicsim::BufferId::None;
}
