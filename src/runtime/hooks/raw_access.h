// The hooks that the compiler pass plants before each load and store that may reach device memory.
#pragma once

#include <cstddef>

extern "C" {
void __aicsim_read(const void* at, size_t size);
void __aicsim_write(const void* at, size_t size);
}
