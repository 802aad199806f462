// What the vendor's headers under simt_api/ come to: the names of SIMT code, in the global namespace.
#pragma once

#include "kernel_operator.h"

#ifdef AICSIM_PLUGIN
using namespace aicsim::simt;
#endif
