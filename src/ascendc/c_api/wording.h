// Puts findings into the C API's words. Its calls share their bodies with the C++ calls, whose messages say
// "blockLen of DataCopyPad" where the user wrote len_burst and asc_copy_gm2ub_align.
#pragma once

#include <string_view>

#include "diag/finding.h"

namespace aicsim::api::c_api {

// These bracket a call of the C API.
void begin_call(std::string_view name);
void end_call();
std::string_view running_call();

// Rewords all later findings too, if the kernel has used the C API. They are about the modes that it left on.
void reword_from_now_on_if_used();

// Returns the finding as it is, unless a call of the C API is running.
Finding reworded(Finding finding);

}  // namespace aicsim::api::c_api
