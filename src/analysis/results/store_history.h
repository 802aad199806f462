// Remembers which store last wrote each byte of GM, so that a wrong result can be traced to a line.
#pragma once

#include "analysis/access_bytes.h"
#include "analysis/interval_map.h"
#include "machine/observer.h"

namespace aicsim {

class StoreHistory final : public Observer {
 public:
  struct Store {
    InstrRef ref;
    std::string_view actor;

    // Neighbouring stores of one line and core count as equal, so that a loop's stores merge into its newest.
    bool operator==(const Store& other) const {
      return ref.core == other.ref.core && ref.site == other.ref.site && actor == other.actor;
    }
  };

  Interests interests() const override { return interests_of<ScalarDelivery::GmOnly>(this); }

  void on_executed(const Executed& executed) override {
    for (const Access& access : executed.accesses) add(access, {executed.ref, mnemonic_of(executed.instr)});
  }

  void on_scalar_access(const ScalarAccess& scalar) override {
    add(scalar.access, {scalar.ref, "scalar code"});
  }

  [[nodiscard]] std::optional<Store> last_store(Address address) const {
    const auto* interval = stores_.at(address.offset);
    return interval != nullptr ? std::optional(interval->state) : std::nullopt;
  }

 private:
  void add(const Access& access, const Store& store) {
    if (access.start.space != Space::Gm || access.kind == AccessKind::Read) return;
    for_each_range(access,
                   [&](ByteRange bytes) { stores_.update(bytes, [&](Store& last) { last = store; }); });
  }

  IntervalMap<Store> stores_;
};

}  // namespace aicsim
