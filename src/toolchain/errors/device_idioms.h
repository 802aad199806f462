// The vendor's compiler takes two kinds of device code that clang refuses with our headers:
//  - `c ? a_float : a_half`. Our half is a class, so neither operand's type is the better one.
//  - An ASCENDC_ASSERT whose condition does not compile. A build for the device drops the condition.
#pragma once

#include <set>

#include "toolchain/errors/compiled_text.h"

namespace aicsim {

// Returns the lines on which an error lies at a `?` or inside such an assertion.
std::set<SourceLine> lines_of_device_idioms(const std::vector<ClangError>& errors, const CompiledText& text);

// On those lines of the preprocessed text, drops each assertion and promotes the operands of each `?:`.
std::string with_idioms_rewritten(std::string preprocessed, const std::set<SourceLine>& lines);

}  // namespace aicsim
