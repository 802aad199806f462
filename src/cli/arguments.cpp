#include "cli/arguments.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "report/text/table.h"

namespace aicsim::cli {
namespace po = boost::program_options;
namespace {

// Each spelling is registered with Boost as an option of its own. Boost reports "--set" under the key "set",
// and "-D" under "-D".
std::string key_of(const std::string& spelling) {
  return spelling.starts_with("--") ? spelling.substr(2) : spelling;
}

std::vector<po::option> parse(const std::vector<std::string>& words, const Options& options) {
  po::options_description description;
  std::vector<std::string> known;
  for (const Option& option : options) {
    for (const std::string& spelling : spellings_of(option)) {
      const std::string name = spelling.starts_with("--") ? key_of(spelling) : "," + spelling.substr(1);
      description.add_options()(name.c_str(), new po::untyped_value(/*zero_tokens=*/option.value.empty()));
      known.push_back(spelling);
    }
  }
  try {
    // Abbreviations are refused, because one that works today would break when an option is added.
    constexpr int kStyle = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(description).style(kStyle).run().options;
  } catch (const po::unknown_option& error) {
    const std::string word = error.get_option_name();
    throw Fault(FindingKind::BadInput, "{}", unknown_name("option", word.substr(0, word.find('=')), known));
  } catch (const po::error& error) {
    throw Fault(FindingKind::BadInput, "{}", error.what());
  }
}

const Option& option_with_key(const Options& options, const std::string& key) {
  return *std::ranges::find_if(options, [&](const Option& option) {
    return std::ranges::count(spellings_of(option), key, key_of) > 0;
  });
}

}  // namespace

std::vector<std::string> spellings_of(const Option& option) {
  std::vector<std::string> spellings;
  if (!option.aliases.empty()) spellings = split(option.aliases, ',');
  spellings.emplace_back(option.name);
  return spellings;
}

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string options_help(const Options& options) {
  Table table({{}, {}});
  for (const Option& option : options) {
    table.add_row({fmt::format("{} {}", fmt::join(spellings_of(option), ", "), option.value), option.help});
  }
  return table.text(2);
}

Arguments::Arguments(std::span<const std::string> words, const Options& options) {
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) passed_on_.assign(dashes + 1, words.end());
  for (const po::option& parsed : parse({words.begin(), dashes}, options)) {
    const std::string text = parsed.value.empty() ? "" : parsed.value.front();
    if (parsed.position_key >= 0) {
      operands_.push_back(text);
      continue;
    }
    const Option& option = option_with_key(options, parsed.string_key);
    if (!option.value.empty() && (text.empty() || text.starts_with("--"))) {
      refuse_value(option.name, option.value, text);
    }
    std::vector<std::string>& given = values_[std::string(option.name)];
    if (!option.repeats) given.clear();
    given.push_back(text);
  }
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  const auto found = values_.find(option);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::optional<std::string> Arguments::value(std::string_view option) const {
  if (!has(option)) return std::nullopt;
  return values(option).front();
}

std::optional<int64_t> Arguments::integer(std::string_view option, int64_t least, int64_t most) const {
  if (!has(option)) return std::nullopt;
  return parse_integer(option, *value(option), least, most);
}

std::optional<size_t> Arguments::choice(std::string_view option,
                                        std::span<const std::string_view> choices) const {
  const std::optional<std::string> text = value(option);
  if (!text) return std::nullopt;
  const auto found = std::ranges::find(choices, *text);
  if (found == choices.end()) refuse_value(option, fmt::format("one of {}", fmt::join(choices, ", ")), *text);
  return found - choices.begin();
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [&](char letter) { return letter == separator; });
  return parts;
}

std::vector<std::string> comma_list(std::string_view option, std::string_view text) {
  std::vector<std::string> items = split(text, ',');
  if (std::ranges::count(items, "") > 0) refuse_value(option, "a list with no empty item", text);
  return items;
}

int64_t parse_integer(std::string_view option, std::string_view text, int64_t least, int64_t most) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < least || number > most) {
    refuse_value(option, fmt::format("a whole number from {} to {}", least, most), text);
  }
  return number;
}

void refuse_value(std::string_view option, std::string_view expected, std::string_view found) {
  throw Fault(FindingKind::BadInput, "{}: expected {}, found '{}'", option, expected, found);
}

}  // namespace aicsim::cli
