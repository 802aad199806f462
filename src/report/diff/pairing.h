// Pairs the items of an old list with those of a new one, in rounds that go from strict keys to loose ones.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace aicsim {

enum class Side : uint8_t { Old, New };

// Something that the old and the new version each have.
template <class T>
struct OldAndNew {
  T before{};
  T after{};

  const T& operator[](Side side) const { return side == Side::Old ? before : after; }
  T& operator[](Side side) { return side == Side::Old ? before : after; }
  bool operator==(const OldAndNew&) const = default;
};

// An item's positions in the two lists. An item that was added or removed has only one.
using Positions = OldAndNew<std::optional<size_t>>;

class Pairing {
 public:
  // Gives an item's key, or nothing if the item sits this round out.
  using Key = std::function<std::optional<std::string>(Side, size_t)>;

  Pairing(size_t old_count, size_t new_count);

  // Pairs the items that are still single and have equal keys. Items that share a key pair off in order.
  void pair_by(const Key& key);

  // Lists the items in the new list's order, and then those that were removed.
  [[nodiscard]] std::vector<Positions> result() const;

 private:
  std::vector<bool> is_taken_;                   // for each old item
  std::vector<std::optional<size_t>> partners_;  // for each new item
};

}  // namespace aicsim
