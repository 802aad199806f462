// Finds the declarations that put variables in on-chip memory, such as `__ubuf__ float x[64];`. Everywhere
// else, as in `__ubuf__ float* x`, a qualifier only says where a pointer leads.
#pragma once

#include <optional>
#include <vector>

#include "io/tokens.h"

namespace aicsim {

// One declaration. A position is an index into the source's tokens.
struct StaticArrays {
  size_t qualifier = 0;
  std::vector<size_t> names;
  size_t end = 0;                  // the semicolon
  bool has_storage_class = false;  // It says `static` or `extern`.
  bool is_in_function = false;
};

// Recognises __ubuf__, __cbuf__ and the other qualifiers of on-chip memories.
bool is_memory_qualifier(std::string_view word);

// Returns the declaration that the qualifier is part of, if it declares such variables. `bracket` is the
// innermost open bracket. Throws a Fault for a form that aicsim cannot place.
std::optional<StaticArrays> static_arrays_at(const TokenList& tokens, size_t qualifier,
                                             std::optional<size_t> bracket);

}  // namespace aicsim
