// Finds the calls that make clang 16 to 19 crash while it writes debug information. In a member of a class
// template, such a call passes a local static to a template, and depends on no template parameter:
//   static constexpr IsResetLoad3dConfig config{false, false};
//   LoadData<float, config>(dst, src, params);
// clang then takes the static of the member that was never instantiated. So the emitter makes the argument
// dependent.
#pragma once

#include <vector>

#include "io/tokens.h"

namespace aicsim {

// Returns the positions where a function's body gives one of its `static constexpr` variables to a call as a
// template argument. Only a call that is a whole statement counts, as a result that became dependent could
// need `typename` or `template`.
std::vector<size_t> static_template_arguments(const TokenList& tokens, TokenRange body);

}  // namespace aicsim
