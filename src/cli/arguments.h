// Parses a command line. A command lists its options in a table, from which both the parser and the help are
// made.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace aicsim::cli {

struct Option {
  std::string_view name;   // the usual spelling, with its dashes
  std::string_view value;  // what the help calls the option's value, such as "FILE"; empty for a switch
  std::string_view help;
  std::string_view aliases;  // other spellings, separated by commas
  bool repeats = false;      // Whether every value counts. Otherwise the last one replaces those before it.
};

// Returns an option's aliases, followed by its usual name.
std::vector<std::string> spellings_of(const Option& option);

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

std::string options_help(const Options& options);

// A parsed command line. Its functions, and those below it, throw a BadInput fault that names the option.
class Arguments {
 public:
  Arguments(std::span<const std::string> words, const Options& options);

  [[nodiscard]] bool has(std::string_view option) const { return values_.contains(option); }
  [[nodiscard]] std::optional<std::string> value(std::string_view option) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;
  [[nodiscard]] std::optional<int64_t> integer(std::string_view option, int64_t least, int64_t most) const;
  // Returns the position of the option's value among `choices`.
  [[nodiscard]] std::optional<size_t> choice(std::string_view option,
                                             std::span<const std::string_view> choices) const;

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    return {operands_.begin(), operands_.end()};
  }
  // Returns the words after "--", which are for the user's program.
  [[nodiscard]] const std::vector<std::string>& passed_on() const { return passed_on_; }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> passed_on_;
};

// Empty parts are kept, so "a,,b" gives three parts.
std::vector<std::string> split(std::string_view text, char separator);

// Splits an option's value at its commas, and refuses an empty item.
std::vector<std::string> comma_list(std::string_view option, std::string_view text);

int64_t parse_integer(std::string_view option, std::string_view text, int64_t least, int64_t most);

[[noreturn]] void refuse_value(std::string_view option, std::string_view expected, std::string_view found);

}  // namespace aicsim::cli
