// Logging from host code, such as a tiling function.
#pragma once

#include <cstdint>

namespace aicsim::api {

// The levels have the numbers that ASCEND_GLOBAL_LOG_LEVEL uses.
enum class HostLogLevel : uint8_t { Debug, Info, Warning, Error };

void host_log(HostLogLevel level, const char* file, int line, const char* function, const char* format, ...);

}  // namespace aicsim::api

#define AICSIM_HOST_LOG(level, ...) \
  ::aicsim::api::host_log(::aicsim::api::HostLogLevel::level, __FILE__, __LINE__, __func__, __VA_ARGS__)
#define ASC_CPU_LOG_DEBUG(...) AICSIM_HOST_LOG(Debug, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) AICSIM_HOST_LOG(Info, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) AICSIM_HOST_LOG(Warning, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) AICSIM_HOST_LOG(Error, __VA_ARGS__)
