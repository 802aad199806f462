// Where in the user's source something happened. A site is a few return addresses, interned when an
// instruction is issued and turned into a file and line only when someone asks.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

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
 public:
  using Resolver = std::function<SourceLine(const CallStack&)>;

  // Without a resolver, every site's line is unknown.
  explicit SiteTable(Resolver resolver = {});

  SiteId intern(const CallStack& stack);
  [[nodiscard]] const CallStack& stack(SiteId site) const;

  // Several sites may share a line, as when a function is called from two places.
  [[nodiscard]] const SourceLine& line(SiteId site) const;

 private:
  struct Site {
    CallStack stack;
    mutable std::optional<SourceLine> line;
  };

  Resolver resolver_;
  std::deque<Site> sites_;
  std::map<CallStack, SiteId> ids_;
};

}  // namespace aicsim
