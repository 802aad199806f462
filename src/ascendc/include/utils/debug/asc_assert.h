// The vendor's header for assert. It has no guard, so that including it after defining NDEBUG has effect.

#include "aicsim/debug/debug.h"

// <cassert> includes aicsim's own <assert.h>, which defines the kernels' assert only if debug.h came first.
#include <cassert>
