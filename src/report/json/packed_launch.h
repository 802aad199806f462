// Packs a launch into bytes, for processes of the same build to keep and to pass on. It is never stored in a
// user's file. The bytes are the values of the launch's JSON fields, in order and without their keys.
//
// A launch on 40 cores takes 2 KB against 15 KB of JSON.
#pragma once

#include <string>
#include <string_view>

#include "analysis/summary/launch_summary.h"

namespace aicsim {

// Wherever a string of the launch contains `erased`, that part is left out.
std::string pack_launch(const LaunchSummary& launch, std::string_view erased = {});

// Overwrites the launch, and reuses its memory.
void unpack_launch(std::string_view bytes, LaunchSummary& launch);

}  // namespace aicsim
