// Parses just enough C++ to read a kernel's parameters, and to tell what a brace opens.
#pragma once

#include <vector>

#include "toolchain/source/source_model.h"

namespace aicsim {

// The tokens of a statement or declaration that come before `end` within the same brackets, nearest first. A
// bracketed group counts as its opening bracket: for the x in `const A<B> a(1) = x`, that is = ( a < A const.
std::vector<size_t> tokens_leading_to(const TokenList& tokens, size_t end);

enum class BraceKind : uint8_t { Namespace, Class, Code, Initializer };
BraceKind kind_of_brace(const TokenList& tokens, size_t open);

// Returns the parameters that have a name. `list` runs from the opening to the closing parenthesis.
std::vector<KernelParameter> named_parameters(const TokenList& tokens, TokenRange list);

// Recognises words such as __attribute__ and decltype, whose parentheses hold no parameters.
bool takes_operand(std::string_view word);

}  // namespace aicsim
