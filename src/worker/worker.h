// `aicsim worker` is the process behind the Python package, which keeps all native code out of Python:
//
//   Python ── supervisor ── keeper ── server
//
// The server answers Python's requests, one at a time, over the socket that is its standard input. It runs a
// kernel itself, as a ResidentChild, and an operator as `aicsim run` does. If a kernel takes the server down,
// the supervisor answers in its place and starts another. When Python closes the socket, or dies, all end.
//
// The requests are private to one release, since the package always starts the aicsim that it came with.
#pragma once

#include "diag/finding.h"

namespace aicsim {

Status serve_python();

}  // namespace aicsim
