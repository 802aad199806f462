#include <algorithm>

#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

TEST_CASE("a usage or file error is status 2, with one line that names the cause") {
  Workspace workspace;
  workspace.write("k.asc", "int main() {}");
  workspace.write("broken.json", "{\"kernel\": ");
  workspace.write("typo.json", R"({"source": "k.asc", "kernel": "k", "blokcs": 1})");
  workspace.write("saved.json", R"({"format": 1, "status": "ok", "launches": [], "findings": []})");
  workspace.write("data.bin", std::string(8, '\0'));
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "no command"},
      {{"comapre"}, "nearest valid one is 'compare'"},
      {{"run"}, "no file is given"},
      {{"run", "k.asc", "--prodcut=a2"}, "'--prodcut'; the nearest valid one is '--product'"},
      {{"run", "k.asc", "--prod", "a2"}, "unknown option '--prod'"},
      {{"run", "k.asc", "--timeout"}, "--timeout"},
      {{"run", "k.asc", "--timeout", "5s"}, "--timeout: expected a number"},
      {{"run", "k.asc", "--timeout", "nan"}, "--timeout: expected a number"},
      {{"run", "k.asc", "-p", "a2", "--soc-version", "a33"}, "'a33'"},
      {{"run", "k.asc", "--cce-auto-sync=maybe"}, "one of on, off"},
      {{"run", "k.asc", "--trace-limit", "5"}, "needs --trace"},
      {{"run", "k.asc", "--trace", "t.json", "--trace-cycles", "9:3"}, "A below B"},
      {{"run", "k.asc", "--trace", "t.json", "--report", "./t.json"}, "both the report and the trace"},
      {{"run", "k.asc", "--trace", "nowhere/t.json"}, "nowhere/t.json: cannot write: No such file"},
      {{"run", "k.asc", "--report", "."}, ".: cannot write: Is a directory"},
      {{"run", "k.asc", "-p", "a22"}, "a22"},
      {{"run", "k.asc", "--set", "clock_mzh=1"}, "clock_mhz"},
      {{"run", "missing.asc"}, "missing.asc: cannot read: No such file"},
      {{"run", "broken.json"}, "broken.json: not valid JSON"},
      {{"run", "typo.json"}, "'blokcs'; the nearest valid one is 'blocks'"},
      {{"run", "typo.json", "k.asc"}, "typo.json: a launch file cannot be linked"},
      {{"run", "saved.json"}, "saved.json: this is a report"},
      {{"run", "data.bin"}, "data.bin: holds binary data"},
      {{"build", "k.asc"}, "no -o FILE"},
      {{"compare", "k.asc", "missing.asc"}, "missing.asc: cannot read"},
      {{"compare", "k.asc", "-p", "a2,"}, "no empty item"},
      {{"compare", "k.asc", "--vary", "N"}, "NAME=A,B,C"},
      {{"compare", "k.asc", "--vary", "set.clock_mzh=1,2"}, "clock_mhz"},
      {{"compare", "k.asc", "--jobs", "0"}, "--jobs: expected a whole number"},
      {{"compare", "k.asc", "--vary", "COLS=1,2", "--best-per", "COL"}, "the nearest valid one is 'COLS'"},
      {{"diff", "saved.json"}, "a file is missing"},
      {{"diff", "saved.json", "saved.json", "--max-slowdown", "nan"}, "expected a percentage"},
      {{"diff", "saved.json", "saved.json", "-p", "a3"}, "--product has no effect"},
      {{"stalls", "saved.json", "k.asc"}, "unexpected argument 'k.asc'"},
      {{"stalls", "missing.json"}, "missing.json"},
      {{"stalls", "saved.json", "--pipe", "mte2,MTE9"}, "--pipe: expected some of SCALAR, VECTOR"},
      {{"stalls", "saved.json", "--timeline"}, "need what `run --trace` writes"},
      {{"run", "k.asc", "--html", "k.asc"}, "k.asc: cannot write: it is also an input"},
      {{"compare", "k.asc", "--html", "o", "--report", "o"}, "both the report and the page"},
      {{"run", "k.asc", "--html", "data.bin"}, "data.bin: cannot write: it is a data file"},
      {{"run", "k.asc", "--profile", "k.asc"}, "k.asc: cannot write"},
      {{"run", "k.asc", "--profile-launches", "2"}, "needs --profile"},
      {{"products", "a22"}, "a22"},
  };
  for (const auto& [words, cause] : cases) {
    const CommandResult result = workspace.aicsim(words);
    INFO(cause);
    INFO(result.errors);
    CHECK(result.status == 2);
    CHECK(result.output.empty());
    CHECK_THAT(result.errors, contains(cause));
    CHECK(std::ranges::count(result.errors, '\n') == 1);
  }
}

TEST_CASE("a command line that does not parse still gets its report") {
  const Workspace workspace;
  const Outcome outcome = workspace.run({"--no-such-option"});
  CHECK(outcome.report.status() == Status::BadInput);
  CHECK_THAT(outcome.error().message, contains("--no-such-option"));
  CHECK(workspace.compare({"--no-such-option"}).points.at(0).report.status() == Status::BadInput);
}

TEST_CASE("a slip on the command line destroys no input") {
  Workspace workspace;
  const std::vector<std::pair<std::string, std::string>> files{
      {"k.asc", "int main() {}"},
      {"helper.cpp", "void help() {}"},
      {"launch.json", R"({"source": "k.asc"})"},
      {"saved.json", R"({"format": 1, "status": "ok", "launches": [], "findings": []})"}};
  for (const auto& [name, text] : files) workspace.write(name, text);
  for (const Words& words : std::vector<Words>{{"run", "--report", "k.asc"},
                                               {"run", "--report", "launch.json"},
                                               {"run", "--trace", "helper.cpp", "k.asc"},
                                               {"run", "launch.json", "--report", "./launch.json"},
                                               {"build", "k.asc", "-o", "k.asc"},
                                               {"compare", "saved.json", "--report", "saved.json"}}) {
    CHECK(workspace.aicsim(words).status == 2);
    for (const auto& [name, text] : files) CHECK(workspace.read(name) == text);
  }
}

TEST_CASE("every command has help, and the manual has each of its options") {
  const Workspace workspace;
  const std::string manual = read_file(repository_file("docs/reference/commands.md"));
  for (const std::string command : {"run", "build", "compare", "diff", "stalls", "products", "flags"}) {
    CHECK_THAT(workspace.aicsim({"--help"}).output, contains("aicsim " + command));
    const CommandResult help = workspace.aicsim({command, "--help"});
    CHECK(help.status == 0);
    CHECK_THAT(help.output, contains("Usage: aicsim " + command));
    const std::string& text = help.output;
    for (size_t at = text.find(" --"); at != std::string::npos; at = text.find(" --", at + 1)) {
      CHECK_THAT(manual, contains(text.substr(at + 1, text.find_first_of(" ,", at + 1) - at - 1)));
    }
  }
  CHECK(workspace.aicsim({"--version"}).output.starts_with("aicsim "));
}

TEST_CASE("products lists the families, and shows one's figures and gaps") {
  const Workspace workspace;
  const std::string list = workspace.aicsim({"products"}).output;
  for (const char* name : {"a2", "a3", "950pr", "310p", "Ascend910B4"}) CHECK_THAT(list, contains(name));
  const std::string one = workspace.aicsim({"products", "310P", "--set", "clock_mhz=1234"}).output;
  for (const char* text : {"clock_mhz", "1234", "documented", "software"}) CHECK_THAT(one, contains(text));
  CHECK_THAT(one.substr(one.find("APIs that it lacks")), contains("DataCopyPad"));
}

}  // namespace
}  // namespace aicsim::test
