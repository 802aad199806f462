// A report quotes the source lines that it names. By the time that two reports are compared, the file has
// usually been edited, and a line's number no longer says which statement it was.
#pragma once

#include "io/source_lines.h"
#include "report/model/report.h"

namespace aicsim {

// Quotes each line that the launches' critical paths and stalls name. It also quotes the nearest line of code
// on either side, which tells apart lines with the same text, such as barriers. The result is in source
// order.
std::vector<QuotedLine> quote_source(const LaunchList& launches, SourceLines& source);

// Returns a line's tokens, so that lines which differ only in comments or spacing are equal.
std::string code_of(std::string_view line);

}  // namespace aicsim
