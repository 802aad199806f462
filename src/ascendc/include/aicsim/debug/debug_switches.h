// Applies the user's defines that turn debugging calls off and on, such as ASCENDC_DUMP. The calls are
// precompiled without those defines, so each switch works by renaming its calls. A header that offers such a
// call includes this one last, and neither that header nor this one has an include guard.

#include "aicsim/debug/debug.h"
#include "aicsim/debug/profiling.h"

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
#define aicsim_printf aicsim_printf_on_host
#define DumpTensor aicsim_no_dump
#define DumpAccChkPoint aicsim_no_dump
#define asc_dump aicsim_no_dump
#define asc_dump_reg aicsim_no_dump
#define asc_dump_gm aicsim_no_dump
#define asc_dump_ubuf aicsim_no_dump
#define asc_dump_l1buf aicsim_no_dump
#define asc_dump_cbuf aicsim_no_dump
#elif defined(ASCENDC_TIME_STAMP_ON)
#define PrintTimeStamp aicsim_time_stamp
#define asc_time_stamp aicsim_time_stamp
#endif

#ifdef ASCENDC_CPU_DEBUG
#undef ASSERT
#define ASSERT(...) ascendc_assert(__VA_ARGS__)
#endif

#ifdef ASCENDC_TRACE_ON
#undef TRACE_START
#undef TRACE_STOP
#define TRACE_START(...) ::aicsim::api::mark_range("TRACE_START")
#define TRACE_STOP(...) ::aicsim::api::mark_range("TRACE_STOP")
#endif

// The vendor builds for its CPU debugger with the host's compiler, which accepts any C++ in a kernel. This
// mark tells aicsim's compiler pass to accept it too.
#if defined(ASCENDC_CPU_DEBUG) || defined(__CCE_KT_TEST__)
#undef __global__
#define __global__ __global__ AICSIM_ANNOTATE("aicsim.cpu_debug")
#endif
