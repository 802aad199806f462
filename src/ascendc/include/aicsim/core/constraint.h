// Some rules of the vendor's manual, such as those on template arguments, can be checked only in the API's
// headers. These functions let a header warn of a broken rule, or refuse a feature that aicsim lacks.
#pragma once

namespace aicsim::api {

// Adds an invalid_argument warning at the kernel's line. In host code it does nothing.
void warn_of_constraint(const char* message, const char* fix);

// Ends the run as unsupported. `what` is a name that aicsim declares only so that kernels compile.
[[noreturn]] void refuse_lacked(const char* what);

}  // namespace aicsim::api
