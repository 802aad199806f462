#pragma once

#include <map>
#include <string>
#include <vector>

#include "diag/site.h"

namespace aicsim {

// Gives the text of the user's source lines, and reads each file only once.
class SourceLines {
 public:
  // Supplies a file's text, to be used instead of the file on disk.
  void provide(const std::string& file, std::string_view text);

  // Returns the text of a line, or "" if the file or the line does not exist.
  std::string_view at(const SourceLine& where);
  // Returns all the lines of a file, or none if the file does not exist.
  const std::vector<std::string>& lines(const std::string& file);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace aicsim
