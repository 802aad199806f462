// Finds and resolves names that both the user's code and our headers declare. The vendor's toolkit declares
// different names for each product and release, but our headers declare them all at once. So the user's code
// may clash with our headers and still be correct.
#pragma once

#include <set>

#include "toolchain/errors/compiled_text.h"

namespace aicsim {

std::set<std::string> names_that_clash(const std::vector<ClangError>& errors, const CompiledText& text);

// Renames each of `names` in the parts of the preprocessed text that come from our headers, so that only the
// user's declaration keeps the name. A kernel's name is also renamed in the system's headers. If
// `only_lines` has any, the names are renamed on those lines alone.
std::string with_own_names_hidden(std::string text, const std::set<std::string>& names,
                                  const std::set<SourceLine>& only_lines = {});

}  // namespace aicsim
