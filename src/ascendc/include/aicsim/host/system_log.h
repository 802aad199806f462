// The toolkit's system log and error reports, on which operator repositories build logging macros of their
// own. Errors are kept, to explain in the report why a tiling was refused. The other levels are printed if
// ASCEND_GLOBAL_LOG_LEVEL asks for them, and otherwise their arguments are not evaluated.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 16

namespace aicsim::api {

bool operator_logs(int level);
void log_operator(int level, const char* file, int line, const char* format, ...);

template <class T>
auto for_printf(const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return value.c_str();
  } else if constexpr (std::is_class_v<T>) {
    return "?";
  } else {
    return value;
  }
}

// Values are copied, since a reference to a `static const` member would need that member's definition.
// `subject` is the text of the logging macro's first argument. It is the message if no format follows it.
template <class Format = int, class... Values>
void log_formatted(int level, const char* file, int line, const char* subject, Format format = {},
                   Values... values) {
  if constexpr (std::is_convertible_v<Format, std::string>) {
    log_operator(level, file, line, for_printf(format), for_printf(values)...);
  } else {
    log_operator(level, file, line, "%s", subject);
  }
}

}  // namespace aicsim::api

// The subject names a module or an operator. It is not evaluated, because a run has only one operator.
#define AICSIM_OPERATOR_LOG(level, subject, ...)                                          \
  (::aicsim::api::operator_logs(level)                                                    \
       ? ::aicsim::api::log_formatted(level, __FILE__, __LINE__, #subject, ##__VA_ARGS__) \
       : void())

enum { OP = 63 };  // Operators log under this module number.
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
#define MSG_LENGTH 1024

inline int32_t CheckLogLevel(int32_t /*module*/, int32_t level) {
  return aicsim::api::operator_logs(level) ? 1 : 0;
}
#define AlogCheckDebugLevel CheckLogLevel

#define Dlog(module, level, ...) AICSIM_OPERATOR_LOG(level, module, __VA_ARGS__)
#define DlogRecord Dlog
#define DlogSub(module, submodule, level, ...) Dlog(module, level, __VA_ARGS__)
#define AlogRecord(module, type, level, ...) Dlog(module, level, __VA_ARGS__)
#define dlog_debug(...) AICSIM_OPERATOR_LOG(DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(...) AICSIM_OPERATOR_LOG(DLOG_INFO, __VA_ARGS__)
#define dlog_warn(...) AICSIM_OPERATOR_LOG(DLOG_WARN, __VA_ARGS__)
#define dlog_error(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define dlog_event(...) AICSIM_OPERATOR_LOG(DLOG_EVENT, __VA_ARGS__)

// Operators pair each of these reports with a logged error of the same text, so dropping them loses nothing.
#define REPORT_INNER_ERR_MSG(...) void()
#define REPORT_PREDEFINED_ERR_MSG(...) void()
#define REPORT_INNER_ERROR(...) void()
#define REPORT_CALL_ERROR(...) void()
#define REPORT_INPUT_ERROR(...) void()

// A repository's messages start with these two labels, which its full build defines for each library.
#ifndef OPS_UTILS_LOG_SUB_MOD_NAME
#define OPS_UTILS_LOG_SUB_MOD_NAME ""
#endif
#ifndef OPS_UTILS_LOG_PACKAGE_TYPE
#define OPS_UTILS_LOG_PACKAGE_TYPE ""
#endif
