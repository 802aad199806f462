// Host calls that aicsim declares, so that an operator's sources compile, but cannot answer.
#pragma once

namespace aicsim::api {

// Ends the run with an `unsupported` finding that names the call.
[[noreturn]] void lacks_host_call(const char* name);

}  // namespace aicsim::api
