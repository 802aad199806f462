#include "launch/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "diag/spelling.h"
#include "numeric/element.h"
#include "numeric/fill.h"

namespace aicsim {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

double parse_real(const JsonNode& node) {
  const std::string word = node.is_string() ? node.string() : "";
  if (word == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (word == "inf") return std::numeric_limits<double>::infinity();
  if (word == "-inf") return -std::numeric_limits<double>::infinity();
  return node.number();
}

double largest_of(DType dtype) { return to_double(dtype, encoding::format_of(dtype).largest); }

uint64_t parse_float(const JsonNode& node, DType dtype) {
  const double value = parse_real(node);
  const uint64_t bits = from_double(dtype, value);
  const double stored = to_double(dtype, bits);
  // The types of MX do not overflow: they clamp, and a scale also drops its sign.
  const bool is_clamped = dtype == DType::Float8E8M0
                              ? value < 0x1p-127 || value >= 0x1p128
                              : is_float4(dtype) && std::abs(value) > largest_of(dtype);
  if (is_clamped || std::isfinite(stored) != std::isfinite(value) ||
      std::isnan(stored) != std::isnan(value)) {
    node.fail(fmt::format("{} is beyond the range of {}", value, name_of(dtype)));
  }
  return bits;
}

uint64_t parse_integer(const JsonNode& node, DType dtype) {
  const std::string text = node.text();
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  if (dtype == DType::Bool) return node.integer(0, 1);
  if (dtype == DType::UInt64) {  // JsonNode::integer cannot return 2^63 or more.
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && *end == '\0') return value;
    if (node.number() < 0 || node.number() >= 0x1p63) {
      node.fail(fmt::format("expected a whole number from 0 to {}, found {}", UINT64_MAX, text));
    }
    return node.integer();
  }
  const bool is_signed = is_signed_integer(dtype);
  const auto most = static_cast<int64_t>(encoding::low_bits(bits_of(dtype) - (is_signed ? 1 : 0)));
  return from_integer(dtype, node.integer(is_signed ? -most - 1 : 0, most));
}

Initializer constant(const TensorType& type, uint64_t bits) {
  return [type, bits](std::span<std::byte> out) {
    fill_constant({type.dtype, out.data(), type.elements()}, bits);
  };
}

Initializer listed(DType dtype, std::vector<uint64_t> elements) {
  return [dtype, elements = std::move(elements)](std::span<std::byte> out) {
    // An odd count of 4-bit elements fills only half of the last byte.
    if (!out.empty()) out.back() = std::byte{0};
    for (int64_t i = 0; i < std::ssize(elements); ++i) write_bits(dtype, out.data(), i, elements[i]);
  };
}

Bounds default_bounds(DType dtype) {
  if (dtype == DType::Float8E8M0) return {from_double(dtype, 0.25), from_double(dtype, 4)};
  const double reach = is_floating(dtype) ? 1 : 100;
  return {from_double(dtype, dtype == DType::Bool ? 0 : -reach, Overflow::Saturate),
          from_double(dtype, reach, Overflow::Saturate)};
}

Bounds parse_bounds(const JsonNode& node, DType dtype) {
  const std::vector<JsonNode> pair = node.list();
  if (pair.size() != 2) node.fail("expected [LOW, HIGH]");
  const Bounds bounds{parse_element(pair[0], dtype), parse_element(pair[1], dtype)};
  const long double low = value_of(dtype, bounds.low);
  const long double high = value_of(dtype, bounds.high);
  if (!std::isfinite(low) || !std::isfinite(high)) node.fail("LOW and HIGH must be finite");
  if (low > high) node.fail("LOW is above HIGH");
  return bounds;
}

Initializer uniform(const TensorType& type, Bounds bounds, uint64_t seed) {
  return [=](std::span<std::byte> out) {
    fill_uniform({type.dtype, out.data(), type.elements()}, bounds, seed);
  };
}

// Appends a JSON list's values to `elements`. The list may be flat, or nested like the shape from `axis` on.
void flatten(const JsonNode& node, const TensorType& type, size_t axis, std::vector<uint64_t>& elements) {
  const std::vector<JsonNode> items = node.list();
  const bool nested = !items.empty() && items.front().is_list() && axis + 1 < type.shape.size();
  const TensorType rest{type.dtype, {type.shape.begin() + static_cast<ptrdiff_t>(axis), type.shape.end()}};
  const int64_t needed = nested ? type.shape[axis] : rest.elements();
  if (std::ssize(items) != needed) {
    node.fail(fmt::format("has {} {}, but the shape {} needs {}", items.size(), nested ? "lists" : "values",
                          to_string(type.shape), needed));
  }
  for (const JsonNode& item : items) {
    if (nested) {
      flatten(item, type, axis + 1, elements);
    } else {
      elements.push_back(parse_element(item, type.dtype));
    }
  }
}

Initializer without_imaginary_parts(Initializer parts, const TensorType& type) {
  return [parts = std::move(parts), dtype = type.dtype, count = type.elements()](std::span<std::byte> out) {
    parts(out);
    for (int64_t index = 0; index < count; ++index) write_bits(dtype, out.data(), 2 * index + 1, 0);
  };
}

}  // namespace

Initializer parse_initializer(const JsonNode& node, const TensorType& type, uint64_t default_seed) {
  if (type.is_complex) {
    const bool is_constant = node.is_number() || (node.is_string() && node.string() != "random");
    const Initializer parts = parse_initializer(node, type.as_real(), default_seed);
    return is_constant ? without_imaginary_parts(parts, type) : parts;
  }
  if (node.is_list()) {
    std::vector<uint64_t> elements;
    flatten(node, type, 0, elements);
    return listed(type.dtype, std::move(elements));
  }
  if (node.is_object()) {
    node.allow_only({"random", "seed"});
    const std::optional<JsonNode> seed = node.find("seed");
    return uniform(type, parse_bounds(node.at("random"), type.dtype),
                   seed ? parse_element(*seed, DType::UInt64) : default_seed);
  }
  if (node.is_string()) {
    const std::vector<std::string> words{"zeros", "random", "nan", "inf", "-inf"};
    const std::string word = node.string();
    if (std::ranges::find(words, word) == words.end()) node.fail(unknown_name("init", word, words));
    if (word == "zeros") return [](std::span<std::byte> out) { std::ranges::fill(out, std::byte{0}); };
    if (word == "random") return uniform(type, default_bounds(type.dtype), default_seed);
  }
  return constant(type, parse_element(node, type.dtype));
}

uint64_t parse_element(const JsonNode& node, DType dtype) {
  return is_floating(dtype) ? parse_float(node, dtype) : parse_integer(node, dtype);
}

long double value_of(DType dtype, uint64_t bits) {
  if (is_floating(dtype)) return to_double(dtype, bits);
  if (dtype == DType::UInt64) return bits;
  return to_integer(dtype, bits);
}

}  // namespace aicsim
