// The API's part in ending a kernel. The runtime calls it when a block's code returns.
#pragma once

namespace aicsim::api {

// Finishes the work of Matmul objects, and warns of unpaired calls and of modes that were left on.
void end_kernel();

}  // namespace aicsim::api
