#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "machine/events.h"

namespace aicsim {

// What time went on: the work of a site's instructions, or one of its stalls.
struct StepKind {
  SiteId site = SiteId::Unknown;
  SiteId released_at = SiteId::Unknown;
  Pipe pipe = Pipe::Scalar;
  StallCause cause = StallCause::WaitFlag;
  std::optional<Pipe> released_by;  // empty for work

  bool operator==(const StepKind&) const = default;
};

// Numbers the kinds of stall from 0, as they are met, so that totals can be kept in arrays.
class StallKinds {
 public:
  uint32_t number_of(const Stall& stall) {
    if (!stall.released_by)
      return number_of({.site = stall.waiter.site, .pipe = stall.waiter.pipe, .cause = stall.cause});
    return number_of({stall.waiter.site, stall.released_by->site, stall.waiter.pipe, stall.cause,
                      stall.released_by->pipe});
  }

  [[gnu::always_inline]] uint32_t number_of(StepKind kind) {
    const auto site = static_cast<size_t>(kind.site);
    if (site < latest_by_site_.size()) {
      for (const Entry* entry = latest_by_site_[site]; entry != nullptr; entry = entry->earlier) {
        if (entry->kind == kind) return entry->number;
      }
    }
    return add(kind);
  }

  const StepKind& operator[](size_t number) const { return entries_[number]->kind; }

 private:
  // A site has only a few kinds, so they make a list.
  struct Entry {
    StepKind kind;
    uint32_t number = 0;
    const Entry* earlier = nullptr;
  };

  [[gnu::noinline]] uint32_t add(StepKind kind) {
    const auto site = static_cast<size_t>(kind.site);
    if (site >= latest_by_site_.size()) latest_by_site_.resize(site + 1);
    const auto number = static_cast<uint32_t>(entries_.size());
    latest_by_site_[site] =
        entries_.emplace_back(std::make_unique<Entry>(kind, number, latest_by_site_[site])).get();
    return number;
  }

  std::vector<std::unique_ptr<Entry>> entries_;
  std::vector<const Entry*> latest_by_site_;
};

}  // namespace aicsim
