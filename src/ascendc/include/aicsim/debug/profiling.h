// Time stamps, and the marks that steer the vendor's profiler. aicsim already times every instruction and
// knows its source line, so it checks a mark's arguments and otherwise ignores the mark.
#pragma once

#include "aicsim/sync/flags.h"

namespace aicsim::api {

void mark_stamp(const char* api, int64_t index, int64_t most);
void mark_range(const char* api);

}  // namespace aicsim::api

// These do nothing, unless ASCENDC_TIME_STAMP_ON or ASCENDC_TRACE_ON makes debug_switches.h replace them.
inline void asc_time_stamp(uint32_t /*desc_id*/) {}
#define TRACE_START(...) static_cast<void>(0)
#define TRACE_STOP(...) static_cast<void>(0)

void aicsim_time_stamp(uint32_t desc_id);

inline void asc_prof_start() { aicsim::api::mark_range("asc_prof_start"); }
inline void asc_prof_stop() { aicsim::api::mark_range("asc_prof_stop"); }

template <pipe_t pipe = PIPE_S>
void asc_mark_stamp(uint16_t idx) {
  aicsim::api::mark_stamp("asc_mark_stamp", idx, 4095);
}
template <pipe_t pipe, uint16_t idx>
void asc_mark_stamp() {
  asc_mark_stamp<pipe>(idx);
}

namespace AscendC {

using ::aicsim_time_stamp;

inline void PrintTimeStamp(uint32_t /*descId*/) {}

inline void MetricsProfStart() { aicsim::api::mark_range("MetricsProfStart"); }
inline void MetricsProfStop() { aicsim::api::mark_range("MetricsProfStop"); }

template <pipe_t pipe>
void MarkStamp(uint16_t index) {
  aicsim::api::mark_stamp("MarkStamp", index, 255);
}
template <pipe_t pipe, uint16_t index>
void MarkStamp() {
  MarkStamp<pipe>(index);
}

}  // namespace AscendC
