// The bodies of the profiling marks, PrintTimeStamp and clock.
#include "aicsim/debug/profiling.h"

#include <ctime>

#include "ascendc/core/checks.h"
#include "ascendc/debug/printing.h"

namespace aicsim::api {

void mark_range(const char* api) {
  require_api(ApiRow::named(api));
  note(FindingKind::Unsupported,
       fmt::format("{} has no effect: reports and traces cover the whole launch", api),
       "find this part by its source lines in the trace, or with `aicsim stalls`");
}

void mark_stamp(const char* api, int64_t index, int64_t most) {
  mark_range(api);
  require_range(api, "index", index, 0, most);
}

}  // namespace aicsim::api

// The time stamp counts from the start of the launch. aicsim has no program counter, so it prints 0 for that.
void aicsim_time_stamp(uint32_t desc_id) {
  using namespace aicsim::api;
  require_api("PrintTimeStamp");
  const aicsim::Product& product = core().product;
  const double ticks = product.microseconds(core().port.now()) * product.scalar.system_counter_mhz;
  print_in_order(fmt::format("descId is {}, rsv is 0, timeStamp is {}, pcPtr is 0, entry is 0.\n", desc_id,
                             static_cast<int64_t>(ticks)));
}

// Users' programs are linked with --wrap=clock, so their clock() arrives here. In a kernel it counts cycles.
extern "C" std::clock_t __wrap_clock() {
  using namespace aicsim::api;
  if (!on_core()) return std::clock();
  begin_scalar_call("clock");
  return core().port.now().count;
}
