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
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace aicsim {

struct SourceLine {
  std::string file;  // as the user spelt it; empty when unknown
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

// "file:line", "file" without a line, or "?" when unknown.
std::string to_string(const SourceLine& where);

enum class SiteId : uint32_t { Unknown };

// Return addresses in the user's program, innermost first, padded with zeros. A deeper stack loses its
// outermost frames.
using CallStack = std::array<uintptr_t, 16>;

// A call's part in a loop that polls, as aicsim's LLVM pass found it. In
//   do { DataCopy(copy, flag, 8); } while (copy.GetValue(0) == 0);
// the DataCopy is a fetch and the GetValue is a look.
enum class PollRole : uint8_t {
  None,
  Fetch,  // a copy that reads the same place on each iteration
  Look,   // a read, of one place on each iteration, whose value decides whether the loop goes on
};

class SiteTable {
 public:
  // Gives the user's lines on a stack, innermost first.
  using Resolver = std::function<std::vector<SourceLine>(const CallStack&)>;

  // Without a resolver, every site's line is unknown.
  explicit SiteTable(Resolver resolver = {});

  SiteId intern(const CallStack& stack);
  [[nodiscard]] const CallStack& stack(SiteId site) const;

  // Several sites may share a line, as when a function is called from two places.
  [[nodiscard]] const SourceLine& line(SiteId site) const;
  // The user's lines that led to line(site), innermost first.
  [[nodiscard]] std::span<const SourceLine> callers(SiteId site) const;

  void set_poll_role(SiteId site, PollRole role) { sites_.at(static_cast<size_t>(site)).poll_role = role; }
  [[nodiscard]] PollRole poll_role(SiteId site) const {
    return sites_.at(static_cast<size_t>(site)).poll_role;
  }

  // `name`, such as "SoftMax", must outlive the table. Any other site's name is empty.
  void set_high_level_call(SiteId site, std::string_view name) {
    sites_.at(static_cast<size_t>(site)).high_level_call = name;
  }
  [[nodiscard]] std::string_view high_level_call(SiteId site) const {
    return sites_.at(static_cast<size_t>(site)).high_level_call;
  }

 private:
  struct Site {
    CallStack stack;
    mutable std::vector<SourceLine> lines;  // empty until asked for
    PollRole poll_role = PollRole::None;
    std::string_view high_level_call;
  };

  [[nodiscard]] const std::vector<SourceLine>& lines(SiteId site) const;

  Resolver resolver_;
  std::deque<Site> sites_;
  std::map<CallStack, SiteId> ids_;
};

}  // namespace aicsim
