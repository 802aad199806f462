// For tests that compile sources in their own process.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "io/files.h"
#include "support/scratch.h"

namespace aicsim::test {

// A scratch folder that is the current one while it lives.
class Workplace : public Scratch {
 public:
  Workplace() {
    // Tests share a cache in the build tree, so that the prelude is compiled once.
    setenv("AICSIM_CACHE", (resource_folder() / "../../cache").lexically_normal().c_str(), 0);
    std::filesystem::current_path(path());
  }
  ~Workplace() { std::filesystem::current_path(outer_); }

 private:
  std::filesystem::path outer_ = std::filesystem::current_path();
};

// Returns the number of the first line that holds `marker`.
inline int line_with(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  return at == std::string_view::npos ? -1
                                      : 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'));
}

}  // namespace aicsim::test
