#include "launch/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <istream>
#include <set>

#include "diag/finding.h"

namespace aicsim {
namespace {

constexpr size_t kLongestDictionary = 0xffff;
constexpr size_t kDataAlignment = 64;

struct TypeCode {
  std::string_view code;  // a kind, then a size in bytes
  ElementType type;
};

constexpr std::array<TypeCode, 18> kTypeCodes{{
    {"b1", DType::Bool},
    {"i1", DType::Int8},
    {"u1", DType::UInt8},
    {"i2", DType::Int16},
    {"u2", DType::UInt16},
    {"i4", DType::Int32},
    {"u4", DType::UInt32},
    {"i8", DType::Int64},
    {"u8", DType::UInt64},
    {"f2", DType::Half},
    {"f4", DType::Float},
    {"f8", DType::Double},
    {"c8", {DType::Float, true}},
    {"c16", {DType::Double, true}},
    {"f1", DType::None},
    {"V1", DType::None},
    {"V2", DType::None},
    {"V4", DType::None},
}};

class DictionaryParser {
 public:
  DictionaryParser(std::string_view text, std::string_view origin) : rest_(text), origin_(origin) {}

  NpyHeader parse() {
    std::set<std::string_view> keys;
    sequence("{", "}", [&] {
      const std::string_view key = quoted();
      require(":");
      member(key);
      keys.insert(key);
    });
    if (keys.size() != 3) malformed("the keys descr, fortran_order and shape");
    return header_;
  }

 private:
  void member(std::string_view key) {
    if (key == "descr") {
      if (accept("[")) fail("holds records; save each field as an array of its own");
      element_type(quoted());
    } else if (key == "fortran_order") {
      header_.fortran_order = accept("True");
      if (!header_.fortran_order) require("False");
    } else if (key == "shape") {
      sequence("(", ")", [&] { header_.type.shape.push_back(length()); });
    } else {
      malformed("the keys descr, fortran_order and shape");
    }
  }

  void element_type(std::string_view descr) {
    const bool has_order = descr.find_first_of("<>|=") == 0;
    const auto* found = std::ranges::find(kTypeCodes, descr.substr(has_order ? 1 : 0), &TypeCode::code);
    if (found == kTypeCodes.end()) {
      fail(fmt::format("holds elements of NumPy's type '{:.20}', which no kernel takes", descr));
    }
    header_.type = TensorType::of(found->type, header_.type.shape);
    header_.element_bytes = std::stoi(std::string(found->code.substr(1)));
    header_.big_endian = descr.starts_with('>');
  }

  // Parses items between brackets, with commas between them and perhaps one after the last.
  template <class Item>
  void sequence(std::string_view open, std::string_view close, Item item) {
    require(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) return require(close);
    }
  }

  int64_t length() {
    skip_spaces();
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc() || value < 0) malformed("a length");
    rest_ = {end, rest_.end()};
    accept("L");  // as Python 2 wrote it
    return value;
  }

  std::string_view quoted() {
    const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) malformed("a string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void require(std::string_view token) {
    if (!accept(token)) malformed(fmt::format("'{}'", token));
  }

  [[noreturn]] void malformed(std::string_view expected) const {
    fail(fmt::format("the .npy header is malformed: expected {}", expected));
  }
  [[noreturn]] void fail(std::string_view cause) const {
    throw Fault(FindingKind::BadInput, "{}: {}", origin_, cause);
  }

  std::string_view rest_;
  std::string_view origin_;
  NpyHeader header_;
};

}  // namespace

NpyHeader read_npy_header(std::istream& in, const std::string& origin) {
  size_t position = kNpyMagic.size();
  const auto read = [&](void* into, size_t size) {
    if (!in.read(static_cast<char*>(into), static_cast<std::streamsize>(size))) {
      throw Fault(FindingKind::BadInput, "{}: truncated: has {} bytes, but its header takes at least {}",
                  origin, position + in.gcount(), position + size);
    }
    position += size;
  };
  std::array<uint8_t, 2> version{};
  read(version.data(), version.size());
  if (version[0] < 1 || version[0] > 3) {
    throw Fault(FindingKind::BadInput, "{}: is in version {}.{} of the .npy format; aicsim reads 1 to 3",
                origin, version[0], version[1]);
  }
  uint32_t length = 0;
  read(&length, version[0] == 1 ? 2 : 4);
  if (length > kLongestDictionary) {
    throw Fault(FindingKind::BadInput, "{}: its header of {} bytes is over the limit of {}", origin, length,
                kLongestDictionary);
  }
  std::string dictionary(length, '\0');
  read(dictionary.data(), length);
  return DictionaryParser(dictionary, origin).parse();
}

std::string npy_header(const TensorType& type) {
  const uint32_t bytes = type.element().bytes();
  const std::string code =
      is_untyped_in_npy(type.element())
          ? fmt::format("V{}", bytes)
          : std::string(std::ranges::find(kTypeCodes, type.element(), &TypeCode::type)->code);
  const std::string list = to_string(type.shape);
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", bytes == 1 ? '|' : '<',
                  code, list.substr(1, list.size() - 2), type.shape.size() == 1 ? "," : "");
  const size_t unpadded = kNpyMagic.size() + 4 + dictionary.size() + 1;
  dictionary.append(-unpadded % kDataAlignment, ' ').push_back('\n');
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() & 0xff),
                                       static_cast<char>(dictionary.size() >> 8)};
  return std::string(kNpyMagic) + version_and_length + dictionary;
}

bool is_untyped_in_npy(ElementType type) {
  return std::ranges::find(kTypeCodes, type, &TypeCode::type) == kTypeCodes.end();
}

}  // namespace aicsim
