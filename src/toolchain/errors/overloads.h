// Picks, of the dozens of overloads that clang lists for a failed call, those that the user may have meant:
//   nearest: DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count)
//     argument 2, x: could not match 'GlobalTensor<T>' against 'uint8_t *'
#pragma once

#include "toolchain/errors/compiled_text.h"

namespace aicsim {

bool is_overload_note(const ClangMessage& note);

// Returns the function that is declared at the token `name`, with its parameters, or "" if there is none.
std::string signature_at(size_t name, const CompiledText& text);

// Returns the lines to add to the error's message, as in the example above.
std::vector<std::string> nearest_overloads(const ClangError& error, const CompiledText& text);

}  // namespace aicsim
