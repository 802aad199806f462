// What a point's result depends on, found without compiling or running anything, so that a broken point has a
// digest too. It takes in aicsim itself, the options, and the contents of:
//
//   - the target and the product's file, with what they lead to;
//   - input/, and any file that a define, an argument or a word of --setup names.
//
// It is the same on every machine that sees the same files, and counting a file too many only costs a run.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "simulation/batch.h"

namespace aicsim {

// Reads each file once, however many points use it.
class InputDigests {
 public:
  explicit InputDigests(const Batch& batch);

  std::string of(const Point& point);

 private:
  // Of a target on a product, whatever the values that are no include folders.
  struct Base {
    std::string digest;
    std::vector<std::string> folders;  // where a value that names a file is looked for
    std::set<std::string> folder_defines;
  };

  const Base& base_of(const Point& point, const std::vector<std::string>& folder_values);
  std::string digest_of(const std::set<std::filesystem::path>& files);

  const Batch& batch_;
  std::map<std::filesystem::path, std::string> contents_;
  std::string common_;
  std::map<std::tuple<std::string, std::string, std::vector<std::string>>, Base> bases_;
};

}  // namespace aicsim
