// Kernels have their own assert, which also takes a message. The C library's <assert.h> redefines the macro
// each time it is included, so this header wraps it and then defines the kernels' macro again.
#include_next <assert.h>

#ifdef ascendc_assert
#undef assert
#ifdef NDEBUG
#define assert(...) static_cast<void>(0)
#else
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif
#endif
