// Where in the user's source something happened. A site is a few return addresses, interned when an
// instruction is issued and turned into a file and line only when someone asks.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "diag/scramble.h"

namespace aicsim {

struct SourceLine {
  std::string file;  // as the user spelt it; empty when unknown
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

// "file:line", "file" without a line, or "?" when unknown.
std::string to_string(const SourceLine& where);

enum class SiteId : uint32_t { Unknown };

// Return addresses in the user's program, innermost first, padded with zeros. It is deep enough to reach past
// the frames of our own headers.
using CallStack = std::array<uintptr_t, 5>;

class SiteTable {
  static_assert(CallStack().size() == 5, "its hash and its comparison are written out");

 public:
  using Resolver = std::function<SourceLine(const CallStack&)>;

  // Without a resolver, every site's line is unknown.
  explicit SiteTable(Resolver resolver = {});

  [[gnu::always_inline]] SiteId intern(const CallStack& stack) {
    Recent& recent = recent_[Hash()(stack) % recent_.size()];
    // Element by element, so that the stack can stay in registers.
    const bool is_recent = stack[0] == recent.stack[0] && stack[1] == recent.stack[1] &&
                           stack[2] == recent.stack[2] && stack[3] == recent.stack[3] &&
                           stack[4] == recent.stack[4];
    return is_recent ? recent.id : look_up({stack[0], stack[1], stack[2], stack[3], stack[4]}, recent);
  }
  [[nodiscard]] const CallStack& stack(SiteId site) const;

  // Several sites may share a line, as when a function is called from two places.
  [[nodiscard]] const SourceLine& line(SiteId site) const;

 private:
  struct Site {
    CallStack stack;
    mutable std::optional<SourceLine> line;
  };
  struct Hash {
    size_t operator()(const CallStack& stack) const noexcept {
      return scramble(stack[0] + 3 * stack[1] + 5 * stack[2] + 9 * stack[3] + 2 * stack[4]);
    }
  };

  struct Recent {
    CallStack stack{};
    SiteId id = SiteId::Unknown;
  };

  SiteId look_up(const CallStack& stack, Recent& recent);

  Resolver resolver_;
  std::array<Recent, 1024> recent_{};  // every instruction is looked up
  std::deque<Site> sites_;
  std::unordered_map<CallStack, SiteId, Hash> ids_;
};

}  // namespace aicsim
