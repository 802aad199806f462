// The vendor's header for clock(). The linker sends the user's calls of clock() to the simulator, whose
// version counts cycles when it is called in a kernel.

#include <ctime>

#include "aicsim/debug/debug_switches.h"
