// Formats a launch's counters as the CSV files of the vendor's profiler, with the same columns in the same
// order. A figure that aicsim does not model is given as NA.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "report/profile/counters.h"

namespace aicsim {

struct ProfileTable {
  std::filesystem::path name;  // within the launch's folder, without ".csv"
  std::string text;
};

std::vector<ProfileTable> profile_tables(const LaunchProfile& launch, const Product& product);

}  // namespace aicsim
