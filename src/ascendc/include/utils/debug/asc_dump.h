// The vendor's header for asc_dump and its forms for each memory, such as asc_dump_ubuf.

#include "aicsim/debug/debug_switches.h"
