// Reads the runs (points) that an earlier command stored.
#pragma once

#include <filesystem>

#include "report/model/batch_point.h"

namespace aicsim {

// Reads the file of `run --report`, of `compare --report` or of `sweep --out`, telling them apart by content.
// Returns nothing for any other file, such as a source. Throws a BadInput Fault if the file is unreadable,
// damaged or blank.
std::optional<std::vector<BatchPoint>> read_stored_points(const std::filesystem::path& file);

}  // namespace aicsim
