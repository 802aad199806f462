#include "extension/settings.h"

#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <cstdlib>

#include "diag/finding.h"

namespace aicsim {
namespace {

constexpr double kLongestTimeout = 1e9;

// An empty variable counts as unset.
std::optional<std::string> setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace

ProcessSettings ProcessSettings::from_environment() {
  ProcessSettings settings{.product = setting("AICSIM_PRODUCT"),
                           .check = !setting("AICSIM_NO_CHECK"),
                           .is_quiet = !!setting("AICSIM_QUIET")};
  if (const std::optional<std::string> file = setting("AICSIM_REPORT"))
    settings.report =
        std::filesystem::absolute(boost::replace_all_copy(*file, "%p", std::to_string(getpid())));
  if (const std::optional<std::string> text = setting("AICSIM_TIMEOUT")) {
    char* end = nullptr;
    settings.timeout_seconds = std::strtod(text->c_str(), &end);
    const bool is_in_range = settings.timeout_seconds >= 0 && settings.timeout_seconds <= kLongestTimeout;
    if (*end != '\0' || !is_in_range)
      throw Fault(FindingKind::BadInput, "AICSIM_TIMEOUT: expected a number of seconds, found '{}'", *text);
  }
  return settings;
}

}  // namespace aicsim
