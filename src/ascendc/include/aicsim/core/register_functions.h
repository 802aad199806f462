// aicsim does not model register-level vector functions (__simd_vf__), but a source may define one that the
// run never calls. So the toolchain replaces each one's body with a call that ends the run as unsupported.
#pragma once

namespace aicsim::api {

[[noreturn]] void refuse_register_function();

}  // namespace aicsim::api

template <auto function, class... Arguments>
void asc_vf_call(Arguments... arguments) {
  function(arguments...);
}
