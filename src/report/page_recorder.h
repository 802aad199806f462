// Records what the page of --html needs beyond the report, as lines of JSON. It writes as it goes, so a run
// that crashes or times out still has a timeline. page/recording.js reads the lines, and describes them.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "analysis/critical_path.h"
#include "io/memory_file.h"
#include "memory/device_memory.h"
#include "report/slice_filter.h"

namespace aicsim {

// A slice takes about 15 bytes, and an instruction comes with one or two more of scalar work and stalls.
inline constexpr int64_t kDefaultPageLimit = 2'000'000;

struct RecordedRun {
  const Product& product;
  const DeviceMemory& memory;
  const SiteTable& sites;
  Findings& findings;
  const CriticalPath& path;  // keeps its order, and hears each event before the recorder does
  const std::map<std::string, std::string>& sources;  // by file
};

class PageRecorder : public Observer {
 public:
  // The selection narrows the timeline alone. Throws bad input if the product lacks a selected core.
  PageRecorder(const MemoryFile& out, const RecordedRun& run, TraceSelection selection);

  void on_launch_begin(const LaunchBegin& launch) override;
  void on_scheduled(const Scheduled& scheduled) override;
  void on_scalar_work(const ScalarWork& work) override;
  void on_stall(const Stall& stall) override;
  void on_block_end(const BlockEvent& block) override;
  void on_launch_end(const LaunchEnd& launch) override;

 private:
  // What many slices have in common.
  struct Shape {
    std::string_view kind;
    std::string_view name;
    SiteId site = SiteId::Unknown;
    std::optional<std::pair<Pipe, SiteId>> waited_for;

    auto operator<=>(const Shape&) const = default;
  };
  struct LineUsage {
    Cycles busy;
    int64_t instructions = 0;
  };

  void add(const Slice& slice, const Shape& shape, std::initializer_list<int64_t> own_fields);
  int64_t index_of_shape(const Shape& shape);
  int64_t index_of_operands(const Instr& instr);
  void write_slices();
  void write(std::string_view line);
  [[nodiscard]] std::string line_fields(SiteId site) const;
  [[nodiscard]] std::string lines_list() const;
  [[nodiscard]] std::string buffers_list() const;
  [[nodiscard]] std::string path_list() const;

  const MemoryFile& out_;
  RecordedRun run_;
  Topology topology_;
  SliceFilter filter_;
  std::map<Shape, int64_t> shapes_;
  std::unordered_map<std::string, int64_t> operands_;

  // Not yet written.
  std::vector<std::string> new_shapes_;
  std::vector<std::string> new_operands_;
  std::vector<int64_t> fields_;

  // Of this launch.
  std::vector<PerPipe<Cycles>> lane_ends_;
  Cycles recorded_until_;
  std::map<std::pair<SiteId, Pipe>, LineUsage> lines_;
  std::map<CoreKind, std::vector<BufferMap::Buffer>> buffers_;  // of the block that has the most
};

}  // namespace aicsim
