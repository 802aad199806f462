#include "report/profile/tables.h"

#include <algorithm>

#include "report/text/text.h"

namespace aicsim {
namespace {

constexpr std::string_view kNotModelled = "NA";

bool is_mix(KernelKind kind) { return kind == KernelKind::Mix || kind == KernelKind::MixOneVector; }

// Builds one core's row of a table, column by column, together with the headings. A table has columns for
// cube cores (aic_) and for vector cores (aiv_). Those of the other kind of core hold NA.
class CoreRow {
 public:
  CoreRow(const LaunchProfile& launch, const CoreProfile& profile, const Product& product)
      : core(profile), product_(product), kind_(Topology(product.cores).kind_of(profile.id)) {
    const Topology topology(product.cores);
    const size_t position = index_of(core.id) - index_of(topology.cube_core(topology.ai_core_of(core.id)));
    const bool mixed = is_mix(launch.begin.kind);
    whole_us_ = mixed ? launch.end.task_us : product.microseconds(core.end - core.begin);
    headings = "block_id,sub_block_id";
    cells =
        fmt::format("{},{}", core.first_block,
                    kind_ == CoreKind::Vector ? fmt::format("vector{}", mixed ? position - 1 : 0) : "cube0");
  }

  // Starts a group of columns that applies only to cores with `own_pipe`. The core's total time comes first.
  void side(std::string_view prefix, Pipe own_pipe) {
    prefix_ = prefix;
    applies_ = kind_has(kind_, own_pipe);
    time("", core.end - core.begin);
    count("total_cycles", (core.end - core.begin).count);
  }
  void both_sides() {
    prefix_ = "";
    applies_ = true;
  }

  void count(std::string_view name, int64_t value) { add(name, "", std::to_string(value)); }
  void time(std::string_view name, Cycles cycles) {
    figure(name, name.empty() ? "time(us)" : "_time(us)", product_.microseconds(cycles));
  }
  void ratio(std::string_view name, Cycles cycles) {
    quotient(name, "_ratio", product_.microseconds(cycles), whole_us_);
  }
  void bandwidth(std::string_view name, Bytes bytes) { bandwidth(name, "_bw(GB/s)", bytes, whole_us_); }
  void kilobytes(std::string_view name, std::string_view unit, Bytes bytes) {
    figure(name, unit, static_cast<double>(bytes.count) / 1024);
  }
  void unknown(std::string_view name, std::string_view unit = "") { add(name, unit, kNotModelled); }

  void usage(std::string_view name, Pipe pipe) {
    time(name, active(pipe));
    ratio(name, active(pipe));
  }
  void active_bandwidth(std::string_view name, Pipe pipe) {
    bandwidth(name, "_active_bw(GB/s)", core.pipes[pipe].written, product_.microseconds(active(pipe)));
  }
  [[nodiscard]] Cycles active(Pipe pipe) const { return core.pipes[pipe].active.length(); }
  [[nodiscard]] Bytes moved(Space from, Space to) const {
    const auto found = core.moved.find({from, to});
    return found == core.moved.end() ? Bytes{} : found->second;
  }

  const CoreProfile& core;
  std::string headings;
  std::string cells;

 private:
  void bandwidth(std::string_view name, std::string_view unit, Bytes bytes, double microseconds) {
    constexpr double kGigabyte = 1 << 30;
    quotient(name, unit, static_cast<double>(bytes.count) / kGigabyte, microseconds / 1e6);
  }
  void quotient(std::string_view name, std::string_view unit, double dividend, double divisor) {
    figure(name, unit, divisor > 0 ? dividend / divisor : 0);
  }
  void figure(std::string_view name, std::string_view unit, double value) {
    add(name, unit, fmt::format("{:.6f}", value));
  }
  void add(std::string_view name, std::string_view unit, std::string_view value) {
    headings += fmt::format(",{}{}{}", prefix_, name, unit);
    cells += fmt::format(",{}", applies_ ? value : kNotModelled);
  }

  const Product& product_;
  CoreKind kind_;
  double whole_us_ = 0;  // the time by which ratios and bandwidths are divided
  std::string_view prefix_;
  bool applies_ = true;
};

using NamedPipes = std::initializer_list<std::pair<std::string_view, Pipe>>;

void add_scalar_usage(CoreRow& row, NamedPipes queues) {
  row.unknown("icache_miss_rate");
  row.usage("scalar", Pipe::Scalar);
  row.unknown("scalar_single_time(us)");
  row.unknown("scalar_dual_time(us)");
  for (const auto& [name, pipe] : queues) {
    if (pipe == Pipe::Vector) row.unknown("scalar_stall_by_ub_time(us)");
    row.time(fmt::format("scalar_{}_stall", name), row.core.pipes[pipe].queue_full);
  }
  row.unknown("scalar_wait_ib_time(us)");
  row.time("scalar_wait", row.core.scalar_wait);
}

void add_pipe_utilization(CoreRow& row) {
  using enum Pipe;
  row.side("aic_", Cube);
  row.usage("cube", Cube);
  row.usage("mte1", Mte1);
  row.usage("mte2", Mte2);
  row.usage("mte3", Mte3);
  row.active_bandwidth("mte3", Mte3);
  row.usage("fixpipe", Fixpipe);
  row.active_bandwidth("fixpipe", Fixpipe);
  add_scalar_usage(row, {{"mte1", Mte1}, {"mte2", Mte2}, {"mte3", Mte3}, {"cube", Cube}});
  row.side("aiv_", Vector);
  row.usage("vec", Vector);
  row.usage("mte2", Mte2);
  row.active_bandwidth("mte2", Mte2);
  row.usage("mte3", Mte3);
  row.active_bandwidth("mte3", Mte3);
  add_scalar_usage(row, {{"mte2", Mte2}, {"mte3", Mte3}, {"vector", Vector}});
}

void add_main_memory(CoreRow& row, NamedPipes movers) {
  row.bandwidth("main_mem_read", row.core.read[Space::Gm]);
  row.bandwidth("main_mem_write", row.core.written[Space::Gm]);
  for (const auto& [name, pipe] : movers) {
    row.count(fmt::format("{}_instructions", name), row.core.pipes[pipe].instructions);
    row.ratio(name, row.active(pipe));
  }
}

void add_memory(CoreRow& row) {
  using enum Space;
  row.side("aic_", Pipe::Cube);
  row.bandwidth("l1_read", row.core.read[L1]);
  row.bandwidth("l1_write", row.core.written[L1]);
  add_main_memory(row, {{"mte1", Pipe::Mte1}, {"mte2", Pipe::Mte2}, {"mte3", Pipe::Mte3}});
  row.side("aiv_", Pipe::Vector);
  row.bandwidth("ub_to_gm", row.moved(Ub, Gm));
  row.bandwidth("gm_to_ub", row.moved(Gm, Ub));
  add_main_memory(row, {{"mte2", Pipe::Mte2}, {"mte3", Pipe::Mte3}});
  row.both_sides();
  row.kilobytes("read_main_memory", "_datas(KB)", row.core.read[Gm]);
  row.kilobytes("write_main_memory", "_datas(KB)", row.core.written[Gm]);
  for (const auto& [from, to] : {std::pair{Gm, L1}, {L1, Gm}, {L0c, L1}, {L0c, Gm}, {Gm, Ub}, {Ub, Gm}}) {
    const std::string path = fmt::format("{}_to_{}", name_of(from), name_of(to));
    const std::string remark = from == L1 ? "(estimate)" : "";
    row.kilobytes(path, "_datas(KB)" + remark, row.moved(from, to));
    row.unknown(path, "_bw_usage_rate(%)" + remark);
  }
}

void add_conflicts(CoreRow& row) {
  using enum Pipe;
  const auto add_waits = [&](NamedPipes pipes) {
    for (const auto& [name, pipe] : pipes)
      row.ratio(fmt::format("{}_wait", name), row.core.pipes[pipe].stalled);
  };
  row.side("aic_", Cube);
  add_waits({{"cube", Cube}, {"mte1", Mte1}, {"mte2", Mte2}, {"mte3", Mte3}});
  row.side("aiv_", Vector);
  for (const char* cause : {"total", "bankgroup", "bank", "resc", "mte"}) {
    row.unknown(fmt::format("vec_{}_cflt_ratio", cause));
  }
  add_waits({{"vec", Vector}, {"mte2", Mte2}, {"mte3", Mte3}});
}

std::string table_of_cores(const LaunchProfile& launch, const Product& product,
                           void (*add_columns)(CoreRow&)) {
  std::string text;
  for (const auto& [id, core] : launch.cores) {
    CoreRow row(launch, core, product);
    add_columns(row);
    if (text.empty()) text = row.headings + '\n';
    text += row.cells + '\n';
  }
  return text;
}

std::string basic_info(const LaunchProfile& launch, const Product& product) {
  const LaunchBegin& begin = launch.begin;
  const int vectors = begin.kind == KernelKind::Mix ? product.cores.vectors_per_ai_core : 1;
  const bool has_partners = is_mix(begin.kind) && product.cores.separated();
  return fmt::format(
      "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq\n"
      "{0},{1},{2:.6f},{3},{4},0,{5},{6:g},{6:g}\n",
      csv_text(begin.kernel), is_mix(begin.kind) ? "mix" : kKernelKindNames[begin.kind], launch.end.task_us,
      begin.blocks, has_partners ? std::to_string(begin.blocks * vectors) : std::string(kNotModelled),
      kNotModelled, product.clock_mhz);
}

// Collects the rows of a table of executions, and sorts them with the costliest first.
class ExecutionRows {
 public:
  explicit ExecutionRows(const Product& product) : product_(product) {}

  void add(std::string_view before, const Executions& executions, std::string_view after = "") {
    rows_.emplace(executions.cycles,
                  fmt::format("{},{},{},{:.2f}{}\n", before, executions.count, executions.cycles.count,
                              product_.microseconds(executions.running.length()), after));
  }

  [[nodiscard]] std::string under(std::string headings) const {
    for (const auto& [cycles, row] : rows_) headings += row;
    return headings;
  }

 private:
  const Product& product_;
  std::multimap<Cycles, std::string, std::greater<>> rows_;
};

void add_execution_tables(const CoreProfile& core, const Product& product,
                          std::vector<ProfileTable>& tables) {
  ExecutionRows lines(product);
  ExecutionRows instructions(product);
  for (const auto& [where, line] : core.lines) {
    if (!where.file.empty()) lines.add(csv_text(to_string(where)), line.executions);
    for (const auto& [key, instruction] : line.instructions) {
      instructions.add(fmt::format("{},{},{}", key.second, kNotModelled, name_of(key.first)),
                       instruction.executions, "," + csv_text(instruction.operands));
    }
  }
  const std::string stem = fmt::format("simulator/{0}/{0}", Topology(product.cores).name_of(core.id));
  tables.push_back({stem + "_code_exe", lines.under("code,call_count,cycles,running_time(us)\n")});
  tables.push_back({stem + "_instr_exe",
                    instructions.under("instr,addr,pipe,call_count,cycles,running_time(us),detail\n")});
}

}  // namespace

std::vector<ProfileTable> profile_tables(const LaunchProfile& launch, const Product& product) {
  std::vector<ProfileTable> tables{{"OpBasicInfo", basic_info(launch, product)},
                                   {"PipeUtilization", table_of_cores(launch, product, add_pipe_utilization)},
                                   {"Memory", table_of_cores(launch, product, add_memory)},
                                   {"ResourceConflictRatio", table_of_cores(launch, product, add_conflicts)}};
  for (const auto& [id, core] : launch.cores) add_execution_tables(core, product, tables);
  return tables;
}

}  // namespace aicsim
