// Strict reading of JSON that people write. Every error names the file and the key:
//   scale.json: args[1].shape: expected a list, found "64"
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "diag/finding.h"

namespace aicsim {

using Json = nlohmann::ordered_json;

// Throws the JSON parser's error as a Fault of kind BadInput.
[[noreturn]] void fail_to_parse(std::string_view origin, const std::exception& error);

// A value in a JSON document. The node keeps the document alive. Reading the value as the wrong type throws a
// BadInput Fault.
class JsonNode {
 public:
  // These two allow comments and a byte-order mark. `origin` stands for the file's name in messages.
  static JsonNode read(const std::filesystem::path& file);
  static JsonNode parse(std::string_view text, std::string origin);
  // A value typed on the command line: JSON if it reads as such, otherwise a string.
  static JsonNode from_argument(const std::string& text, std::string origin);

  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_number() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_object() const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] int64_t integer(int64_t least = std::numeric_limits<int64_t>::min(),
                                int64_t most = std::numeric_limits<int64_t>::max()) const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::vector<JsonNode> list() const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonNode>> members() const;

  [[nodiscard]] JsonNode at(std::string_view key) const;
  [[nodiscard]] std::optional<JsonNode> find(std::string_view key) const;

  // Refuses any key that is not in `keys`, and suggests the nearest one that is.
  void allow_only(const std::vector<std::string>& keys) const;
  // Refuses a document whose "format" is newer than this release reads. A missing "format" means 1.
  void require_format(int newest) const;

  [[noreturn]] void fail(std::string_view cause, FindingKind kind = FindingKind::BadInput) const;

  [[nodiscard]] const Json& raw() const { return *value_; }
  // The value as JSON text.
  [[nodiscard]] std::string text() const;

 private:
  JsonNode(std::shared_ptr<const Json> value, std::string origin, std::string path);
  [[nodiscard]] JsonNode child(const Json& value, std::string path) const;
  [[nodiscard]] JsonNode member(const Json& value, std::string_view key) const;
  void expect(bool holds, std::string_view expected) const;

  std::shared_ptr<const Json> value_;
  std::string origin_;
  std::string path_;
};

}  // namespace aicsim
