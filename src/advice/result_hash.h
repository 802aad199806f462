// Hashes the GM that a launch wrote, to tell whether two runs of the launch gave the same results.
#pragma once

#include <map>
#include <set>

#include "machine/observer.h"
#include "memory/global_memory.h"

namespace aicsim {

class ResultHash final : public Observer {
 public:
  explicit ResultHash(GlobalMemory& global) : global_(global) {}

  // Leaves out what the call at `site` stores, such as a software SyncAll's counters, which are no results.
  void ignore(SiteId site) { ignored_.insert(site); }

  Interests interests() const override { return interests_of<ScalarDelivery::GmOnly>(this); }
  void on_executed(const Executed& executed) override;
  void on_scalar_access(const ScalarAccess& scalar) override { note(scalar.access, scalar.ref.site); }

  [[nodiscard]] uint64_t value() const;

 private:
  // The GM offsets from the first byte written in an allocation to just past the last.
  struct Hull {
    int64_t begin = 0;
    int64_t end = 0;
  };

  void note(const Access& access, SiteId site);

  GlobalMemory& global_;
  std::set<SiteId> ignored_;
  std::map<int64_t, Hull> written_;  // The key is the allocation's offset in GM.
};

}  // namespace aicsim
