// The headers that are precompiled for every source. They are compiled without the user's defines, so a
// header whose declarations depend on such a define must stay out of this file, and out of kernel_operator.h.
#pragma once

#include <iomanip>
#include <random>

#include "acl/acl.h"
#include "aicsim/dialect.h"
#include "kernel_operator.h"
