// Decides whether a compile error is a user's mistake or a name of the vendor's toolkit that aicsim lacks.
// The decision rests on the names that the error points at and quotes, never on the error's wording.
#pragma once

#include "toolchain/errors/compiled_text.h"

namespace aicsim {

// Says which of the toolkit's names aicsim lacks, if the error points at one that nothing declares.
std::optional<std::string> explain_missing_name(const ClangError& error, const CompiledText& text);

// Says the same of a C function that a program declares itself, and that nothing defines.
std::optional<std::string> explain_missing_symbol(const std::string& symbol);

}  // namespace aicsim
