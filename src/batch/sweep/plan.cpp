#include "batch/sweep/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "batch/point_values.h"
#include "batch/varied_defines.h"
#include "io/log.h"
#include "product/catalog.h"
#include "product/figures.h"
#include "run/target.h"
#include "toolchain/cache.h"

namespace aicsim {
namespace {

// Throws for an unknown product or --set key. A bad varied value is reported later, by the runs that use it.
void check_names(const Batch& batch) {
  ProgramRequest varied;
  for (const PointValues& values : batch.values) apply_values(values, varied);
  std::vector<std::string> overrides = batch.common.program.overrides;
  std::set<std::string> met(figure_keys().begin(), figure_keys().end());
  for (const std::string& assignment : varied.overrides) {
    if (met.insert(assignment.substr(0, assignment.find('='))).second) overrides.push_back(assignment);
  }
  for (const std::string& product : products_to_check(batch)) load_product(product, overrides);
  // A sweep's summary shows no product's note, so points that differ in a retired figure would tie
  // unexplained.
  for (const std::string& assignment : overrides) {
    if (const auto note = retirement_note(assignment.substr(0, assignment.find('=')))) log_warning(*note);
  }
}

// Returns the point's id, which does not depend on the order in which its values were given.
std::string identity_of_point(BatchPoint point) {
  std::ranges::sort(point.values);
  std::vector<std::string> parts{point.target, point.product};
  for (const auto& [name, value] : point.values) parts.insert(parts.end(), {name, value});
  return digest(parts);
}

// A saved report is one point, whatever the products and values.
std::vector<BatchPoint> points_to_plan(const Batch& batch, const std::filesystem::path& target) {
  try {
    if (kind_of_target(target) == TargetKind::Report) return {{.target = target.string(), .is_saved = true}};
  } catch (const Fault&) {
    // Each of the target's points will report what is wrong with it.
  }
  return points_of(batch, target);
}

}  // namespace

SweepPlan plan_sweep(const Batch& batch, Shard shard) {
  require_few_points(batch.size(), kMostSweepPoints);
  check_names(batch);
  require_varied_defines_act(batch);
  std::map<std::string, int> times_met;  // A point that is asked for twice gets two ids.
  size_t position = 0;
  SweepPlan plan;
  for (const std::filesystem::path& target : batch.targets) {
    for (const BatchPoint& point : points_to_plan(batch, target)) {
      std::string id = identity_of_point(point);
      if (const int before = times_met[id]++; before > 0) id += fmt::format("+{}", before);
      if (shard.holds(position++)) plan.push_back({point, id});
    }
  }
  return plan;
}

}  // namespace aicsim
