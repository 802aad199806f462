// Supports isReuseSource, with which a kernel lets a high-level call overwrite a source with its temporaries.
#pragma once

#include "aicsim/memory/tensor_view.h"

namespace aicsim::api::tensor_ops {

// Marks the first `count` elements of such a source as undefined, once the call has run.
void reuse_elements(const LocalView& source, int64_t count);

}  // namespace aicsim::api::tensor_ops
