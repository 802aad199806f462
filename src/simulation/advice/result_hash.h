#pragma once

#include <map>
#include <set>

#include "machine/events.h"
#include "memory/global_memory.h"

namespace aicsim {

// Tells whether two runs of a launch left the same bytes in GM.
class ResultHash final : public Observer {
 public:
  explicit ResultHash(const GlobalMemory& global) : global_(global) {}

  // What this site stores is no result, as with the counters of a software SyncAll.
  void ignore(SiteId site) { ignored_.insert(site); }

  void on_executed(const Executed& executed) override;
  void on_scalar_access(const ScalarAccess& scalar) override { note(scalar.access, scalar.ref.site); }
  bool allows_run(const ScalarAccess& /*accesses*/) override { return true; }

  [[nodiscard]] uint64_t value() const;

 private:
  struct Hull {
    int64_t begin = 0;
    int64_t end = 0;
  };

  void note(const Access& access, SiteId site);

  const GlobalMemory& global_;
  std::set<SiteId> ignored_;
  std::map<int64_t, Hull> written_;  // by allocation
};

}  // namespace aicsim
