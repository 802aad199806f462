#include "toolchain/errors/clang_messages.h"

#include <charconv>
#include <optional>
#include <utility>

#include "io/lines.h"

namespace aicsim {
namespace {

// Takes ":12" off the end of `place`.
std::optional<int> take_last_number(std::string_view& place) {
  const size_t colon = place.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  int number = 0;
  const auto [end, error] = std::from_chars(place.begin() + colon + 1, place.end(), number);
  if (error != std::errc() || end != place.end()) return std::nullopt;
  place = place.substr(0, colon);
  return number;
}

// Splits "FILE:LINE:COLUMN: TEXT". The text still starts with its level, such as "error: ".
std::optional<ClangMessage> located_message(std::string_view line) {
  for (size_t end = line.find(": "); end != std::string_view::npos; end = line.find(": ", end + 1)) {
    std::string_view place = line.substr(0, end);
    const std::optional<int> column = take_last_number(place);
    const std::optional<int> number = take_last_number(place);
    if (column && number)
      return ClangMessage{{std::string(place), *number}, *column, std::string(line.substr(end + 2))};
  }
  return std::nullopt;
}

bool take_level(ClangMessage& message, std::string_view level) {
  if (!message.text.starts_with(level)) return false;
  message.text.erase(0, level.size());
  return true;
}

}  // namespace

std::vector<ClangError> located_errors(std::string_view messages) {
  constexpr std::string_view kIncluded = "In file included from ";
  std::vector<ClangError> errors;
  std::vector<SourceLine> includes;
  for (const std::string_view line : lines_of(messages)) {
    if (line.starts_with(kIncluded) && line.ends_with(':')) {
      std::string_view place = line.substr(kIncluded.size(), line.size() - kIncluded.size() - 1);
      if (const auto number = take_last_number(place))
        includes.insert(includes.begin(), {std::string(place), *number});
      continue;
    }
    std::optional<ClangMessage> message = located_message(line);
    if (!message) continue;
    if (take_level(*message, "note: ") && !errors.empty()) {
      errors.back().notes.push_back(*message);
    } else if (const bool is_fatal = take_level(*message, "fatal error: ");
               is_fatal || take_level(*message, "error: ")) {
      // clang does not repeat how a file was included.
      if (includes.empty() && !errors.empty() && errors.back().where.file == message->where.file)
        includes = errors.back().included_from;
      errors.push_back({*message, is_fatal, {}, includes});
    }
    includes.clear();
  }
  return errors;
}

}  // namespace aicsim
