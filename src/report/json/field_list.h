// Writes and reads a struct as a JSON object from one list of its fields, so that each key is named once:
//
//   template <class Io>
//   void json_fields(Io& io, FieldsOf<Io, SourceLine> where) {
//     io.required("file", where.file);
//     io.required("line", where.line);
//   }
//
// `Io` is a FieldWriter or a FieldReader, or their likes in packed_launch.cpp. A field is one of these kinds:
//   required      It is always written, and the reader refuses an object without it.
//   optional      It is always written. If it is absent or null, the reader keeps the member's default.
//   unless_empty  It is read like an optional field, but is not written when it is empty or zero.
//   derived       It is worked out from other members, so it is written but never read.
//   implied       The object does not hold it, as when it is the object's own key.
//   spliced       An optional struct whose fields stand among its owner's. It is there if the given key is.
//
// A third argument gives the value's format: an EnumNames table for an enum, or else a struct with static
// `write` and `read` functions that takes the place of DefaultFormat.
#pragma once

#include <nlohmann/json.hpp>

#include "io/json_input.h"
#include "isa/units.h"

namespace aicsim {

struct DefaultFormat;

template <class Io, class T>
using FieldsOf = std::conditional_t<Io::kReads, T&, const T&>;

struct FieldWriter {
  static constexpr bool kReads = false;

  template <class T, class Format = DefaultFormat>
  void required(std::string_view key, const T& value, const Format& format = {}) {
    if constexpr (std::is_enum_v<T>) {
      add_member(object, key) = format[value];
    } else {
      add_member(object, key) = Format::write(value);
    }
  }
  template <class T, class Format = DefaultFormat>
  void required(std::string_view key, const std::optional<T>& value, const Format& format = {}) {
    if (value) return required(key, *value, format);
    add_member(object, key);
  }
  void optional(std::string_view key, const auto&... value_and_format) { required(key, value_and_format...); }
  template <class T>
  void unless_empty(std::string_view key, const T& value, const auto&... format) {
    if (value != T{}) required(key, value, format...);
  }
  void derived(std::string_view key, const auto&... value_and_format) { required(key, value_and_format...); }
  static void implied(const auto& /*value*/) {}
  void spliced(std::string_view /*key*/, const auto& value) {
    if (value) json_fields(*this, *value);
  }
  // Returns a writer for an object within this one. It is valid until the next field of this one is written.
  FieldWriter nested(std::string_view key) { return {add_member(object, key) = Json::object()}; }

  Json& object;
};

struct FieldReader {
  static constexpr bool kReads = true;

  template <class T, class Format = DefaultFormat>
  void required(std::string_view key, T& value, const Format& format = {}) {
    const JsonNode node = object.at(key);
    if constexpr (std::is_enum_v<T>) {
      const std::optional<T> named = format.parse(node.string());
      if (!named) node.fail(fmt::format("unknown name {}", node.text()));
      value = *named;
    } else {
      Format::read(node, value);
    }
  }
  template <class T, class Format = DefaultFormat>
  void required(std::string_view key, std::optional<T>& value, const Format& format = {}) {
    required(key, value.emplace(), format);
  }
  void optional(std::string_view key, auto& value, const auto&... format) {
    if (has(key)) required(key, value, format...);
  }
  void unless_empty(std::string_view key, auto& value, const auto&... format) {
    optional(key, value, format...);
  }
  static void derived(std::string_view /*key*/, const auto&... /*value_and_format*/) {}
  static void implied(const auto& /*value*/) {}
  void spliced(std::string_view key, auto& value) {
    if (has(key)) json_fields(*this, value.emplace());
  }
  [[nodiscard]] FieldReader nested(std::string_view key) const { return {object.at(key)}; }

  [[nodiscard]] bool has(std::string_view key) const {
    const std::optional<JsonNode> node = object.find(key);
    return node && !node->is_null();
  }

  JsonNode object;
};

// Whole numbers are counts, so they may not be negative. A vector is a list, and a struct is an object.
struct DefaultFormat {
  static constexpr int64_t kLargestCount = int64_t{1} << 53;  // Every JSON reader holds this exactly.

  static Json write(Cycles cycles) { return cycles.count; }
  static Json write(Bytes bytes) { return bytes.count; }
  template <class T>
  static Json write(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) list.push_back(write(item));
    return list;
  }
  template <class T>
  static Json write(const T& value) {
    if constexpr (std::is_aggregate_v<T>) {
      Json object = Json::object();
      FieldWriter writer{object};
      json_fields(writer, value);
      return object;
    } else {
      return value;
    }
  }

  static void read(const JsonNode& node, bool& value) { value = node.boolean(); }
  static void read(const JsonNode& node, double& value) { value = node.number(); }
  static void read(const JsonNode& node, std::string& value) { value = node.string(); }
  static void read(const JsonNode& node, int& value) { value = node.integer(0, INT32_MAX); }
  static void read(const JsonNode& node, int64_t& value) { value = node.integer(0, kLargestCount); }
  static void read(const JsonNode& node, uint64_t& value) {
    if (!node.raw().is_number_unsigned()) node.fail("expected a whole number that is not negative");
    value = node.raw().get<uint64_t>();
  }
  static void read(const JsonNode& node, Cycles& cycles) { read(node, cycles.count); }
  static void read(const JsonNode& node, Bytes& bytes) { read(node, bytes.count); }
  template <class T>
  static void read(const JsonNode& node, std::vector<T>& items) {
    for (const JsonNode& item : node.list()) read(item, items.emplace_back());
  }
  template <class T>
  static void read(const JsonNode& node, T& value) {
    FieldReader reader{node};
    json_fields(reader, value);
  }
};

}  // namespace aicsim
