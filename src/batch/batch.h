// Runs many simulations side by side, for `aicsim compare` and `aicsim sweep`. A batch has one run, called a
// point, for every combination of a target (a program to run), a product and a choice of the values that
// --vary or --points lists, such as those of a define.
#pragma once

#include <functional>

#include "isolation/mirror/dependencies.h"
#include "report/model/batch_point.h"
#include "run/request.h"

namespace aicsim {

struct Batch {
  RunRequest common;  // What all points share. Each sets its own inputs, product and folder.
  std::vector<std::filesystem::path> targets;
  std::vector<std::string> products;  // If this is empty, each target runs on its default product.
  std::vector<PointValues> values = std::vector<PointValues>(1);
  std::optional<std::string> setup;  // a shell command to run before each point
  size_t jobs = 1;
  // The files that aicsim writes while the points run. The points cannot see them.
  std::vector<std::filesystem::path> outputs;

  [[nodiscard]] size_t size() const {
    return targets.size() * std::max<size_t>(products.size(), 1) * values.size();
  }
};

struct FinishedPoint {
  BatchPoint point;           // the point, with its report and its product filled in
  Dependencies dependencies;  // the files that the point used
};

// Returns one target's points, ordered by product and then by values. Their reports are empty.
std::vector<BatchPoint> points_of(const Batch& batch, const std::filesystem::path& target);

// Returns the products that the command line names, or else the default product.
std::vector<std::string> products_to_check(const Batch& batch);

// Runs the points, `batch.jobs` at a time. `on_end` gets each point with its index as soon as it has ended.
void run_points(const Batch& batch, const std::vector<BatchPoint>& points,
                const std::function<void(size_t, const FinishedPoint&)>& on_end);

// Runs the whole batch, and returns its points ordered by target, then product, then values. A target that is
// a saved report gives one point. Throws before running anything if a target or a product cannot be read;
// whatever goes wrong later is recorded in that point's report.
std::vector<BatchPoint> run_batch(const Batch& batch);

}  // namespace aicsim
