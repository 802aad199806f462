#include <sstream>

#include "io/files.h"
#include "io/json_input.h"
#include "support/faults.h"
#include "support/scratch.h"

namespace aicsim {
namespace {

using test::contains;
using test::fault_of;

TEST_CASE("JSON may have a byte-order mark, CRLF and comments") {
  const auto root = JsonNode::parse("\xEF\xBB\xBF{\r\n// note\r\n\"n\": /* whole */ 4.0\r\n}\r\n", "a.json");
  CHECK(root.at("n").integer() == 4);
}

TEST_CASE("JSON keeps every kind of value, and the order of keys") {
  const std::string text =
      R"({"z":[null,true,-1,18446744073709551615,0.5,[],{"b":[["x"]],"a":{}},2],"y":"é"})";
  CHECK(JsonNode::parse(text, "a.json").text() == text);
}

TEST_CASE("a streamed list's items are handed over one by one, and know their place") {
  std::istringstream in(R"({"kept": [[1]], "runs": [{}, {"long": [7, {"a": [8]}, [], {"b": 9}]}]} rest)");
  std::vector<JsonNode> items;
  const auto route = [&](const std::string& path) -> JsonNode::ItemReader {
    if (path != "runs[1].long") return nullptr;
    return [&](const JsonNode& item) { items.push_back(item); };
  };
  CHECK(JsonNode::stream(in, "a.json", route, JsonNode::Until::EndOfValue).text() ==
        R"({"kept":[[1]],"runs":[{},{"long":[]}]})");
  CHECK(in.str().substr(in.tellg()) == " rest");
  REQUIRE(items.size() == 4);
  CHECK(items[0].text() + items[1].text() + items[2].text() == R"(7{"a":[8]}[])");
  CHECK(fault_of([&] { return items[3].at("b").string(); }).message ==
        "a.json: runs[1].long[3].b: expected a string, found 9");
}

TEST_CASE("an object has at most 10,000 keys") {
  std::string keys;
  for (int key = 0; key <= 10'000; ++key) keys += fmt::format("\"{}\": 0,", key);
  CHECK(fault_of([&] { JsonNode::parse("{" + keys, "a.json"); }).message ==
        "a.json: an object has over 10000 keys");
}

TEST_CASE("a JSON error names the file, the key and the cause") {
  const auto root = JsonNode::parse(R"({"args": [{}, {"shape": "64", "n": 1e30}], "blokcs": 1})", "a.json");
  const JsonNode arg = root.at("args").list().at(1);
  CHECK(fault_of([&] { (void)arg.at("shape").list(); }).message ==
        R"(a.json: args[1].shape: expected a list, found "64")");
  CHECK(fault_of([&] { (void)arg.at("dtype"); }).message == "a.json: args[1]: the key 'dtype' is missing");
  CHECK_THAT(fault_of([&] { (void)arg.at("n").integer(0, 9); }).message, contains("from 0 to 9"));
  CHECK(fault_of([&] {
          root.allow_only({"args", "blocks"});
        }).message == "a.json: unknown key 'blokcs'; the nearest valid one is 'blocks'");
}

TEST_CASE("JSON that is broken, ambiguous, too deep or too new is refused") {
  const std::pair<std::string, std::string> cases[] = {
      {"{\n\"a\": 1,\n}", "line 3"},
      {"", "not valid JSON"},
      {R"({"a": 1, "b": {"a": 1}, "a": 2})", "\"a\" appears twice"},
      {std::string(1'000'000, '['), "nested deeper"},
      {R"({"format": 2})", "needs a newer aicsim"}};
  for (const auto& each : cases) {
    const Finding finding = fault_of([&] { JsonNode::parse(each.first, "a.json").require_format(1); });
    CHECK(finding.kind == FindingKind::BadInput);
    CHECK_THAT(finding.message, contains("a.json: ") && contains(each.second));
  }
}

TEST_CASE("a file that cannot be read or written is named with the cause") {
  test::Scratch scratch;
  CHECK_THAT(fault_of([&] { read_file(scratch / "none"); }).message,
             contains("none: cannot read: No such file"));
  CHECK_THAT(fault_of([&] { read_file(scratch.path()); }).message, contains("Is a directory"));
  CHECK_THAT(fault_of([&] { read_file(scratch.write("big", "12345"), 4); }).message,
             contains("limit of 4 bytes"));
  CHECK_THAT(fault_of([&] { write_file(scratch / "no/such", ""); }).message, contains("such: cannot write"));
}

}  // namespace
}  // namespace aicsim
