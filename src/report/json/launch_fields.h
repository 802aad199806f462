// The fields of a launch and of its parts, in the order in which they are written. field_list.h explains the
// form.
#pragma once

#include "analysis/summary/launch_summary.h"
#include "report/json/field_list.h"

namespace aicsim {

// A pipe as Ascend C spells it, such as "PIPE_V".
struct PipeConstant {
  std::string operator[](Pipe pipe) const { return fmt::format("PIPE_{}", kPipeLetters[pipe]); }
  static std::optional<Pipe> parse(std::string_view name) {
    return name.starts_with("PIPE_") ? kPipeLetters.parse(name.substr(name.find('_') + 1)) : std::nullopt;
  }
};

struct SignedNumber : DefaultFormat {
  static void read(const JsonNode& node, int& value) { value = node.integer(INT32_MIN, INT32_MAX); }
  static void read(const JsonNode& node, Cycles& cycles) {
    cycles = {node.integer(-kLargestCount, kLargestCount)};
  }
};

struct NonNegativeTime : DefaultFormat {
  static void read(const JsonNode& node, double& time) {
    time = node.number();
    if (time < 0) node.fail("a time cannot be negative");
  }
};

template <class Io>
void json_fields(Io& io, FieldsOf<Io, SourceLine> where) {
  io.required("file", where.file);
  io.required("line", where.line);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PipeLine> place) {
  io.required("pipe", place.pipe, kPipeNames);
  json_fields(io, place.where);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PipeUsage> usage) {
  io.implied(usage.pipe);
  io.required("busy", usage.busy);
  io.required("stalled", usage.stalled);
  io.required("idle", usage.idle);
  io.required("active", usage.active);
}

// Each pipe's name is a key. The reader skips a pipe that a later release has added.
struct UsageByPipe {
  static Json write(const std::vector<PipeUsage>& pipes) {
    Json object = Json::object();
    for (const PipeUsage& usage : pipes)
      add_member(object, name_of(usage.pipe)) = DefaultFormat::write(usage);
    return object;
  }
  static void read(const JsonNode& node, std::vector<PipeUsage>& pipes) {
    for (const auto& [name, usage] : node.members()) {
      if (const auto pipe = kPipeNames.parse(name))
        DefaultFormat::read(usage, pipes.emplace_back(PipeUsage{*pipe}));
    }
  }
};

template <class Io>
void json_fields(Io& io, FieldsOf<Io, CoreSummary> core) {
  io.required("name", core.name);
  io.required("cycles", core.cycles);
  io.unless_empty("idle", core.is_idle);
  io.required("pipes", core.pipes, UsageByPipe());
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, StallTotal> stall) {
  io.required("cause", stall.cause, kStallCauseNames);
  json_fields(io, stall.waiter);
  io.required("cycles", stall.cycles);
  io.required("count", stall.count);
  io.optional("critical_cycles", stall.critical);
  io.optional("waited_for", stall.waited_for);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PathTotal> total) {
  json_fields(io, total.place);
  io.required("cycles", total.cycles);
  io.optional("latency", total.latency);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PathPipe> total) {
  io.required("cores", total.kind, kCoreKindNames);
  io.required("pipe", total.pipe, kPipeNames);
  io.required("cycles", total.work);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, PathCall> call) {
  json_fields(io, call.where);
  io.required("cycles", call.cycles);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, FunctionLine> line) {
  json_fields(io, line.where);
  io.derived("bound", line.cycles.largest(), kFunctionBoundNames);
  Io cycles = io.nested("cycles");
  for (const FunctionBound bound : kFunctionBounds)
    cycles.required(kFunctionBoundNames[bound], line.cycles[bound]);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Traffic> traffic) {
  io.required("gm_read_bytes", traffic.gm_read);
  io.required("gm_written_bytes", traffic.gm_written);
  io.required("l2_missed_bytes", traffic.l2_missed);
  io.required("vector_ops", traffic.vector_ops);
  io.required("cube_ops", traffic.cube_ops);
  io.unless_empty("gm_busy_cycles", traffic.gm_busy);
  io.unless_empty("l2_busy_cycles", traffic.l2_busy);
  Io peaks = io.nested("peaks");
  peaks.required("gm_bytes_per_cycle", traffic.peak_gm_bytes);
  peaks.required("l2_bytes_per_cycle", traffic.peak_l2_bytes);
  peaks.required("vector_ops_per_cycle", traffic.peak_vector_ops);
  peaks.required("cube_ops_per_cycle", traffic.peak_cube_ops);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Copies> copies) {
  io.required("load_bursts", copies.load_bursts);
  io.required("store_bursts", copies.store_bursts);
  io.required("moved_bytes", copies.moved);
  io.required("padding_bytes", copies.padding);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Verdict> verdict) {
  io.required("bound", verdict.bound, kBoundNames);
  io.optional("pipe", verdict.pipe, kPipeNames);
  io.required("share", verdict.share);
  io.required("text", verdict.text);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, LineOps> line) {
  json_fields(io, line.where);
  for (size_t op = 0; op < kScalarOpClasses; ++op)
    io.unless_empty(kScalarOpNames.names[op], line.ops.counts[op]);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, ScalarProfile> profile) {
  Io total = io.nested("total");
  for (size_t op = 0; op < kScalarOpClasses; ++op)
    total.optional(kScalarOpNames.names[op], profile.total.counts[op]);
  io.required("lines", profile.lines);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Advice> advice) {
  SourceLine first = advice.lines.empty() ? SourceLine() : advice.lines.front();
  io.required("kind", advice.kind, kAdviceKindNames);
  json_fields(io, first);
  io.required("saves_cycles", advice.saves, SignedNumber());
  io.optional("basis", advice.basis, kSavingBasisNames);
  io.required("message", advice.message);
  io.unless_empty("narrow_to", advice.narrow_to, PipeConstant());
  io.optional("lines", advice.lines);
  io.unless_empty("held_by", advice.held_by);
  if constexpr (Io::kReads) {
    if (advice.lines.empty()) advice.lines = {first};
  }
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, NeededSync> needed) {
  json_fields(io, needed.where);
  io.required("message", needed.message);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, UntriedEdit> untried) {
  io.required("kind", untried.kind, kAdviceKindNames);
  json_fields(io, untried.where);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, OverlapFloor> floor) {
  io.required("cycles", floor.cycles);
  io.required("limit", floor.limit);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, LaunchAdvice> advice) {
  io.required("advice", advice.edits);
  io.optional("needed_sync", advice.needed);
  io.unless_empty("untried", advice.untried);
  io.unless_empty("overlap_floor", advice.overlap_floor);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, Unvalidated> part) {
  io.required("cause", part.cause);
  io.required("cycles", part.cycles);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, WarpLine> line) {
  json_fields(io, line.where);
  io.required("kind", line.kind, kWarpAccessNames);
  io.required("requests", line.requests);
  io.required("active_lanes", line.lanes);
  io.required("gm_requests", line.gm_requests);
  io.required("sectors", line.sectors);
  io.required("bank_conflicts", line.bank_conflicts);
}

template <class Io>
void json_fields(Io& io, FieldsOf<Io, LaunchSummary> launch) {
  io.required("kernel", launch.kernel);
  io.required("blocks", launch.blocks);
  io.required("cycles", launch.cycles);
  io.required("task_us", launch.task_us, NonNegativeTime());
  io.unless_empty("cold_us", launch.cold_us, NonNegativeTime());
  io.required("instructions", launch.instructions);
  io.optional("finished", launch.finished);
  io.required("cores", launch.cores);
  io.required("stalls", launch.stalls);
  io.unless_empty("traffic", launch.traffic);
  io.unless_empty("copies", launch.copies);
  io.unless_empty("critical_path", launch.critical_path);
  io.unless_empty("critical_pipes", launch.path_pipes);
  io.unless_empty("critical_calls", launch.path_calls);
  io.unless_empty("vector_functions", launch.function_lines);
  if (launch.unvalidated) io.derived("unvalidated_share", share(sum_of(*launch.unvalidated), launch.cycles));
  io.unless_empty("unvalidated", launch.unvalidated);
  io.unless_empty("verdict", launch.verdict);
  io.unless_empty("scalar_ops", launch.scalar_ops);
  io.unless_empty("simt_lines", launch.warp_lines);
  io.spliced("advice", launch.advice);
}

}  // namespace aicsim
