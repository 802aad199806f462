// Finds the part of a launch's critical path whose time no measurement of a chip supports:
//   - all of it, if the product's timing is estimated;
//   - the high-level vector calls, whose instructions are aicsim's choice and not the vendor's;
//   - an instruction's work or latency, or a flag's flight, if the main figure behind it is assumed;
//   - the kernel's own scalar operations, if their cost is assumed.
// Lesser figures, such as a queue's depth, are not followed.
#pragma once

#include "analysis/summary/launch_summary.h"
#include "analysis/summary/path_tree.h"
#include "product/product.h"

namespace aicsim {

class UnvalidatedFinder {
 public:
  UnvalidatedFinder(const Product& product, const SiteTable& sites) : product_(product), sites_(sites) {}

  void begin_launch() { scalar_work_ = {}; }

  // One call's instructions on one pipe are alike, so the first that touches memory stands for them all.
  void add(const Scheduled& scheduled) {
    const size_t index = index_at(scheduled.ref.site, scheduled.ref.pipe);
    if (index >= figures_.size() || !figures_[index]) [[unlikely]]
      learn(index, scheduled);
  }

  void add(const ScalarWork& work) { scalar_work_ += work.to - work.from; }

  // The costliest cause comes first.
  [[nodiscard]] std::vector<Unvalidated> total(const std::vector<PathSegment>& path,
                                               const LaunchEnd& launch) const;

 private:
  // The keys of the figures that decide a segment's work and its latency. A key is empty if none does.
  struct MainFigures {
    std::string work;
    std::string latency;
    bool reaches_gm = false;
  };

  static size_t index_at(SiteId site, Pipe pipe) {
    return static_cast<size_t>(site) * kPipes.size() + static_cast<size_t>(pipe);
  }
  static MainFigures figures_of_copy(const Accesses& accesses);
  void learn(size_t index, const Scheduled& scheduled);
  [[nodiscard]] MainFigures figures_of(const PathSegment& segment) const;
  [[nodiscard]] bool is_assumed(std::string_view key) const;

  const Product& product_;
  const SiteTable& sites_;
  std::vector<std::optional<MainFigures>> figures_;  // by index_at
  Cycles scalar_work_;                               // summed over the cores
};

}  // namespace aicsim
