#include "io/json_input.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "io/files.h"

namespace aicsim {
namespace {

constexpr size_t kDeepestNesting = 64;
constexpr size_t kMostKeys = 10'000;  // an object keeps its keys in order, so it finds one by linear search
constexpr size_t kLongestValueShown = 60;

// Builds a document, and refuses what the library would take silently: a repeated key, whose first value
// would be lost, and nesting deep enough to overflow the stack of code that walks it. The library's own way
// to watch a parse, a callback, takes quadratic time over a list of objects.
class StrictBuilder final : public nlohmann::json_sax<Json> {
 public:
  StrictBuilder(Json& document, std::string_view origin) : origin_(origin), next_(&document) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& value) override { return add(std::move(value)); }
  bool start_object(size_t /*size*/) override { return add(Json::object()); }
  bool start_array(size_t /*size*/) override { return add(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& key) override {
    Json& object = *open_.back();
    const size_t before = object.size();
    if (before == kMostKeys) refuse(fmt::format("an object has over {} keys", kMostKeys));
    next_ = &object[key];
    if (object.size() == before) refuse(fmt::format("the key {} appears twice", Json(key).dump()));
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    fail_to_parse(origin_, error);
  }

 private:
  bool add(Json value) {
    if (open_.size() > kDeepestNesting) refuse(fmt::format("nested deeper than {} levels", kDeepestNesting));
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    if (next_->is_structured()) open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Fault(FindingKind::BadInput, "{}: {}", origin_, cause);
  }

  std::string_view origin_;
  std::vector<Json*> open_;  // the objects and lists not yet closed, outermost first
  Json* next_;               // where the next value goes, unless it is an item of a list
};

}  // namespace

void fail_to_parse(std::string_view origin, const std::exception& error) {
  const std::string_view cause = error.what();  // "[json.exception.parse_error.101] parse error at line 2..."
  throw Fault(FindingKind::BadInput, "{}: not valid JSON: {}", origin, cause.substr(cause.find("] ") + 2));
}

JsonNode::JsonNode(std::shared_ptr<const Json> value, std::string origin, std::string path)
    : value_(std::move(value)), origin_(std::move(origin)), path_(std::move(path)) {}

JsonNode JsonNode::read(const std::filesystem::path& file) { return parse(read_file(file), file.string()); }

JsonNode JsonNode::parse(std::string_view text, std::string origin) {
  auto value = std::make_shared<Json>();
  StrictBuilder builder(*value, origin);
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  if (value->is_object()) value->erase("$schema");  // this key is only for editors
  return {std::move(value), std::move(origin), ""};
}

JsonNode JsonNode::from_argument(const std::string& text, std::string origin) {
  if (Json::accept(text)) return parse(text, std::move(origin));
  return {std::make_shared<const Json>(text), std::move(origin), ""};
}

bool JsonNode::is_null() const { return value_->is_null(); }
bool JsonNode::is_number() const { return value_->is_number(); }
bool JsonNode::is_string() const { return value_->is_string(); }
bool JsonNode::is_list() const { return value_->is_array(); }
bool JsonNode::is_object() const { return value_->is_object(); }

bool JsonNode::boolean() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double JsonNode::number() const {
  expect(is_number(), "a number");
  return value_->get<double>();
}

int64_t JsonNode::integer(int64_t least, int64_t most) const {
  expect(is_number() && std::trunc(number()) == number(), "a whole number");
  const bool fits = value_->is_number_float()      ? std::abs(number()) < 0x1p63
                    : value_->is_number_unsigned() ? std::in_range<int64_t>(value_->get<uint64_t>())
                                                   : true;
  if (!fits || value_->get<int64_t>() < least || value_->get<int64_t>() > most) {
    expect(false, fmt::format("a whole number from {} to {}", least, most));
  }
  return value_->get<int64_t>();
}

std::string JsonNode::string() const {
  expect(is_string(), "a string");
  return value_->get<std::string>();
}

std::vector<JsonNode> JsonNode::list() const {
  expect(is_list(), "a list");
  std::vector<JsonNode> items;
  for (const Json& item : *value_) items.push_back(child(item, fmt::format("{}[{}]", path_, items.size())));
  return items;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string, JsonNode>> members;
  for (const auto& [key, value] : value_->items()) members.emplace_back(key, member(value, key));
  return members;
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
  expect(is_object(), "an object");
  const auto found = value_->find(std::string(key));
  if (found == value_->end()) return std::nullopt;
  return member(*found, key);
}

JsonNode JsonNode::at(std::string_view key) const {
  std::optional<JsonNode> found = find(key);
  if (!found) fail(fmt::format("the key '{}' is missing", key));
  return *std::move(found);
}

void JsonNode::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : members()) {
    if (std::ranges::find(keys, key) == keys.end()) fail(unknown_name("key", key, keys));
  }
}

void JsonNode::require_format(int newest) const {
  const std::optional<JsonNode> format = find("format");
  if (format && format->integer(1) > newest) {
    fail(fmt::format("format {} needs a newer aicsim; this one reads up to {}", format->integer(), newest));
  }
}

void JsonNode::fail(std::string_view cause, FindingKind kind) const {
  throw Fault(kind, "{}: {}{}{}", origin_, path_, path_.empty() ? "" : ": ", cause);
}

std::string JsonNode::text() const { return value_->dump(-1, ' ', false, Json::error_handler_t::replace); }

JsonNode JsonNode::child(const Json& value, std::string path) const {
  return {std::shared_ptr<const Json>(value_, &value), origin_, std::move(path)};
}

JsonNode JsonNode::member(const Json& value, std::string_view key) const {
  return child(value, path_.empty() ? std::string(key) : fmt::format("{}.{}", path_, key));
}

void JsonNode::expect(bool holds, std::string_view expected) const {
  if (!holds) fail(fmt::format("expected {}, found {:.{}}", expected, text(), kLongestValueShown));
}

}  // namespace aicsim
