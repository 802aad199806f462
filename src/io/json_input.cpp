#include "io/json_input.h"

#include <algorithm>
#include <cmath>
#include <istream>
#include <nlohmann/json.hpp>
#include <span>

#include "diag/finding.h"
#include "diag/spelling.h"
#include "io/files.h"

namespace aicsim {
namespace {

constexpr size_t kDeepestNesting = 64;
constexpr size_t kMostKeys = 10'000;  // an object keeps its keys in order, so it finds one by linear search
constexpr size_t kMostValuesHeld = size_t{1} << 24;  // of a stream, whose bytes have no limit
constexpr size_t kLongestValueShown = 60;

void extend_path(std::string& path, const Json& parent, const Json::const_iterator& child) {
  if (parent.is_array()) {
    path += fmt::format("[{}]", child - parent.begin());
  } else {
    path += (path.empty() ? "" : ".") + child.key();
  }
}

// Searches `parent` for `wanted`, and adds the way there to `path`. Only an error needs a value's path, so a
// node does not carry one.
bool find_path(const Json& parent, const Json& wanted, std::string& path) {
  if (&parent == &wanted) return true;
  if (!parent.is_structured()) return false;
  const size_t length = path.size();
  for (auto child = parent.begin(); child != parent.end(); ++child) {
    extend_path(path, parent, child);
    if (find_path(*child, wanted, path)) return true;
    path.resize(length);
  }
  return false;
}

}  // namespace

struct JsonNode::Document {
  std::string origin;
  std::string path;  // of `root`, if that is an item of a streamed list
  Json root;
};

// Builds a document, and refuses what the library would take silently: a repeated key, whose first value
// would be lost, and nesting deep enough to overflow the stack of code that walks it. The library's own way
// to watch a parse, a callback, takes quadratic time over a list of objects.
class JsonNode::Builder final : public nlohmann::json_sax<Json> {
 public:
  explicit Builder(std::string origin, ListRouter route = {})
      : document_(std::make_shared<Document>(Document{std::move(origin)})), route_(std::move(route)) {}

  JsonNode finish() {
    if (document_->root.is_object()) document_->root.erase("$schema");  // this key is only for editors
    return JsonNode(document_);
  }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(binary_t& value) override { return add(std::move(value)); }
  bool start_object(size_t /*size*/) override { return add(Json::object()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool start_array(size_t /*size*/) override {
    add(Json::array());
    if (!route_ || streamed_) return true;
    std::string path;
    for (const Json* parent : std::span(open_).first(open_.size() - 1))
      extend_path(path, *parent, std::prev(parent->end()));
    if (ItemReader read = route_(path)) streamed_ = {std::move(read), path, open_.size(), values_held_};
    return true;
  }

  bool key(std::string& key) override {
    Json& object = *open_.back();
    if (object.size() == kMostKeys) refuse(fmt::format("an object has over {} keys", kMostKeys));
    if (object.contains(key)) refuse(fmt::format("the key {} appears twice", Json(key).dump()));
    next_ = &add_member(object, key);
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view cause =
        error.what();  // "[json.exception.parse_error.101] parse error at line 2..."
    throw NotJson(FindingKind::BadInput, "{}: not valid JSON: {}", document_->origin,
                  cause.substr(cause.find("] ") + 2));
  }

 private:
  struct StreamedList {
    ItemReader read;
    std::string path;
    size_t depth = 0;  // the size of `open_` between its items
    size_t values_before = 0;
    size_t items = 0;
  };

  bool add(Json value) {
    if (open_.size() > kDeepestNesting) refuse(fmt::format("nested deeper than {} levels", kDeepestNesting));
    if (route_ && ++values_held_ > kMostValuesHeld)
      refuse(fmt::format("has over {} values besides its launches or events", kMostValuesHeld));
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    if (next_->is_structured()) open_.push_back(next_);
    return hand_over_item();
  }

  bool close() {
    open_.pop_back();
    if (streamed_ && open_.size() < streamed_->depth) streamed_.reset();
    return hand_over_item();
  }

  // If the value that has just ended is an item of the streamed list, moves it out to the list's reader.
  bool hand_over_item() {
    if (!streamed_ || open_.size() != streamed_->depth) return true;
    Json& list = *open_.back();
    std::string path = fmt::format("{}[{}]", streamed_->path, streamed_->items++);
    streamed_->read(JsonNode(
        std::make_shared<Document>(Document{document_->origin, std::move(path), std::move(list.back())})));
    list.clear();
    values_held_ = streamed_->values_before;
    return true;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw Fault(FindingKind::BadInput, "{}: {}", document_->origin, cause);
  }

  std::shared_ptr<Document> document_;
  ListRouter route_;
  std::optional<StreamedList> streamed_;
  std::vector<Json*> open_;        // the objects and lists not yet closed, outermost first
  Json* next_ = &document_->root;  // where the next value goes, unless it is an item of a list
  size_t values_held_ = 0;
};

Json& add_member(Json& object, std::string_view key) {
  constexpr size_t kLeastCapacity = 4;
  auto& members = object.get_ref<Json::object_t&>();
  if (members.size() == members.capacity()) {
    Json::object_t larger;
    larger.reserve(std::max(2 * members.size(), kLeastCapacity));
    for (auto& [name, value] : members) larger.emplace_back(name, std::move(value));
    members.swap(larger);
  }
  return members.emplace_back(key, nullptr).second;
}

JsonNode::JsonNode(std::shared_ptr<const Document> document, const Json& value)
    : document_(std::move(document)), value_(&value) {}

JsonNode::JsonNode(const std::shared_ptr<const Document>& document) : JsonNode(document, document->root) {}

JsonNode JsonNode::read(const std::filesystem::path& file) { return parse(read_file(file), file.string()); }

JsonNode JsonNode::parse(std::string_view text, std::string origin) {
  Builder builder(std::move(origin));
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return builder.finish();
}

JsonNode JsonNode::stream(std::istream& in, std::string origin, const ListRouter& route, Until until) {
  Builder builder(std::move(origin), route);
  Json::sax_parse(in, &builder, Json::input_format_t::json, /*strict=*/until == Until::EndOfStream,
                  /*ignore_comments=*/true);
  return builder.finish();
}

JsonNode JsonNode::from_argument(const std::string& text, std::string origin) {
  if (Json::accept(text)) return parse(text, std::move(origin));
  return JsonNode(std::make_shared<Document>(Document{std::move(origin), "", text}));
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
  items.reserve(value_->size());
  for (const Json& item : *value_) items.push_back({document_, item});
  return items;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string, JsonNode>> members;
  members.reserve(value_->size());
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>())
    members.emplace_back(key, JsonNode(document_, value));
  return members;
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
  expect(is_object(), "an object");
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  return JsonNode(document_, *found);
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
  std::string path = document_->path;
  find_path(document_->root, *value_, path);
  throw Fault(kind, "{}: {}{}{}", document_->origin, path, path.empty() ? "" : ": ", cause);
}

std::string JsonNode::text() const { return value_->dump(-1, ' ', false, Json::error_handler_t::replace); }

void JsonNode::expect(bool holds, std::string_view expected) const {
  if (!holds) fail(fmt::format("expected {}, found {:.{}}", expected, text(), kLongestValueShown));
}

}  // namespace aicsim
