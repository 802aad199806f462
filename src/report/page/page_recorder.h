// Records the timeline, the buffers and the sources for the page of --html, as lines of JSON. The recorder
// writes during the run, so a run that crashes or times out still has a timeline. The timeline is made of
// slices, each an instruction, a stall or some scalar work. assets/recording.js reads the lines.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analysis/summary/critical_path.h"
#include "io/memory_file.h"
#include "memory/device_memory.h"
#include "report/trace/slice_filter.h"

namespace aicsim {

// The most slices in a page. Each takes about 15 bytes, and each instruction adds two or three slices.
inline constexpr int64_t kDefaultPageLimit = 2'000'000;

// A page has this many of a run's first launches, each of which takes about 20 KB on 40 cores. Of the later
// ones it has each kernel's first, the selected one, and any that is cut short or brings a new finding.
inline constexpr int kFirstLaunchesOnPage = 1000;

struct RecordedRun {
  const Product& product;
  const DeviceMemory& memory;
  const SiteTable& sites;
  Findings& findings;
  // The recorder reads this path's intervals when a launch ends. So the path must be made with Keep::Order,
  // which keeps them, and be attached as an observer before the recorder, so that it is complete by then.
  const CriticalPath& path;
  const std::map<std::string, std::string>& sources;  // each source file's text, by its name
};

class PageRecorder final : public Observer {
 public:
  // The selection applies only to the timeline. Throws a Fault if the product lacks a selected core.
  PageRecorder(const MemoryFile& out, const RecordedRun& run, TraceSelection selection);

  Interests interests() const override { return interests_of<ScalarDelivery::Singly>(this); }
  void on_launch_begin(const LaunchBegin& launch) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_stall(const Stall& stall) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  // The fields that many slices have in common. A shape is written once, and slices refer to it by number.
  struct Shape {
    std::string_view kind;
    std::string_view name;
    SiteId site = SiteId::Unknown;
    std::optional<std::pair<Pipe, SiteId>> waited_for;

    auto operator<=>(const Shape&) const = default;
  };
  struct LineUsage {
    Cycles busy;
    Cycles stalled;
    int64_t instructions = 0;
  };

  void add(const Slice& slice, const Shape& shape, std::initializer_list<int64_t> own_fields);
  int64_t index_of_shape(const Shape& shape);
  int64_t index_of_operands(const Instr& instr);
  void write_begin();
  void write_slices();
  void write(std::string_view line);
  [[nodiscard]] std::string line_fields(SiteId site) const;
  [[nodiscard]] std::string callers_field(SiteId site) const;
  [[nodiscard]] std::string lines_list() const;
  [[nodiscard]] std::string buffers_list() const;
  [[nodiscard]] std::string path_list() const;

  const MemoryFile& out_;
  RecordedRun run_;
  Topology topology_;
  std::optional<int> selected_launch_;
  SliceFilter filter_;
  std::set<std::string> kernels_;  // those launched so far
  std::map<Shape, int64_t> shapes_;
  std::unordered_map<std::string, int64_t> operands_;

  // These wait for the next `write_slices`.
  std::vector<std::string> new_shapes_;
  std::vector<std::string> new_operands_;
  std::vector<int64_t> fields_;

  // These describe the current launch.
  LaunchBegin launch_;
  bool is_drawn_ = false;
  size_t earlier_findings_ = 0;
  std::vector<PerPipe<Cycles>> lane_ends_;
  Cycles recorded_until_;
  std::map<std::pair<SiteId, Pipe>, LineUsage> lines_;
  std::map<CoreKind, std::vector<BufferMap::Buffer>> buffers_;  // from the block with most buffers
};

// Returns the indices of the launches that a recording has, in order.
std::vector<size_t> recorded_launches(std::string_view recording);

}  // namespace aicsim
