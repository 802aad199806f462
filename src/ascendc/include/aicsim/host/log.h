// The logging and checking macros that the toolkit's base library gives to operators' host code.
#pragma once

#include <sstream>
#include <string>
#include <utility>

#include "aicsim/host/contexts.h"
#include "aicsim/host/system_log.h"

namespace aicsim::api {

// Of these two, the first is chosen if a stream can print the value.
template <class T>
auto print_detail(std::ostream& text, const T& value, int /*rank*/) -> decltype(void(text << value)) {
  text << value;
}
template <class T>
void print_detail(std::ostream& text, const T& /*value*/, long /*rank*/) {
  text << '?';
}

template <class Name, class... Details>
std::string invalid_text(const char* what, Name name, Details... details) {
  std::ostringstream text;
  print_detail(text << "invalid " << what << " of ", name, 0);
  [[maybe_unused]] const char* separator = ": ";
  (print_detail(text << std::exchange(separator, "; "), details, 0), ...);
  return text.str();
}

}  // namespace aicsim::api

namespace Ops::Base {

std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<int64_t>& values);
std::string ToString(const std::vector<const gert::Shape*>& shapes);
inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) { return context->GetNodeType(); }

}  // namespace Ops::Base

#ifndef likely
#define likely(condition) (condition)
#endif
#ifndef unlikely
#define unlikely(condition) (condition)
#endif

// Each takes the operator's name or context, and then a format and values as printf does.
#define OP_LOGD(...) AICSIM_OPERATOR_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGI(...) AICSIM_OPERATOR_LOG(DLOG_INFO, __VA_ARGS__)
#define OP_LOGW(...) AICSIM_OPERATOR_LOG(DLOG_WARN, __VA_ARGS__)
#define OP_LOGE(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_EVENT(...) AICSIM_OPERATOR_LOG(DLOG_EVENT, __VA_ARGS__)
#define OP_LOG_FULL AICSIM_OPERATOR_LOG
#define OpLogSub(module, ...) AICSIM_OPERATOR_LOG(__VA_ARGS__)
#define OpLogErrSub OpLogSub

// Other names for the macros above. An operator's own headers may redefine OP_LOGD and the like in terms of
// these, so these must not expand to OP_LOGD and the like.
#define D_OP_LOGD(...) AICSIM_OPERATOR_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OP_LOGD_FULL(...) AICSIM_OPERATOR_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OPS_LOG_D(...) AICSIM_OPERATOR_LOG(DLOG_DEBUG, __VA_ARGS__)
#define OPS_LOG_D_FULL(...) AICSIM_OPERATOR_LOG(DLOG_DEBUG, __VA_ARGS__)
#define D_OP_LOGI(...) AICSIM_OPERATOR_LOG(DLOG_INFO, __VA_ARGS__)
#define OPS_LOG_I(...) AICSIM_OPERATOR_LOG(DLOG_INFO, __VA_ARGS__)
#define OPS_LOG_I_FULL(...) AICSIM_OPERATOR_LOG(DLOG_INFO, __VA_ARGS__)
#define D_OP_LOGW(...) AICSIM_OPERATOR_LOG(DLOG_WARN, __VA_ARGS__)
#define OPS_LOG_W(...) AICSIM_OPERATOR_LOG(DLOG_WARN, __VA_ARGS__)
#define OPS_LOG_W_FULL(...) AICSIM_OPERATOR_LOG(DLOG_WARN, __VA_ARGS__)
#define D_OP_LOGE(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OPS_LOG_E(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OPS_LOG_E_WITHOUT_REPORT(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OPS_REPORT_VECTOR_INNER_ERR(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OPS_REPORT_CUBE_INNER_ERR(...) AICSIM_OPERATOR_LOG(DLOG_ERROR, __VA_ARGS__)
#define OPS_LOG_EVENT(...) AICSIM_OPERATOR_LOG(DLOG_EVENT, __VA_ARGS__)
#define OPS_LOG_FULL AICSIM_OPERATOR_LOG

#define AICSIM_CHECK(condition, log, ...) \
  do {                                    \
    if (condition) {                      \
      log;                                \
      __VA_ARGS__;                        \
    }                                     \
  } while (false)
#define OP_CHECK_IF AICSIM_CHECK
#define OPS_ERR_IF AICSIM_CHECK
#define OPS_LOG_D_IF(condition, op, action, ...) AICSIM_CHECK(condition, OPS_LOG_D(op, __VA_ARGS__), action)
#define OPS_LOG_I_IF(condition, op, action, ...) AICSIM_CHECK(condition, OPS_LOG_I(op, __VA_ARGS__), action)
#define OPS_LOG_W_IF(condition, op, action, ...) AICSIM_CHECK(condition, OPS_LOG_W(op, __VA_ARGS__), action)
#define OPS_LOG_E_IF(condition, op, action, ...) AICSIM_CHECK(condition, OPS_LOG_E(op, __VA_ARGS__), action)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  AICSIM_CHECK((pointer) == nullptr, dlog_error(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

// Operators write these three both with and without a semicolon.
#define OPS_CHECK(condition, log, action) \
  if (condition) {                        \
    log;                                  \
    action;                               \
  }
#ifndef OP_CHECK  // Some operators give this name other parameters.
#define OP_CHECK OPS_CHECK
#endif
#define OPS_LOG_E_IF_NULL(op, pointer, action) \
  OPS_CHECK((pointer) == nullptr, dlog_error(op, "%s is null", #pointer), action)

#define AICSIM_LOG_INVALID(what, op, ...) dlog_error(op, "%s", ::aicsim::api::invalid_text(what, __VA_ARGS__))
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(...) AICSIM_LOG_INVALID("argument", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(...) AICSIM_LOG_INVALID("configuration", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) AICSIM_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) AICSIM_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) AICSIM_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) AICSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) AICSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) AICSIM_LOG_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(...) AICSIM_LOG_INVALID("node", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) AICSIM_LOG_INVALID("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) AICSIM_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) AICSIM_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) AICSIM_LOG_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) AICSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) AICSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) AICSIM_LOG_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) AICSIM_LOG_INVALID("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) AICSIM_LOG_INVALID("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) AICSIM_LOG_INVALID("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) AICSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) AICSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) AICSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) AICSIM_LOG_INVALID("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) AICSIM_LOG_INVALID("length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(...) AICSIM_LOG_INVALID("input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) AICSIM_LOG_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) AICSIM_LOG_INVALID("shape", __VA_ARGS__)
