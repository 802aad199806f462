// A process that loads libaicsim.so has no command line of ours, so its options are environment variables.
// `python -m aicsim` sets them from its own options.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace aicsim {

struct ProcessSettings {
  std::optional<std::string> product;  // AICSIM_PRODUCT
  double timeout_seconds = 600;        // AICSIM_TIMEOUT, for each launch; 0 means none
  std::filesystem::path report;        // AICSIM_REPORT, with %p for the process's id; empty for none
  bool check = true;                   // false if AICSIM_NO_CHECK is set
  bool is_quiet = false;               // AICSIM_QUIET

  // Throws a BadInput Fault.
  static ProcessSettings from_environment();
};

}  // namespace aicsim
