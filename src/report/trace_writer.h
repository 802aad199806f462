// Streams a run as Chrome trace JSON, in the one shape that suits both Perfetto and MindStudio Insight: a
// process for each core, a lane for each pipe, complete slices only, and integer ids on the arrows.
#pragma once

#include <filesystem>
#include <memory>

#include "report/slice_filter.h"

namespace aicsim {

inline constexpr int kTraceFormat = 1;

class TraceWriter : public Observer {
 public:
  // Throws bad input if the file cannot be written or the product lacks a selected core. Reaching the limit,
  // or a selection that matches nothing, adds a warning to `findings`. `sites` and `findings` must outlive
  // it.
  TraceWriter(const std::filesystem::path& file, const Product& product, const SiteTable& sites,
              Findings& findings, TraceSelection selection = {});
  ~TraceWriter() override;
  TraceWriter(const TraceWriter&) = delete;
  TraceWriter& operator=(const TraceWriter&) = delete;

  void on_launch_begin(const LaunchBegin& launch) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_stall(const Stall& stall) override;
  void on_launch_end(const LaunchEnd& launch) override;

  // Ends the file. Throws if any of it could not be written.
  void finish();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// Makes a valid trace of one whose writer died before finish(), keeping its complete events. Where that
// cannot be done, as on a full disk, the file that was there before stays.
void end_cut_off_trace(const std::filesystem::path& file);

}  // namespace aicsim
