#include "batch/batch.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "batch/point_run.h"
#include "batch/point_values.h"
#include "batch/varied_defines.h"
#include "product/catalog.h"
#include "report/json/report_file.h"
#include "run/target.h"
#include "session/exceptions.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Throws for a misspelt product or --set key. That is a mistake in the command, not the result of one run.
void check_products(const Batch& batch) {
  std::set<std::vector<std::string>> distinct_overrides;
  for (const PointValues& values : batch.values) {
    ProgramRequest request = batch.common.program;
    apply_values(values, request);
    distinct_overrides.insert(request.overrides);
  }
  for (const std::string& product : products_to_check(batch)) {
    for (const std::vector<std::string>& overrides : distinct_overrides) load_product(product, overrides);
  }
}

// Fills in the product of a point for which the command line named none, or which is a saved report. If one
// of `products` names the point's SoC, the point takes that spelling, so that it is ranked together with the
// new runs on that SoC. Otherwise the family's name, such as "a2", is used for that family's default SoC.
void name_product(BatchPoint& point, const std::vector<std::string>& products) {
  if (!point.product.empty()) return;
  point.product = kDefaultProduct;
  const std::optional<ProductSummary>& product = point.report.product;
  if (!product) return;
  const auto same = std::ranges::find(products, product->soc,
                                      [](const std::string& name) { return load_product(name).soc; });
  if (same != products.end()) {
    point.product = *same;
    return;
  }
  const std::vector<ProductFamily> families = product_families();
  const auto family = std::ranges::find(families, product->name, &ProductFamily::name);
  point.product =
      family == families.end() || family->socs.front() == product->soc ? product->name : product->soc;
}

// Each running point holds a few file descriptors, and its process inherits those of all the other points. So
// the limit on open files also limits the number of points.
size_t most_points_at_once() {
  constexpr int64_t kForEachPoint = 5;
  constexpr int64_t kForItsWork = 64;
  return std::max<int64_t>(1, (sysconf(_SC_OPEN_MAX) - kForItsWork) / kForEachPoint);
}

// The key is the point's index.
using RunningPoints = std::map<size_t, PointRun>;

// Waits up to 100 ms for a point to end, and returns the indices of all points that have ended.
std::vector<size_t> await_ends(RunningPoints& running) {
  std::vector<pollfd> descriptors;
  for (const auto& [index, run] : running) descriptors.push_back({.fd = run.descriptor()});
  constexpr int kPatienceMilliseconds = 100;
  poll(descriptors.data(), descriptors.size(), kPatienceMilliseconds);
  std::vector<size_t> ended;
  auto descriptor = descriptors.begin();
  for (auto& [index, run] : running) {
    run.drain();
    if (descriptor++->revents != 0) ended.push_back(index);
  }
  return ended;
}

}  // namespace

std::vector<BatchPoint> points_of(const Batch& batch, const fs::path& target) {
  std::vector<BatchPoint> points;
  for (const std::string& product : batch.products.empty() ? std::vector<std::string>(1) : batch.products) {
    for (const PointValues& values : batch.values) {
      points.push_back({.target = target.string(), .product = product, .values = values});
    }
  }
  return points;
}

std::vector<std::string> products_to_check(const Batch& batch) {
  if (!batch.products.empty()) return batch.products;
  return {batch.common.program.npu_arch.value_or(std::string(kDefaultProduct))};
}

void run_points(const Batch& batch, const std::vector<BatchPoint>& points,
                const std::function<void(size_t, const FinishedPoint&)>& on_end) {
  if (points.empty()) return;
  const OwnFiles own(batch.outputs);
  const size_t jobs = std::min(batch.jobs, most_points_at_once());
  RunningPoints running;
  const auto hand_over = [&](size_t index, FinishedPoint finished) {
    name_product(finished.point, batch.products);
    on_end(index, finished);
  };
  const auto wait_until_fewer_than = [&](size_t count) {
    while (running.size() >= count) {
      for (const size_t index : await_ends(running))
        hand_over(index, running.extract(index).mapped().finish());
    }
  };
  for (size_t index = 0; index < points.size(); ++index) {
    wait_until_fewer_than(jobs);
    try {
      running.try_emplace(index, batch, own, points[index]);
    } catch (...) {
      BatchPoint unstarted = points[index];
      unstarted.report.findings.push_back(current_finding());
      hand_over(index, {unstarted});
    }
  }
  wait_until_fewer_than(1);
}

std::vector<BatchPoint> run_batch(const Batch& batch) {
  require_few_points(batch.size(), kMostPoints);
  check_products(batch);
  require_varied_defines_act(batch);

  std::vector<BatchPoint> points;
  std::vector<BatchPoint> pending;
  std::vector<size_t> places;
  for (const fs::path& target : batch.targets) {
    if (kind_of_target(target) == TargetKind::Report) {
      points.push_back(
          {.target = target.string(), .report = StoredReports::read(target).report(), .is_saved = true});
      name_product(points.back(), batch.products);
      continue;
    }
    for (const BatchPoint& point : points_of(batch, target)) {
      places.push_back(points.size());
      points.push_back(point);
      pending.push_back(point);
    }
  }
  run_points(batch, pending,
             [&](size_t index, const FinishedPoint& finished) { points[places[index]] = finished.point; });
  return points;
}

}  // namespace aicsim
