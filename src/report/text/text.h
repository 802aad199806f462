// Small helpers that format figures and users' text in the same way in every printed result.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/source_lines.h"

namespace aicsim {

// Makes text safe to print on one line of a terminal. A tab becomes a space, and any other control character
// becomes an escape such as \x1b.
std::string printable(std::string_view text);

// Cuts a line after 120 characters, and then adds an ellipsis.
std::string abridged(std::string_view line);

// Returns the last line that is not blank, abridged.
std::string last_line(std::string_view text);

// Returns a line of the user's source: printable, abridged and without its indentation. The result is empty
// if the file or the line does not exist.
std::string quoted_line(SourceLines& source, const SourceLine& where);

// Makes a CSV cell of the text, with quotes if it needs them. Text that a spreadsheet would take for a
// formula gets an apostrophe in front.
std::string csv_text(std::string_view text);

// Returns "1 block" or "8 blocks".
std::string counted(int64_t count, std::string_view noun);

// Returns "12.5%" for 0.125.
std::string percent(double share);

std::string microseconds_text(double microseconds);

}  // namespace aicsim
