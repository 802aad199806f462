// clang's standard error, split by the FILE:LINE:COLUMN: LEVEL: that starts each message. That form is the
// same in every release, which clang's SARIF output is not.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diag/site.h"

namespace aicsim {

struct ClangMessage {
  SourceLine where;
  int column = 0;  // in bytes, from 1
  std::string text;
};

struct ClangError : ClangMessage {
  bool is_fatal = false;
  std::vector<ClangMessage> notes;
  std::vector<SourceLine> included_from;  // innermost first
};

// Parses the errors in `messages`. One without a file and line is not about the source, and is left out.
std::vector<ClangError> located_errors(std::string_view messages);

}  // namespace aicsim
