// Finds static variables that several cores use while one of them stores to them. A chip has one copy of such
// a variable, which each core reaches through its own data cache. The severity is decided at the launch's
// end, because sharing does no harm if every store has the same value and no core can read the old value.
#pragma once

#include "analysis/check_context.h"
#include "analysis/host/static_caches.h"
#include "analysis/interval_map.h"
#include "analysis/races/order/happens_before.h"
#include "machine/host_events.h"
#include "memory/byte_ranges.h"

namespace aicsim {

class StaticChecker final : public Observer {
 public:
  StaticChecker(CheckContext& context, const HappensBefore& order)
      : context_(context), order_(order), caches_(context.product.scalar.cache_line) {}

  Interests interests() const override { return interests_of(this); }
  void on_static_access(const StaticAccess& access) override;
  void on_cache_flush(const CacheFlush& flush) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  using Use = StaticUse;

  enum class Hazard : uint8_t {
    Race,        // Nothing orders the two uses.
    Unflushed,   // The earlier store may still be in its core's cache.
    Stale,       // The later load may hit a line that was fetched before that store.
    SharedLine,  // Two cores write back one line, each with bytes that the other did not store.
  };

  // Says what has happened to some bytes in this launch.
  struct History {
    std::vector<Use> uses;  // The list holds each core's newest load and newest store.
    bool is_stored = false;
    bool first_store_changed = false;
    bool later_store_changed = false;
    bool is_read_before_own_store = false;

    bool operator==(const History&) const = default;
  };

  struct Conflict {
    Use earlier;
    Use later;
    Hazard hazard = Hazard::Race;
    std::string variable;
    ByteRanges bytes;
  };

  // A store is announced before it is made, so its new value is examined at the next store or launch end.
  struct PendingStore {
    std::span<const std::byte> bytes;
    std::vector<std::byte> before;
  };

  [[nodiscard]] bool repeats_load(const StaticAccess& access) const;
  void note(const Use& later, ByteRange bytes);
  [[nodiscard]] std::optional<Hazard> hazard_of(const Use& earlier, const Use& later, ByteRange bytes) const;
  [[nodiscard]] bool is_flushed_for(const Use& store, CoreId core, int64_t address) const;
  void add_conflict(Hazard hazard, const Use& earlier, const Use& later, ByteRange bytes);
  void finish_store();
  [[nodiscard]] bool is_harmless(const Conflict& conflict) const;
  void report(const Conflict& conflict);

  CheckContext& context_;
  const HappensBefore& order_;
  IntervalMap<History> histories_;
  std::map<std::tuple<Hazard, SiteId, SiteId, std::string>, Conflict> conflicts_;
  StaticCaches caches_;
  PendingStore pending_store_;
};

}  // namespace aicsim
