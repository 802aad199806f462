#include "batch/point_values.h"
#include "run/target.h"
#include "support/faults.h"
#include "support/scratch.h"

namespace aicsim {
namespace {

using test::contains;
using test::fault_of;

TEST_CASE("targets are told apart by content") {
  test::Scratch scratch;
  const std::vector<std::pair<std::string, TargetKind>> cases{
      {"int main() {}", TargetKind::Source},
      {"// {\n/* { */ [[noreturn]] void f();", TargetKind::Source},
      {"/*/ {", TargetKind::Source},
      {R"({"kernel": "k"})", TargetKind::LaunchFile},
      {"\xEF\xBB\xBF// mine\r\n/* too */\r\n{\"kernel\": \"k\"}", TargetKind::LaunchFile},
      {R"({"format": 1, "status": "ok", "launches": [], "findings": []})", TargetKind::Report},
  };
  for (const auto& [text, kind] : cases) {
    INFO(text);
    CHECK(kind_of_target(scratch.write("target", text)) == kind);
  }
}

TEST_CASE("axes multiply, the last changing fastest") {
  const std::vector<PointValues> expected{{{"A", "1"}, {"set.b", "x"}},
                                          {{"A", "1"}, {"set.b", "y"}},
                                          {{"A", "2"}, {"set.b", "x"}},
                                          {{"A", "2"}, {"set.b", "y"}}};
  CHECK(combinations({{"A", {"1", "2"}}, {"set.b", {"x", "y"}}}) == expected);
  CHECK(combinations({}) == std::vector<PointValues>(1));
  const std::vector<std::string> many(101, "1");
  CHECK_THAT(fault_of([&] { combinations({{"A", many}, {"B", many}}); }).message, contains("limit of 10000"));
}

TEST_CASE("a points file is read as people save it, and its errors name the line") {
  test::Scratch scratch;
  const auto file = scratch.write("p.jsonl", "\xEF\xBB\xBF{\"N\": 11}\r\n\r\n// wide\r\n{\"T\": \"half\"}");
  CHECK(read_point_values(file) == std::vector<PointValues>{{{"N", "11"}}, {{"T", "half"}}});
  for (const std::string line : {R"({"N": [1]})", R"({"a b": 1})", "[]", "{"}) {
    scratch.write("p.jsonl", "{}\n" + line);
    CHECK_THAT(fault_of([&] { read_point_values(file); }).message, contains("p.jsonl:2: "));
  }
}

}  // namespace
}  // namespace aicsim
