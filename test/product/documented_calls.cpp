// The manual's tables of calls agree with the headers and with configs/apis.
#include <filesystem>
#include <set>
#include <sstream>

#include "io/files.h"
#include "io/process.h"
#include "product/catalog.h"
#include "support/catch.h"
#include "support/repository.h"

namespace aicsim {
namespace {

using Names = std::set<std::string>;

void add_words(std::string_view text, Names& names) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  for (size_t start = text.find_first_of(kLetters); start != std::string_view::npos;) {
    const size_t end = text.find_first_not_of(kLetters, start);
    names.emplace(text.substr(start, end - start));
    start = text.find_first_of(kLetters, end);
  }
}

// Preprocessed, so that the names that macros make count and those in comments do not.
Names names_in_headers() {
  const std::filesystem::path folder = test::repository_file("src/ascendc/include");
  Command command{{"c++", "-std=c++17", "-E", "-P", "-dD", "-xc++", "/dev/null", "-I", folder, "-I",
                   test::repository_file("src")}};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == ".h")
      command.arguments.insert(command.arguments.end(), {"-include", entry.path()});
  }
  const CommandResult result = run_command(command);
  INFO(result.errors);
  REQUIRE(result.status == 0);
  Names names;
  add_words(result.output, names);
  return names;
}

struct Manual {
  Names mentioned;  // anywhere, as code
  Names offered;    // by themselves, in a table with a column of "Calls"
};

void read_page(const std::filesystem::path& page, Manual& manual) {
  std::istringstream lines(read_file(page));
  bool lists_calls = false;
  for (std::string line; std::getline(lines, line);) {
    lists_calls = line.starts_with('|') && (lists_calls || line.find("| Calls |") != std::string::npos);
    std::istringstream parts(line);
    for (std::string code; std::getline(parts, code, '`') && std::getline(parts, code, '`');) {
      add_words(code, manual.mentioned);
      if (lists_calls && code.find_first_of(" .<(/*") == std::string::npos) add_words(code, manual.offered);
    }
  }
}

TEST_CASE("the manual lists only calls that the headers declare, and every call that a product has") {
  const Names declared = names_in_headers();
  Manual manual;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(test::repository_file("docs"))) {
    if (entry.path().extension() == ".md") read_page(entry.path(), manual);
  }
  REQUIRE(manual.offered.contains("DataCopy"));
  std::string undeclared;
  for (const std::string& name : manual.offered) {
    if (!declared.contains(name)) undeclared += name + " ";
  }
  CAPTURE(undeclared);
  CHECK(undeclared.empty());

  const Names row_groups{"Library", "Vector"};  // of capabilities that many calls share
  Names called;
  for (const std::string_view row : kApiRowNames) add_words(row.substr(0, row.find('.')), called);
  std::string unlisted;
  for (const std::string& name : called) {
    if (!manual.mentioned.contains(name) && !row_groups.contains(name)) unlisted += name + " ";
  }
  CAPTURE(unlisted);
  CHECK(unlisted.empty());
}

}  // namespace
}  // namespace aicsim
