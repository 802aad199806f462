// SIMT code on the 950. A thread is ordinary C++, which the compiler pass makes stop before each access to
// device memory. So these headers are plain functions, and few of them call the simulator.
#pragma once

#include "aicsim/simt/groups.h"
#include "aicsim/simt/older_names.h"
