// The ACL host API, with which a program manages the device, its memory and its streams.
#pragma once

// Programs rely on the vendor's acl.h to include these standard headers.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "acl/acl_base.h"
#include "acl/acl_rt.h"
#include "securec.h"
