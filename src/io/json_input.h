// Strict reading of JSON that people write. Every error names the file and the key:
//   scale.json: args[1].shape: expected a list, found "64"
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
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

// The BadInput Fault for text that breaks JSON's grammar.
struct NotJson : Fault {
  using Fault::Fault;
};

// Adds a key that the object does not have yet, and returns its value, which is null. The library's own way
// searches for the key first, and copies every earlier value whole each time that the object grows.
Json& add_member(Json& object, std::string_view key);

// A value in a JSON document. The node keeps the document alive. Reading the value as the wrong type throws a
// BadInput Fault.
class JsonNode {
 public:
  using ItemReader = std::function<void(const JsonNode& item)>;
  // Is asked about each list as it opens, by its path, such as "report.launches". If it returns a reader,
  // that gets each item as soon as it is parsed, and the list stays empty in the document.
  using ListRouter = std::function<ItemReader(const std::string& path)>;
  enum class Until : bool { EndOfStream, EndOfValue };

  // These three allow comments and a byte-order mark. `origin` stands for the file's name in messages.
  static JsonNode read(const std::filesystem::path& file);
  static JsonNode parse(std::string_view text, std::string origin);
  // Reads a document that may be too large to hold, because of the lists that `route` takes.
  static JsonNode stream(std::istream& in, std::string origin, const ListRouter& route,
                         Until until = Until::EndOfStream);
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
  struct Document;
  class Builder;

  JsonNode(std::shared_ptr<const Document> document, const Json& value);
  explicit JsonNode(const std::shared_ptr<const Document>& document);
  void expect(bool holds, std::string_view expected) const;

  std::shared_ptr<const Document> document_;
  const Json* value_;
};

}  // namespace aicsim
