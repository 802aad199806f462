// The C API: calls such as asc_add and asc_copy_gm2ub, which take pointers and are one instruction each.
// aicsim/c_api/call.h explains how they are made. The prelude leaves this header out, so only the programs
// that include it pay for compiling it.
#pragma once

#include "aicsim/c_api/copy.h"
#include "aicsim/c_api/cube.h"
#include "aicsim/c_api/lanewise.h"
#include "aicsim/c_api/register_memory.h"
#include "aicsim/c_api/scalar.h"
#include "aicsim/c_api/system.h"
#include "aicsim/c_api/vector.h"
#include "kernel_operator.h"
