// The headers that are precompiled for an operator's host code.
#pragma once

#include "aicsim/host/definition.h"
#include "aicsim/host/implied.h"
#include "tiling/tiling_api.h"
