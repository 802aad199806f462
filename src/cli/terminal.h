// Finds out what the user's terminal can show.
#pragma once

#include <cstdio>

#include "report/text/timeline_text.h"

namespace aicsim::cli {

// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(std::FILE* stream);

// Returns the style for standard output. A terminal gets its own width, and colour unless NO_COLOR is set.
TerminalStyle output_style();

}  // namespace aicsim::cli
