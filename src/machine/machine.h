// Simulates the timing of the whole chip. One single-threaded loop decides when every instruction of every
// core starts and ends. Blocks go to the free cores in order. All cores start together, and the launch's
// overhead is added afterwards.
//
//   core/    one core: its scalar unit and its pipes. Start with core/pipes.h, which has a worked example
//   sync/    what orders pipes and cores beyond simple flags, and how a deadlock is found
//   gm/      L2, HBM and the links to them
//   timing/  how long one instruction takes
//   fast/    mechanisms that make the host faster and change no time
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "diag/findings.h"
#include "execution/data_path.h"
#include "machine/event_bus.h"
#include "machine/timing/registers/library_loop.h"
#include "machine/timing/timing_model.h"

namespace aicsim {

class Core;
class BlockCode;

struct MachineLaunch {
  LaunchBegin announcement;
  std::function<std::unique_ptr<BlockCode>(Core&)> make_block_code;
  // Whether observers must hear of an instruction's issue while its kernel still stands at that call, as a
  // debugger needs. The simulation is then slower, but gives the same cycle counts.
  bool in_step = false;
  TimingModel* timing_model = nullptr;  // if not null, replaces the product's own timing model
  const void* code = nullptr;  // tells kernels of one name apart, such as a template's instantiations
};

class Machine {
 public:
  Machine(const Product& product, DeviceMemory& memory, DataPath& data, const SiteTable& sites,
          Findings& findings)
      : product_(product), memory_(memory), data_(data), sites_(sites), findings_(findings) {}

  [[nodiscard]] EventBus& event_bus() { return event_bus_; }

  // The runtime calls these two when the host accesses or frees GM between launches.
  void on_host_access(const HostAccess& access);
  void on_freed(const Freed& freed);

  // Runs every block to its end, or throws the Fault that stopped them. Observers hear of the end either way.
  void run(const MachineLaunch& launch);

 private:
  [[nodiscard]] double warm_overhead_us(size_t cores, int64_t cores_with_threads) const;

  const Product& product_;
  DeviceMemory& memory_;
  DataPath& data_;
  const SiteTable& sites_;
  Findings& findings_;
  EventBus event_bus_;
  TimingModel timing_model_{product_};
  KnownLoops known_loops_{product_};
  L2Cache l2_{product_};
  Cycles elapsed_;  // L2's clock: all launches so far, and the pauses between them
  // The name and code of each kernel that has already paid the cost of a first launch.
  std::set<std::pair<std::string, const void*>> launched_;
};

}  // namespace aicsim
