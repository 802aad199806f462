// The parts of the chip that all the cores of one launch share.
#pragma once

#include <exception>

#include "diag/findings.h"
#include "execution/data_path.h"
#include "machine/event_bus.h"
#include "machine/event_queue.h"
#include "machine/fast/decode_cache.h"
#include "machine/gm/gm_system.h"
#include "machine/sync/cross_core_flags.h"
#include "machine/sync/mailboxes.h"
#include "machine/sync/spin_watch.h"
#include "machine/teams.h"
#include "machine/timing/registers/library_loop.h"

namespace aicsim {

struct Chip {
  const Product& product;
  const SiteTable& sites;
  Findings& findings;
  EventBus event_bus;
  DataPath& data;            // moves the bytes of each instruction that ends
  bool auto_sync = true;     // whether the vendor's compiler adds flags and barriers to this kernel
  bool fuses_calls = false;  // whether it fuses this kernel's neighbouring vector calls
  std::vector<Team> teams;
  GmSystem gm;
  DecodeCache decode_cache;
  KnownLoops& known_loops;

  Topology topology{product.cores};
  EventQueue event_queue{topology.size()};
  CrossCoreFlags cross_core{teams, product.sync};
  Mailboxes mailboxes{product.sync.cross_core_latency};
  SpinWatch spin_watch{product.sync.spin_limit};
  Cycles own_code;  // the time of the kernel's own scalar operations so far, on all cores

  // The first fault of the launch. It is thrown only once its core has run the instructions that it had
  // issued, because those may hold the race that caused the fault. Other cores go on meanwhile, and their
  // faults are dropped.
  std::exception_ptr fault;
  std::optional<CoreId> faulted_core;

  [[nodiscard]] Cycles now() const { return event_queue.now(); }

  void note_fault(CoreId core, std::exception_ptr thrown) {
    if (fault) return;
    fault = std::move(thrown);
    faulted_core = core;
  }

  // Returns the finding with the instruction's source line, core and pipe as the first place that it cites.
  [[nodiscard]] Finding at(const InstrRef& ref, Finding finding) const {
    std::vector<Place>& places = finding.sites;
    // A place with a pipe but no core is a register call within the instruction, and says more than its line.
    if (!places.empty() && !places.front().pipe.empty() && places.front().core.empty()) {
      places.front().core = topology.name_of(ref.core);
      places.front().sequence = ref.sequence;
    } else {
      places.insert(places.begin(), place_of(ref, topology, sites));
    }
    return finding;
  }
};

}  // namespace aicsim
