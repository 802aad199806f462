// If a function's source did not compile, aicsim links in a stub for that function, and the stub calls this.
#include <boost/core/demangle.hpp>

#include "diag/finding.h"

namespace aicsim::api {

extern "C" [[noreturn]] void aicsim_unbuilt_function(const char* symbol, bool is_unsupported,
                                                     const char* cause) {
  throw Fault(is_unsupported ? FindingKind::Unsupported : FindingKind::BadInput,
              "the operator's host code calls {}, but {}", boost::core::demangle(symbol), cause);
}

}  // namespace aicsim::api
