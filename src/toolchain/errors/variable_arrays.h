// g++ lets `int lengths[rank] = {};` zero an array whose size is known only at run time, and clang does not.
// The vendor builds host code with g++, so correct programs have such arrays.
#pragma once

#include <set>

#include "toolchain/errors/compiled_text.h"

namespace aicsim {

// Returns the lines on which an error lies in the declaration of an array that is initialised to zero.
std::set<SourceLine> lines_of_refused_arrays(const std::vector<ClangError>& errors, const CompiledText& text);

// Replaces the initialiser of each such array on those lines of the preprocessed text with a memset.
std::string with_arrays_cleared(std::string text, const std::set<SourceLine>& lines);

}  // namespace aicsim
