// A launch file's defines go to the compiler, and stand in the file itself as "$NAME".
#pragma once

#include <string>
#include <vector>

#include "io/json_input.h"

namespace aicsim {

// Returns the document's defines and then `overrides`, each as NAME or NAME=VALUE.
std::vector<std::string> collect_defines(const JsonNode& document, const std::vector<std::string>& overrides);

// The document with each "$NAME" replaced by the last define of that name: a number where its text is a C
// number, such as 11, 0x20 or 2.5f, and otherwise a string. `origin` names the document in messages.
JsonNode substitute_defines(const JsonNode& document, const std::vector<std::string>& defines,
                            const std::string& origin);

// C++ text with each NAME or $NAME that is a define replaced by its value, once.
std::string expand_defines(std::string_view code, const std::vector<std::string>& defines);

}  // namespace aicsim
