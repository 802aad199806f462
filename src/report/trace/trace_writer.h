// Writes the file of --trace while the run goes on, as Chrome trace JSON. Each core is a process and each
// pipe a thread. Each instruction, stall or piece of scalar work is a slice, and an arrow leads from a flag's
// set to its wait. Only complete slices and integer ids are used, because that suits both Perfetto and
// MindStudio Insight. Which stalls are critical is known only when their launch ends, so marks follow then.
#pragma once

#include "analysis/summary/critical_path.h"
#include "report/trace/slice_filter.h"
#include "report/trace/trace_file.h"

namespace aicsim {

class TraceWriter final : public Observer {
 public:
  // Throws a Fault if the file cannot be written or the product lacks a selected core. Reaching the limit of
  // slices, or a selection that matches nothing, adds a warning to `findings`. `sites` and `findings` must
  // outlive the writer.
  TraceWriter(const std::filesystem::path& file, const Product& product, const SiteTable& sites,
              Findings& findings, TraceSelection selection = {});
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;

  Interests interests() const override { return interests_of<ScalarDelivery::Singly>(this); }
  void on_launch_begin(const LaunchBegin& launch) override;
  void on_block_begin(const BlockEvent& block) override { path_.on_block_begin(block); }
  void on_started(const Started& started) override { path_.on_started(started); }
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_scalar_access(const ScalarAccess& scalar) override { path_.on_scalar_access(scalar); }
  void on_stall(const Stall& stall) override;
  void on_block_end(const BlockEvent& block) override { path_.on_block_end(block); }
  void on_launch_end(const LaunchEnd& launch) override;

  // Ends the file. Throws if any of it could not be written.
  void finish();

 private:
  struct Core {
    std::string name;
    PerPipe<bool> lane_named{};
  };

  [[nodiscard]] int64_t time_of(Cycles cycles) const;
  const std::string& code_of(SiteId site);
  [[nodiscard]] std::string lane_of(const InstrRef& ref) const;
  void name_lane(const InstrRef& ref);
  void write(const Slice& slice, std::string_view category, std::string_view name, std::string_view args);
  std::string args_of(const Stall& stall);
  void mark_critical_stalls(Cycles launch_end);
  void add_arrow(const Signal& signal, const Slice& wait);

  double clock_mhz_;
  const SiteTable& sites_;
  SliceFilter filter_;
  TraceFile file_;
  CriticalPath path_;
  std::vector<Stall> stalls_;  // those of this launch that are in the trace; a stall's tag is its index + 1
  std::vector<Core> cores_;
  std::vector<std::string> codes_;  // by SiteId, "file:line" as a JSON string; empty until it is needed
  int64_t origin_ = 0;              // the start of this launch, in nanoseconds
  int64_t latest_ = 0;              // the latest time in the trace, in nanoseconds
  int64_t arrows_ = 0;
};

}  // namespace aicsim
