// What a host program has said about a tensor, an array, a list or a buffer, in calls such as
// aclCreateTensor. A scalar's or an array's values are not kept, because only aclnn operators would read
// them, and aicsim does not run those.
#pragma once

#include <vector>

#include "acl/acl_base.h"

namespace aicsim {

struct AclDescriptor {
  aclDataType type = ACL_DT_UNDEFINED;
  aclFormat format = ACL_FORMAT_UNDEFINED;
  std::vector<int64_t> dims;
  std::vector<int64_t> strides;
  std::vector<int64_t> storage_dims;
  int64_t offset = 0;
  void* data = nullptr;
  uint64_t size = 0;                 // A buffer's bytes, or the length of an array or a list.
  std::vector<const void*> members;  // The handles in a list.
};

}  // namespace aicsim
