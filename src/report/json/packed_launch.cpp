#include "report/json/packed_launch.h"

#include <bit>
#include <boost/algorithm/string/erase.hpp>

#include "report/json/launch_fields.h"

namespace aicsim {
namespace {

// Every value is made of whole numbers in LEB128: seven bits to a byte, whose top bit says that more follow.
constexpr int kBitsInPiece = 7;
constexpr uint8_t kMoreFollow = 1 << kBitsInPiece;

// Gives a Packer or an Unpacker the calls that a field list makes. Every kind of field is packed alike.
template <class Io>
struct PackedFields {
  void required(std::string_view /*key*/, auto& value, const auto&... /*format*/) { implied(value); }
  void optional(std::string_view /*key*/, auto& value, const auto&... /*format*/) { implied(value); }
  void unless_empty(std::string_view /*key*/, auto& value, const auto&... /*format*/) { implied(value); }
  void spliced(std::string_view /*key*/, auto& value) { implied(value); }
  void implied(auto& value) { static_cast<Io&>(*this).take(value); }
  static void derived(std::string_view /*key*/, const auto&... /*value_and_format*/) {}
  Io nested(std::string_view /*key*/) { return static_cast<Io&>(*this); }
};

struct Packer : PackedFields<Packer> {
  static constexpr bool kReads = false;

  void put(uint64_t number) {
    for (; number >= kMoreFollow; number >>= kBitsInPiece) bytes += static_cast<char>(number | kMoreFollow);
    bytes += static_cast<char>(number);
  }

  void take(double value) { put(std::bit_cast<uint64_t>(value)); }
  void take(Cycles cycles) { take(cycles.count); }
  void take(Bytes size) { take(size.count); }
  void take(const std::string& text) {
    if (!erased.empty() && text.find(erased) != std::string::npos)
      return take(boost::erase_all_copy(text, erased));
    put(text.size());
    bytes += text;
  }
  template <class T>
  void take(const std::optional<T>& value) {
    take(value.has_value());
    if (value) take(*value);
  }
  template <class T>
  void take(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) take(item);
  }
  template <class T>
  void take(const T& value) {
    if constexpr (std::is_aggregate_v<T>) {
      json_fields(*this, value);
    } else {
      put(static_cast<uint64_t>(value));
    }
  }

  std::string& bytes;
  std::string_view erased;
};

struct Unpacker : PackedFields<Unpacker> {
  static constexpr bool kReads = true;

  uint64_t get() {
    uint64_t number = 0;
    for (int shift = 0;; shift += kBitsInPiece) {
      const auto piece = static_cast<uint8_t>(bytes.at(0));
      bytes.remove_prefix(1);
      number |= uint64_t{piece % uint64_t{kMoreFollow}} << shift;
      if (piece < kMoreFollow) return number;
    }
  }

  void take(double& value) { value = std::bit_cast<double>(get()); }
  void take(Cycles& cycles) { take(cycles.count); }
  void take(Bytes& size) { take(size.count); }
  void take(std::string& text) {
    const uint64_t size = get();
    text = bytes.substr(0, size);
    bytes.remove_prefix(text.size());
  }
  template <class T>
  void take(std::optional<T>& value) {
    if (get() == 0) return value.reset();
    take(value ? *value : value.emplace());
  }
  template <class T>
  void take(std::vector<T>& items) {
    items.resize(get());
    for (T& item : items) take(item);
  }
  template <class T>
  void take(T& value) {
    if constexpr (std::is_aggregate_v<T>) {
      json_fields(*this, value);
    } else {
      value = static_cast<T>(get());
    }
  }

  std::string_view& bytes;
};

}  // namespace

std::string pack_launch(const LaunchSummary& launch, std::string_view erased) {
  std::string bytes;
  Packer{{}, bytes, erased}.take(launch);
  return bytes;
}

void unpack_launch(std::string_view bytes, LaunchSummary& launch) { Unpacker{{}, bytes}.take(launch); }

}  // namespace aicsim
