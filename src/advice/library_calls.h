// Tells the calls whose instructions the user chooses, such as DataCopy, from those whose instructions the
// library chooses, such as SoftMax or a Matmul's Iterate. Advice on one instruction is no use for the latter.
#pragma once

#include <map>
#include <set>

#include "machine/observer.h"

namespace aicsim {

class LibraryCalls final : public Observer {
 public:
  explicit LibraryCalls(const SiteTable& sites) : sites_(sites) {}

  Interests interests() const override { return interests_of(this); }
  // A basic call works on one pipe, and has no dealings with other cores.
  void on_issued(const Issued& issued) override {
    const InstrTraits traits = traits_of(issued.instr);
    const auto [core, pipe, site, sequence] = issued.ref;
    const bool has_second_pipe =
        traits.role == InstrRole::Work && pipes_.try_emplace(site, pipe).first->second != pipe;
    if (has_second_pipe || traits.role == InstrRole::SignalSend || traits.is_poll ||
        std::holds_alternative<TilingLoad>(issued.instr)) {
      found_.insert(site);
    }
  }

  [[nodiscard]] bool contain(SiteId site) const {
    return found_.contains(site) || !sites_.high_level_call(site).empty();
  }

 private:
  const SiteTable& sites_;
  std::map<SiteId, Pipe> pipes_;
  std::set<SiteId> found_;
};

}  // namespace aicsim
