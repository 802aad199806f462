// Reads the values that differ between the runs (points) of a batch, from --vary or --points. A varied name
// is either a define, or "set.KEY" for a figure of the product, such as UB's size. Errors throw a Fault.
#pragma once

#include <filesystem>

#include "report/model/batch_point.h"
#include "run/request.h"

namespace aicsim {

inline constexpr size_t kMostPoints = 10'000;  // the limit for `compare`, which keeps every report in memory

// One axis of a batch, as in `--vary COLS=7,9,11`.
struct VariedName {
  std::string name;
  std::vector<std::string> values;
};

// Returns every combination, with the last axis changing fastest. With no axes, the result is one point that
// has no values.
std::vector<PointValues> combinations(const std::vector<VariedName>& axes, size_t most = kMostPoints);

// Reads a file in which each line is a JSON object with the values of one point.
std::vector<PointValues> read_point_values(const std::filesystem::path& file, size_t most = kMostPoints);

void require_few_points(size_t count, size_t most);

// Appends the values to the request's defines and figures, so that they override what it already has.
void apply_values(const PointValues& values, ProgramRequest& request);

}  // namespace aicsim
