// The bodies of printf, assert and Trap, and of logging from host code.
#include "ascendc/debug/printing.h"

#include <fmt/args.h>
#include <fmt/printf.h>

#include <cstdarg>
#include <cstdlib>

#include "aicsim/debug/debug.h"
#include "ascendc/core/checks.h"
#include "utils/log/asc_cpu_log.h"

namespace aicsim::api {
namespace {

// Throws fmt::format_error if the format does not suit the arguments.
std::string formatted(const char* format, std::initializer_list<PrintArg> args) {
  if (format == nullptr) throw fmt::format_error("it is null");
  fmt::dynamic_format_arg_store<fmt::printf_context> store;
  for (const PrintArg& arg : args) {
    using enum PrintArg::Kind;
    switch (arg.kind) {
      case Int32: store.push_back(static_cast<int32_t>(arg.integer)); break;
      case UInt32: store.push_back(static_cast<uint32_t>(arg.integer)); break;
      case Int64: store.push_back(static_cast<int64_t>(arg.integer)); break;
      case UInt64: store.push_back(arg.integer); break;
      case Real: store.push_back(arg.real); break;
      case Text:
        store.push_back(arg.pointer != nullptr ? static_cast<const char*>(arg.pointer) : "(null)");
        break;
      case Pointer: store.push_back(arg.pointer); break;
      case Other: throw fmt::format_error("an argument is not a number, a string or a pointer");
    }
  }
  return fmt::vsprintf(fmt::string_view(format), fmt::printf_args(store));
}

// Formats the arguments. If they do not suit the format, it warns and returns the format as it is.
std::string formatted_or_raw(const char* format, std::initializer_list<PrintArg> args) {
  std::string reason;
  try {
    return formatted(format, args);
  } catch (const fmt::format_error& error) {
    reason = error.what();
  }
  if (on_core()) {
    warn(FindingKind::InvalidArgument,
         fmt::format("a format does not match its arguments ({}), so it is printed as it stands", reason),
         "give each conversion one argument: %d, %u or %x for an integer, %f for a float, %s for a string "
         "and %p for a pointer");
  }
  return format != nullptr ? format : "";
}

}  // namespace

void print_in_order(std::string_view text) {
  core().port.charge_call();
  core().port.now();
  if (core().prints) std::fwrite(text.data(), 1, text.size(), stdout);
}

bool prints_from_kernel() { return on_core(); }

int host_printf(const char* format, ...) {
  va_list args;
  va_start(args, format);
  const int written = std::vprintf(format, args);
  va_end(args);
  return written;
}

void host_log(HostLogLevel level, const char* file, int line, const char* function, const char* format, ...) {
  static constexpr std::array kLevelNames{"DEBUG", "INFO", "WARNING", "ERROR"};
  const char* setting = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  const int number = static_cast<int>(level);
  if (number < (setting != nullptr ? std::atoi(setting) : static_cast<int>(HostLogLevel::Error))) return;

  fmt::print(stderr, "[{}] [{}:{}][{}] ", kLevelNames.at(number), file, line, function);
  va_list args;
  va_start(args, format);
  std::vfprintf(stderr, format, args);
  va_end(args);
  if (!std::string_view(format).ends_with('\n')) std::fputc('\n', stderr);
}

int kernel_printf(const char* format, std::initializer_list<PrintArg> args) {
  const std::string text = formatted_or_raw(format, args);
  print_in_order(text);
  return static_cast<int>(text.size());
}

void fail_assertion(const char* condition, const char* format, std::initializer_list<PrintArg> args) {
  std::string detail = formatted_or_raw(format, args);
  while (detail.ends_with('\n')) detail.pop_back();
  const std::string message =
      fmt::format("assertion failed: {}{}{}", condition, detail.empty() ? "" : ": ", detail);
  if (!on_core()) throw Fault(FindingKind::Assertion, "{} (in host code)", message);
  core().port.now();  // This waits for the other cores, so that their earlier output comes first.
  fail(FindingKind::Assertion, "{}", message);
}

}  // namespace aicsim::api

void AscendC::Trap() {
  using namespace aicsim::api;
  require_api("Trap");
  core().port.now();
  fail(aicsim::FindingKind::Assertion, "the kernel called Trap");
}
