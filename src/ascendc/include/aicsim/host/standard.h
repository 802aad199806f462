// An operator's host code relies on the vendor's headers to include these standard ones, and to make three of
// their names global.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "securec.h"

// Some operators declare their own FLT_EPSILON in their namespace, which a macro would break.
#undef FLT_EPSILON
inline constexpr float FLT_EPSILON = __FLT_EPSILON__;

using std::map;     // NOLINT(misc-unused-using-decls)
using std::string;  // NOLINT(misc-unused-using-decls)
using std::vector;  // NOLINT(misc-unused-using-decls)
