// Tracks which cache lines of the kernel's static variables each core's data cache may hold. The vendor's
// linker lays variables out in its own way, so each is taken to start a line and to share none with another.
// All addresses here are the host's.
#pragma once

#include <map>

#include "isa/overlap.h"
#include "machine/host_events.h"

namespace aicsim {

// Describes one core's load or store of a static variable.
struct StaticUse {
  InstrRef ref;
  bool stores = false;
  size_t flushes = 0;  // This many of the core's recorded flushes came before the use.

  bool operator==(const StaticUse&) const = default;
};

class StaticCaches {
 public:
  // Describes one core's copy of a line.
  struct Copy {
    size_t flushes = 0;     // This many recorded flushes came before the core's last use of the line.
    uint64_t outdated = 0;  // A bit is set for each byte that another core has stored since the fetch.
    std::optional<StaticUse> store;  // This is the core's newest store to the line.
  };
  using Line = std::map<CoreId, Copy>;

  explicit StaticCaches(Bytes line) : line_bytes_(line.count) {}

  // Looks up the variables that the access touches, and returns how many flushes its core has recorded.
  size_t begin_use(const StaticAccess& access);
  // Updates every core's copy of a line for a use of some of its bytes.
  const Line& use_line(const StaticUse& use, ByteRange bytes);
  // `address` is empty for a flush of the whole cache.
  void flush(const InstrRef& ref, std::optional<int64_t> address);
  void end_launch();

  // These four take addresses within variables that `begin_use` has seen.
  [[nodiscard]] const StaticVariable& variable_at(int64_t address) const;
  [[nodiscard]] ByteRange line_at(int64_t address) const;
  [[nodiscard]] bool is_outdated(CoreId core, ByteRange bytes) const;
  // Returns the sequence number of the core's first flush of that line, after its first `skipped` flushes.
  [[nodiscard]] std::optional<uint64_t> next_flush(CoreId core, size_t skipped, int64_t address) const;

 private:
  struct Flush {
    uint64_t sequence = 0;
    std::optional<int64_t> line;
  };
  struct CoreFlushes {
    std::vector<Flush> recorded;
    bool holds_lines = false;
  };

  [[nodiscard]] const StaticVariable* find_variable(int64_t address) const;
  [[nodiscard]] uint64_t bits_in_line(ByteRange bytes) const;

  int64_t line_bytes_;
  std::map<int64_t, StaticVariable> variables_;  // The key is the variable's end.
  std::map<int64_t, Line> lines_;                // The key is the line's start.
  std::map<CoreId, CoreFlushes> flushes_;
};

}  // namespace aicsim
