#include "report/page/page_recorder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "io/lines.h"
#include "report/json/report_json.h"

namespace aicsim {
namespace {

constexpr size_t kFieldsPerLine = 1 << 14;
// The text of an instruction's operands takes five times the space of the rest of its slice (its bar in the
// timeline), so the page keeps only this many distinct texts.
constexpr size_t kMostOperandsKept = 100'000;
constexpr int64_t kAbsent = -1;
constexpr std::string_view kBeginLineStart = R"({"type":"begin",)";

std::string json_list(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

std::string fields_of_line(const SourceLine& where) {
  return fmt::format(R"("file":{},"line":{})", json_string(where.file), where.line);
}

// A lane is one pipe of one core.
int64_t lane_number(CoreId core, Pipe pipe) {
  return static_cast<int64_t>(index_of(core) * kPipes.size() + static_cast<size_t>(pipe));
}

std::string opening_line(const RecordedRun& run, const Topology& topology) {
  Json line{{"type", "run"},
            {"cores", {}},
            {"pipes", kPipeNames.names},
            {"capacities", {}},
            {"sources", Json::array()}};
  for (size_t core = 0; core < topology.size(); ++core)
    line["cores"].push_back(topology.name_of(static_cast<CoreId>(core)));
  for (const Space space : kOnChipSpaces)
    line["capacities"][std::string(name_of(space))] = run.product.memory.size[space].count;
  for (const auto& [file, text] : run.sources) line["sources"].push_back(Json::array({file, text}));
  return json_line(line);
}

}  // namespace

PageRecorder::PageRecorder(const MemoryFile& out, const RecordedRun& run, TraceSelection selection)
    : out_(out),
      run_(run),
      topology_(run.product.cores),
      selected_launch_(selection.launch),
      filter_("the page's timeline", run.product, run.sites, run.findings, std::move(selection),
              [this](const Slice& work) {
                add(work, {"scalar", "scalar", work.ref.site}, {});
              }) {
  write(opening_line(run, topology_));
}

void PageRecorder::on_launch_begin(const LaunchBegin& launch) {
  filter_.begin_launch(launch.index);
  lane_ends_.assign(topology_.size(), {});
  recorded_until_ = {};
  lines_.clear();
  buffers_.clear();
  launch_ = launch;
  earlier_findings_ = run_.findings.all().size();
  is_drawn_ = kernels_.insert(launch.kernel).second || launch.index < kFirstLaunchesOnPage ||
              selected_launch_ == launch.index;
  if (is_drawn_) write_begin();
}

void PageRecorder::write_begin() {
  write(fmt::format(R"({}"index":{},"kernel":{},"blocks":{}}})", kBeginLineStart, launch_.index,
                    json_string(launch_.kernel), launch_.blocks));
}

void PageRecorder::on_scheduled(const Scheduled& scheduled) {
  LineUsage& line = lines_[{scheduled.ref.site, scheduled.ref.pipe}];
  line.busy += scheduled.busy_until - scheduled.start;
  ++line.instructions;

  const Slice slice{scheduled.ref, scheduled.start, scheduled.busy_until};
  if (!is_drawn_ || !filter_.try_keep(slice)) return;
  add(slice, {"instruction", mnemonic_of(scheduled.instr), scheduled.ref.site},
      {(scheduled.end - scheduled.busy_until).count, index_of_operands(scheduled.instr)});
}

void PageRecorder::on_scalar_work(const ScalarWork& work) {
  lines_[{work.site, Pipe::Scalar}].busy += work.to - work.from;
  if (is_drawn_) filter_.add(work);
}

void PageRecorder::on_stall(const Stall& stall) {
  lines_[{stall.waiter.site, stall.waiter.pipe}].stalled += stall.to - stall.from;
  const Slice slice{stall.waiter, stall.from, stall.to};
  if (!is_drawn_ || !filter_.try_keep(slice)) return;
  Shape shape{"stall", kStallCauseNames[stall.cause], stall.waiter.site};
  const std::optional<InstrRef>& awaited = stall.released_by;
  if (awaited) shape.waited_for = {awaited->pipe, awaited->site};
  add(slice, shape, {awaited ? lane_number(awaited->core, awaited->pipe) : kAbsent});
}

void PageRecorder::on_block_end(const BlockEvent& block) {
  const BufferMap& map = run_.memory.buffers(block.core);
  const auto nth = [&](size_t index) { return map.find(static_cast<BufferId>(index + 1)); };
  std::vector<BufferMap::Buffer>& kept = buffers_[topology_.kind_of(block.core)];
  if (nth(kept.size()) == nullptr) return;
  kept.clear();
  while (const BufferMap::Buffer* buffer = nth(kept.size())) kept.push_back(*buffer);
}

void PageRecorder::on_launch_end(const LaunchEnd& launch) {
  filter_.close_work();
  write_slices();
  std::string partial = filter_.partial();
  if (!is_drawn_) {
    if (launch.finished && run_.findings.all().size() == earlier_findings_) return;
    write_begin();
    partial = fmt::format("only the first {} launches are drawn; add --trace-launch {} to draw this one",
                          kFirstLaunchesOnPage, launch_.index);
  }
  write(fmt::format(R"({{"type":"end","partial":{},"lines":{},"buffers":{},"path":{}}})",
                    json_string(partial), lines_list(), buffers_list(), is_drawn_ ? path_list() : "[]"));
}

void PageRecorder::add(const Slice& slice, const Shape& shape, std::initializer_list<int64_t> own_fields) {
  const Cycles gap =
      slice.from - std::exchange(lane_ends_[index_of(slice.ref.core)][slice.ref.pipe], slice.to);
  fields_.insert(fields_.end(), {lane_number(slice.ref.core, slice.ref.pipe), index_of_shape(shape),
                                 gap.count, (slice.to - slice.from).count});
  fields_.insert(fields_.end(), own_fields);
  recorded_until_ = std::max(recorded_until_, slice.to);
  if (fields_.size() >= kFieldsPerLine) write_slices();
}

int64_t PageRecorder::index_of_shape(const Shape& shape) {
  const auto [entry, is_new] = shapes_.try_emplace(shape, std::ssize(shapes_));
  if (is_new) {
    const auto& awaited = shape.waited_for;
    new_shapes_.push_back(fmt::format(
        R"({{"kind":"{}","name":"{}",{},{},"waited_for":{}}})", shape.kind, shape.name,
        line_fields(shape.site), callers_field(shape.site),
        awaited ? fmt::format(R"({{"pipe":"{}",{}}})", name_of(awaited->first), line_fields(awaited->second))
                : "null"));
  }
  return entry->second;
}

int64_t PageRecorder::index_of_operands(const Instr& instr) {
  std::string text = operands_of(instr);
  if (const auto known = operands_.find(text); known != operands_.end()) return known->second;
  if (operands_.size() == kMostOperandsKept) return kAbsent;
  new_operands_.push_back(json_string(text));
  return operands_.emplace(std::move(text), std::ssize(operands_)).first->second;
}

void PageRecorder::write_slices() {
  if (fields_.empty()) return;
  write(fmt::format(R"({{"type":"slices","shapes":{},"operands":{},"fields":[{}]}})", json_list(new_shapes_),
                    json_list(new_operands_), fmt::join(fields_, ",")));
  new_shapes_.clear();
  new_operands_.clear();
  fields_.clear();
}

void PageRecorder::write(std::string_view line) {
  if (!out_.append(fmt::format("{}\n", line)))
    throw Fault(FindingKind::Incomplete, "out of memory for the page's timeline");
}

std::string PageRecorder::line_fields(SiteId site) const { return fields_of_line(run_.sites.line(site)); }

std::string PageRecorder::callers_field(SiteId site) const {
  std::vector<std::string> callers;
  for (const SourceLine& caller : run_.sites.callers(site))
    callers.push_back(fmt::format("{{{}}}", fields_of_line(caller)));
  return fmt::format(R"("callers":{})", json_list(callers));
}

std::string PageRecorder::lines_list() const {
  std::vector<std::string> items;
  items.reserve(lines_.size());
  for (const auto& [key, usage] : lines_) {
    items.push_back(fmt::format(R"({{{},{},"pipe":"{}","busy":{},"stalled":{},"instructions":{}}})",
                                line_fields(key.first), callers_field(key.first), name_of(key.second),
                                usage.busy.count, usage.stalled.count, usage.instructions));
  }
  return json_list(items);
}

// Lists the critical path as triples of lane, start and length. Adjacent parts on one lane are joined.
std::string PageRecorder::path_list() const {
  std::vector<int64_t> fields;
  int64_t previous_lane = kAbsent;
  for (const PathInterval& step : run_.path.intervals()) {
    if (step.from > recorded_until_ && !filter_.partial().empty()) break;
    const int64_t lane = lane_number(step.core, step.pipe);
    if (std::exchange(previous_lane, lane) != lane) fields.insert(fields.end(), {lane, step.from.count, 0});
    fields.back() += (step.to - step.from).count;
  }
  return fmt::format("[{}]", fmt::join(fields, ","));
}

std::string PageRecorder::buffers_list() const {
  std::vector<std::string> items;
  for (const auto& [kind, buffers] : buffers_) {
    for (const BufferMap::Buffer& buffer : buffers) {
      items.push_back(fmt::format(R"({{"space":"{}","offset":{},"bytes":{},"label":{},{}}})",
                                  name_of(buffer.start.space), buffer.start.offset, buffer.size.count,
                                  json_string(buffer.label), line_fields(buffer.site)));
    }
  }
  return json_list(items);
}

std::vector<size_t> recorded_launches(std::string_view recording) {
  std::vector<size_t> indices;
  for (const std::string_view line : lines_of(recording)) {
    if (line.starts_with(kBeginLineStart))
      indices.push_back(JsonNode::parse(line, "the page's recording").at("index").integer(0));
  }
  return indices;
}

}  // namespace aicsim
