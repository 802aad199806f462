// The templates pass a call's name to its body as a string, so the compiler cannot check it. These tests do.
#include <algorithm>
#include <set>
#include <sstream>

#include "aicsim/vector/lanewise_call.h"
#include "diag/finding.h"
#include "io/process.h"
#include "product/api_row.h"
#include "support/catch.h"
#include "support/repository.h"

namespace aicsim {
namespace {

struct HeaderStrings {
  std::set<std::string> all;
  std::set<std::string> passed_to_lanewise;
  std::string code;  // Everything outside the strings.
};

// Preprocesses the kernel headers, so that the strings which macros make are found too.
HeaderStrings strings_in_kernel_headers() {
  const CommandResult result =
      run_command({{"c++", "-std=c++17", "-E", "-xc++", "/dev/null", "-I",
                    test::repository_file("src/ascendc/include"), "-I", test::repository_file("src"),
                    "-include", "kernel_operator.h", "-include", "lib/matmul_intf.h"}});
  INFO(result.errors);
  REQUIRE(result.status == 0);
  std::string ours;
  bool is_ours = false;
  std::istringstream lines(result.output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("# ")) is_ours = line.find("ascendc/include") != std::string::npos;
    if (is_ours && !line.starts_with('#')) ours += line;
  }
  for (size_t join = 0; (join = ours.find("\" \"", join)) != std::string::npos;) ours.erase(join, 3);

  HeaderStrings strings;
  std::istringstream parts(ours);
  for (std::string code, text; std::getline(parts, code, '"') && std::getline(parts, text, '"');) {
    strings.code += code;
    if (!code.ends_with("tls_model(")) strings.all.insert(text);
    if (code.ends_with("lanewise(")) strings.passed_to_lanewise.insert(text);
  }
  return strings;
}

TEST_CASE("every name that a kernel header passes to a body is known there") {
  const HeaderStrings strings = strings_in_kernel_headers();
  REQUIRE(strings.all.contains("GetReduceMaxMinCount.with_index"));
  for (const std::string& text : strings.all) {
    // A string with a space is a message. A name that is no row only labels messages, and is declared.
    if (text.find(' ') != std::string::npos || std::ranges::binary_search(kApiRowNames, text)) continue;
    INFO(text);
    CHECK(strings.code.find(text) != std::string::npos);
  }

  REQUIRE(strings.passed_to_lanewise.contains("Add"));
  // A known name gets as far as the Fault for a call from host code.
  const auto call = [](const std::string& name) {
    api::lanewise(name.c_str(), {}, {}, {}, api::counted_layout(0));
  };
  for (const std::string& name : strings.passed_to_lanewise) {
    INFO(name);
    CHECK_THROWS_AS(call(name), Fault);
  }
  CHECK_THROWS_AS(call("Cast.rint"), std::out_of_range);
  CHECK_THROWS_AS(call("Abz"), std::out_of_range);
}

}  // namespace
}  // namespace aicsim
