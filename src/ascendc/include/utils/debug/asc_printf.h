// The vendor's header for printf in kernels.

#include "aicsim/debug/debug_switches.h"
