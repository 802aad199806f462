// Reads the link command of a shared library, which was written for the vendor's compiler or for a C++
// compiler.
#pragma once

#include <span>

#include "toolchain/compiler.h"

namespace aicsim {

// Keeps what says which code the library gets and where its dependencies lie: files, -L, -l, the run path and
// the soname. A -l that names no library here is dropped, as most are the vendor's, whose functions
// libaicsim.so has. Every path in the result is absolute.
Arguments followed_link_options(std::span<const std::string> words, Compiler& compiler);

}  // namespace aicsim
