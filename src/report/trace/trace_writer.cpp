#include "report/trace/trace_writer.h"

#include <algorithm>
#include <cmath>

#include "report/json/report_json.h"
#include "report/model/report.h"

namespace aicsim {
namespace {

int64_t gm_bytes(const Accesses& accesses) {
  int64_t bytes = 0;
  for (const Access& access : accesses) {
    if (access.start.space == Space::Gm) bytes += access.length.count * access.count;
  }
  return bytes;
}

}  // namespace

TraceWriter::TraceWriter(const std::filesystem::path& file, const Product& product, const SiteTable& sites,
                         Findings& findings, TraceSelection selection)
    : clock_mhz_(product.clock_mhz),
      sites_(sites),
      filter_("the trace", product, sites, findings, std::move(selection),
              [this](const Slice& work) { write(work, "scalar", "scalar", ""); }),
      file_(file, product),
      path_(product, sites) {
  const Topology topology(product.cores);
  while (cores_.size() < topology.size())
    cores_.push_back({topology.name_of(static_cast<CoreId>(cores_.size()))});
}

void TraceWriter::on_launch_begin(const LaunchBegin& launch) {
  path_.on_launch_begin(launch);
  stalls_.clear();
  filter_.begin_launch(launch.index);
  if (!filter_.recording()) return;
  file_.add_marker("launch", fmt::format("launch {}: {}", launch.index, launch.kernel), origin_);
}

void TraceWriter::on_scheduled(const Scheduled& scheduled) {
  path_.on_scheduled(scheduled);
  const Slice slice{scheduled.ref, scheduled.start, scheduled.busy_until};
  if (!filter_.try_keep(slice)) return;
  std::string args = fmt::format(R"(,"issued":{},"end":{},"detail":{})", scheduled.issued.count,
                                 scheduled.end.count, json_string(operands_of(scheduled.instr)));
  if (const int64_t bytes = gm_bytes(scheduled.accesses); bytes > 0) {
    args += fmt::format(R"(,"process_bytes":"{}")", bytes);
  }
  write(slice, "instruction", mnemonic_of(scheduled.instr), args);
  if (scheduled.signal) add_arrow(*scheduled.signal, slice);
}

void TraceWriter::on_scalar_work(const ScalarWork& work) {
  path_.on_scalar_work(work);
  filter_.add(work);
}

void TraceWriter::on_stall(const Stall& stall) {
  const Slice slice{stall.waiter, stall.from, stall.to};
  if (!filter_.try_keep(slice)) return path_.on_stall(stall);
  stalls_.push_back(stall);
  path_.add_stall(stall, static_cast<uint32_t>(stalls_.size()));
  write(slice, "stall", fmt::format("stall: {}", kStallCauseNames[stall.cause]), args_of(stall));
}

std::string TraceWriter::args_of(const Stall& stall) {
  std::string args = fmt::format(R"(,"cause":"{}")", kStallCauseNames[stall.cause]);
  if (const auto& awaited = stall.released_by) {
    args += fmt::format(R"(,"waited_for":{},"waited_for_pipe":"{}")", code_of(awaited->site),
                        name_of(awaited->pipe));
    if (awaited->core != stall.waiter.core) {
      args += fmt::format(R"(,"waited_for_core":"{}")", cores_[index_of(awaited->core)].name);
    }
  }
  return args;
}

// Marks the part of each traced stall that lies on the critical path. That is always its last part.
void TraceWriter::mark_critical_stalls(Cycles launch_end) {
  if (stalls_.empty()) return;
  for (const PathSegment& segment : path_.segments()) {
    if (!segment.stall || segment.stall->tag == 0) continue;
    const Stall& stall = stalls_[segment.stall->tag - 1];
    const Cycles from = stall.to - segment.stalled;
    file_.add(fmt::format(R"({{"ph":"i","s":"t","cat":"critical","name":"critical stall",{},"ts":{},)"
                          R"("args":{{"code":{},"launch":{},"start":{},"cycles":{}{}}}}})",
                          lane_of(stall.waiter), trace_time(time_of(from)), code_of(stall.waiter.site),
                          filter_.launch(), from.count, segment.stalled.count, args_of(stall)));
  }
  file_.add_marker("launch_end", fmt::format("launch {} ends", filter_.launch()), time_of(launch_end));
}

void TraceWriter::on_launch_end(const LaunchEnd& launch) {
  filter_.close_work();
  path_.on_launch_end(launch);
  mark_critical_stalls(launch.cycles);
  file_.flush();
  if (filter_.recording()) latest_ = time_of(launch.cycles);
  origin_ = std::max<int64_t>(time_of(launch.cycles), origin_ + std::llround(launch.task_us * 1000));
}

void TraceWriter::finish() {
  filter_.close_work();
  filter_.warn_if_empty();
  file_.close(filter_.partial(), latest_);
}

// Converts a cycle of this launch to whole nanoseconds, which is all that viewers keep. Rounding each end of
// a slice (a bar of the timeline), and not its duration, keeps neighbouring slices from overlapping.
int64_t TraceWriter::time_of(Cycles cycles) const {
  return origin_ + std::llround(static_cast<double>(cycles.count) * 1000 / clock_mhz_);
}

const std::string& TraceWriter::code_of(SiteId site) {
  const auto index = static_cast<size_t>(site);
  if (index >= codes_.size()) codes_.resize(index + 1);
  if (codes_[index].empty()) codes_[index] = json_string(to_string(sites_.line(site)));
  return codes_[index];
}

std::string TraceWriter::lane_of(const InstrRef& ref) const {
  return fmt::format(R"("pid":"{}","tid":"{}")", cores_[index_of(ref.core)].name, name_of(ref.pipe));
}

// Writes the metadata that names and orders a core and a pipe, before their first slice.
void TraceWriter::name_lane(const InstrRef& ref) {
  Core& core = cores_[index_of(ref.core)];
  if (core.lane_named[ref.pipe]) return;
  const auto describe = [&](std::string_view what, std::string_view name, size_t order) {
    file_.add(
        fmt::format(R"({{"ph":"M","name":"{}_name",{},"args":{{"name":"{}"}}}})", what, lane_of(ref), name));
    file_.add(fmt::format(R"({{"ph":"M","name":"{}_sort_index",{},"args":{{"sort_index":{}}}}})", what,
                          lane_of(ref), order + 1));
  };
  if (std::ranges::count(core.lane_named, true) == 0) describe("process", core.name, index_of(ref.core));
  describe("thread", name_of(ref.pipe), std::ranges::find(kLaneOrder, ref.pipe) - kLaneOrder.begin());
  core.lane_named[ref.pipe] = true;
}

void TraceWriter::write(const Slice& slice, std::string_view category, std::string_view name,
                        std::string_view args) {
  name_lane(slice.ref);
  const int64_t from = time_of(slice.from);
  const int64_t to = time_of(slice.to);
  latest_ = std::max(latest_, to);
  file_.add(fmt::format(R"({{"ph":"X","cat":"{}","name":"{}",{},"ts":{},"dur":{},)"
                        R"("args":{{"code":{},"launch":{},"start":{},"cycles":{}{}}}}})",
                        category, name, lane_of(slice.ref), trace_time(from), trace_time(to - from),
                        code_of(slice.ref.site), filter_.launch(), slice.from.count,
                        (slice.to - slice.from).count, args));
}

// Draws an arrow from a flag's set to its wait. Perfetto drops an arrow unless both its ends lie on slices.
void TraceWriter::add_arrow(const Signal& signal, const Slice& wait) {
  if (!filter_.selects({signal.set, signal.start, signal.start + Cycles{1}})) return;
  ++arrows_;
  const auto add_end = [&](char phase, const InstrRef& ref, Cycles at) {
    file_.add(fmt::format(R"({{"ph":"{}","cat":"{}To{}","name":"flow","id":{},{},"ts":{}}})", phase,
                          name_of(signal.set.pipe), name_of(wait.ref.pipe), arrows_, lane_of(ref),
                          trace_time(time_of(at))));
  };
  add_end('s', signal.set, signal.start);
  add_end('t', wait.ref, wait.from);
}

}  // namespace aicsim
