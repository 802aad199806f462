// Allocates a core's on-chip memory to the kernel's buffers, and lends what is left of UB as scratch to calls
// that are made of several instructions.
#pragma once

#include <string_view>

#include "aicsim/memory/tensor_view.h"
#include "isa/address.h"

namespace aicsim::api {

// Registers a buffer with the core for bounds checks, and returns its bytes. `label`, such as "TBuf", names
// it in findings. A core that lacks the memory, as in a mix kernel, registers nothing.
LocalView declare_buffer(AscendC::TPosition position, int64_t offset, Bytes size, std::string_view label);

// Allocates the TPipe's next `size` bytes of a memory, and returns their offset.
int64_t reserve(Space space, Bytes size);
// Makes all on-chip memory free again.
void release_local_memory();
// Asks for a full barrier before the next buffer is declared, since released memory may still be in use.
void barrier_before_next_buffer();

// Returns all of UB above the kernel's buffers, which may be nothing. A later InitBuffer takes the same
// bytes, so a call that works there must end with the flags that make them safe to overwrite.
LocalView free_ub();
// Returns the first `size` bytes of free_ub(). If there are too few, it fails with a message naming `api`.
LocalView scratch_ub(std::string_view api, Bytes size);
// Returns scratch for a call that takes no sharedTmpBuffer. It lies in the reserved bytes at the top of UB if
// it fits there, because a tensor from PopStackBuffer may cover all the free UB below them.
LocalView scratch_at_top(std::string_view api, Bytes size);
// Returns the kernel's sharedTmpBuffer or, if that is null, all the free UB. A sharedTmpBuffer of less than
// `least` is an error, and the call overruns it. Too little free UB ends the run.
LocalView take_scratch(std::string_view api, const LocalView* shared, Bytes least);

}  // namespace aicsim::api
