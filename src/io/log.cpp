#include "io/log.h"

#include <fcntl.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

namespace aicsim {

void start_log(std::string_view level) {
  // The log has its own descriptor, so that it stays out of the output that `aicsim compare` captures.
  std::FILE* stream = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
  using StreamSink = spdlog::sinks::stdout_sink_base<spdlog::details::console_mutex>;
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "aicsim", std::make_shared<StreamSink>(stream != nullptr ? stream : stderr)));
  spdlog::set_level(spdlog::level::from_str(std::string(level)));
}

bool logs_info() { return spdlog::should_log(spdlog::level::info); }

void log_debug(std::string_view message) { spdlog::debug(message); }

void log_info(std::string_view message) { spdlog::info(message); }

void log_warning(std::string_view message) { spdlog::warn(message); }

}  // namespace aicsim
