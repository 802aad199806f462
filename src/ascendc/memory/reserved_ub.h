// Warns when a kernel keeps a buffer in the reserved bytes at the top of UB and also makes a call that uses
// those bytes as scratch. configs/apis/reserved_ub.json lists those calls for each product.
#pragma once

#include <string_view>

#include "isa/units.h"

namespace aicsim::api {

// These record that a buffer in UB was declared, and that the buffers within a range were released.
void note_ub_buffer(int64_t offset, Bytes size, std::string_view label);
void forget_ub_buffers(int64_t offset, Bytes size);

// Warns if the call uses the reserved bytes on this product, and one of the kernel's buffers lies there.
// `is_masked_form` tells the overload that takes a mask and repeats from the one that takes a count.
void check_reserved_ub(std::string_view api, bool is_masked_form = false);
// Warns if one of the kernel's buffers lies in the last `size` bytes of UB, which `api` overwrites.
void check_end_of_ub(std::string_view api, Bytes size);

}  // namespace aicsim::api
