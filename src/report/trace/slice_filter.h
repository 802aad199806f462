// Decides which slices of a run go into a trace or the HTML page. A slice is one bar of a timeline: an
// instruction, a stall or some scalar work. The filter applies the user's selection and limit, and joins
// adjacent scalar work from one source line into one slice.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "diag/findings.h"
#include "machine/events.h"

namespace aicsim {

// The most slices in a trace. Each takes about 300 bytes, and MindStudio Insight, the vendor's trace viewer,
// reads at most 1 GB.
inline constexpr int64_t kDefaultTraceLimit = 1'000'000;

struct TraceSelection {
  std::vector<int> cores;     // AI Cores, the N of coreN; all if empty
  std::optional<int> launch;  // counting from 0; all if empty
  Cycles from;                // A slice that overlaps the cycles [from, to) is kept whole.
  Cycles to{std::numeric_limits<int64_t>::max()};
  int64_t limit = kDefaultTraceLimit;  // the most slices to keep
};

struct Slice {
  InstrRef ref;
  Cycles from;
  Cycles to;
};

class SliceFilter {
 public:
  using WorkListener = std::function<void(const Slice&)>;

  // Throws a Fault if the product lacks a selected core. Warnings speak of `subject`, such as "the trace".
  SliceFilter(std::string subject, const Product& product, const SiteTable& sites, Findings& findings,
              TraceSelection selection, WorkListener on_work);

  void begin_launch(int index) { launch_ = index; }
  [[nodiscard]] int launch() const { return *launch_; }

  // Whether this launch is selected and the limit has not been reached.
  [[nodiscard]] bool recording() const;
  [[nodiscard]] bool selects(const Slice& slice) const;
  // Returns whether to keep the slice and, if so, counts it against the limit.
  bool try_keep(const Slice& slice);

  // Scalar work is held back while more may be joined to it. `on_work` gets each slice once it is complete,
  // or at `close_work`.
  void add(const ScalarWork& work);
  void close_work();

  void warn_if_empty();
  // Says why only part of the run is kept. The result is empty if all of it is kept.
  [[nodiscard]] std::string partial() const;

 private:
  struct Core {
    bool selected = true;
    std::optional<Slice> open_work;  // scalar work that is kept, and may still grow
  };

  [[nodiscard]] bool narrowed() const;
  void close(std::optional<Slice>& open);
  void warn(std::string message, std::string fix);

  std::string subject_;
  const SiteTable& sites_;
  Findings& findings_;
  TraceSelection selection_;
  WorkListener on_work_;
  std::vector<Core> cores_;
  std::optional<int> launch_;
  int64_t slices_ = 0;
  bool full_ = false;
};

}  // namespace aicsim
