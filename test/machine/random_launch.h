// Random mix kernels that use every kind of instruction, on a chip with random queue depths and latencies.
#pragma once

#include <random>

#include "machine/reference_scheduler.h"

namespace aicsim::test {

inline constexpr Bytes kRandomLaunchGm{64 << 10};

// Overrides for `a2`. The latencies are short, so that a launch takes only a few thousand cycles.
std::vector<std::string> random_figures(std::mt19937& random);

// `gm` is the start of kRandomLaunchGm bytes of zeros. About one launch in eight ends in a deadlock.
ScriptedLaunch random_launch(std::mt19937& random, Address gm);

}  // namespace aicsim::test
