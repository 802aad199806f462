#include "product/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <functional>

namespace aicsim {
namespace {

struct Range {
  double least = 0;
  double most = 1e9;
};
constexpr Range kPositive{.least = 1};
constexpr Range kRate{.least = 1e-3};
constexpr Range kPace{kRate.least, 1000};
constexpr Range kShortTime{1, 1000};
constexpr Range kShare{.most = 1};
constexpr Range kOnChipSize{.most = 1 << 30};
constexpr EnumNames<Pipe, kPipes.size()> kPipeKeys{"", "vector", "cube", "mte1", "mte2", "mte3", "fixpipe"};

struct RetiredFigure {
  std::string_view key;
  std::string_view reason;  // This follows "KEY is retired and ignored: ".
};

// The figures that a release had and the model no longer reads. Stored files and commands may still name
// them.
constexpr RetiredFigure kRetiredFigures[]{
    {"gm.atomic_turn_cycles", "atomics take turns at a line as all requests do (see l2.turn_cycles)"},
    {"gm.least_request_bytes", "the limit on requests in flight decides the time of short bursts"},
};

// Lists every figure, that is, every value under "figures" in a product file. Each line gives the figure's
// kind, its key, the field that the key fills and, for a number, its range.
template <class Visit>
void for_each_figure(Product& product, Visit visit) {
  const auto hardware = std::bind_front(visit, FigureKind::Hardware);
  const auto software = std::bind_front(visit, FigureKind::Software);
  const auto correction = std::bind_front(visit, FigureKind::Correction);

  hardware("clock_mhz", product.clock_mhz, kPositive);
  hardware("architecture.npu_arch", product.architecture.npu_arch, kPositive);
  hardware("architecture.cce_aicore", product.architecture.cce_aicore, kPositive);
  hardware("architecture.dav", product.architecture.dav);
  hardware("cores.ai_cores", product.cores.ai_cores, Range{1, 256});
  hardware("cores.vectors_per_ai_core", product.cores.vectors_per_ai_core, Range{0, 2});
  hardware("cores.independent_vector_cores", product.cores.independent_vector_cores, Range{0, 256});

  MemoryFigures& memory = product.memory;
  hardware("memory.gm_bytes", memory.size[Space::Gm], Range{1 << 20, 0x1p40});
  hardware("memory.ub_bytes", memory.size[Space::Ub], Range{kRepeatBytes, kOnChipSize.most});
  software("memory.ub_reserved_bytes", memory.ub_reserved, kOnChipSize);
  hardware("memory.l1_bytes", memory.size[Space::L1], kOnChipSize);
  hardware("memory.l0a_bytes", memory.size[Space::L0a], kOnChipSize);
  hardware("memory.l0b_bytes", memory.size[Space::L0b], kOnChipSize);
  hardware("memory.l0c_bytes", memory.size[Space::L0c], kOnChipSize);
  hardware("memory.bias_table_bytes", memory.size[Space::BiasTable], kOnChipSize);
  hardware("memory.fixpipe_buffer_bytes", memory.size[Space::FixpipeBuffer], kOnChipSize);
  software("memory.allocation_slack_bytes", memory.allocation_slack, Range{0, 4096});
  hardware("gm.gigabytes_per_second", memory.gm_gigabytes_per_second, kRate);
  hardware("gm.granule_bytes", memory.gm_granule, Range{1, 4096});
  hardware("l2.bytes", memory.l2_size, Range{.most = 0x1p40});
  hardware("l2.gigabytes_per_second", memory.l2_gigabytes_per_second, Range{});

  GmFigures& gm = product.gm;
  hardware("l2.fill_bytes", gm.l2_fill, Range{128, 512});
  hardware("l2.eviction_queue_bytes", gm.eviction_queue, Range{});
  hardware("l2.turn_cycles", gm.turn, Range{0, 10'000});
  hardware("gm.miss_latency_cycles", gm.miss_latency, Range{});
  hardware("gm.write_cost", gm.write_cost, kRate);
  correction("gm.straddle_refetch", gm.straddle_refetch, kShare);
  correction("gm.same_line_cycles", gm.same_line_cycles, Range{});
  correction("gm.drift", gm.drift, kShare);
  hardware("gm.atomic_latency_cycles", gm.atomic_latency, Range{});

  BankFigures& banks = product.banks;
  hardware("banks.groups", banks.groups, Range{0, 16});
  hardware("banks.per_group", banks.banks_per_group, Range{1, 4});
  hardware("banks.span_bytes", banks.bank_span, Range{kBlockBytes, kOnChipSize.most});
  hardware("banks.through_registers", banks.through_registers);
  hardware("banks.write_lag_cycles", banks.write_lag, Range{1, 64});

  const auto transfer = [&](std::string_view name, TransferFigures& figures) {
    hardware(fmt::format("{}.bytes_per_cycle", name), figures.bytes_per_cycle, kRate);
    hardware(fmt::format("{}.least_cycles", name), figures.least, kPositive);
    hardware(fmt::format("{}.burst_cycles", name), figures.per_burst, Range{});
    hardware(fmt::format("{}.latency_cycles", name), figures.latency, Range{});
    hardware(fmt::format("{}.requests_in_flight", name), figures.requests_in_flight, kPositive);
  };
  transfer("gm_read", product.gm_read);
  hardware("gm_read.setup_cycles", gm.read_setup, Range{});
  transfer("gm_write", product.gm_write);
  hardware("gm_write.in_order", gm.stores_in_order);

  for (const std::string_view name : kRouteNames.names) {
    RouteFigures& route = product.routes[*kRouteNames.parse(name)];
    hardware(fmt::format("route.{}.bytes_per_cycle", name), route.bytes_per_cycle, Range{});
    hardware(fmt::format("route.{}.latency_cycles", name), route.latency, Range{});
  }

  CubeFigures& cube = product.cube;
  hardware("cube.b4_macs_per_cycle", cube.macs_per_cycle.b4, kPositive);
  hardware("cube.b8_macs_per_cycle", cube.macs_per_cycle.b8, kPositive);
  hardware("cube.b16_macs_per_cycle", cube.macs_per_cycle.b16, kPositive);
  hardware("cube.b32_macs_per_cycle", cube.macs_per_cycle.b32, kPositive);
  hardware("cube.hf32_macs_per_cycle", cube.macs_per_cycle.hf32, kPositive);
  hardware("cube.head_cycles", cube.head, Range{});
  hardware("cube.latency_cycles", cube.latency, Range{});
  hardware("cube.l0a_is_nz", cube.l0a_is_nz);
  hardware("cube.hf32_mantissa_bits", cube.hf32_mantissa_bits, Range{1, 22});
  hardware("cube.store_elements_per_cycle", cube.store_elements_per_cycle, kPositive);
  hardware("cube.bias_unit_bytes", cube.bias_unit, Range{kBlockBytes, 4096});
  hardware("cube.fixpipe_buffer_unit_bytes", cube.fixpipe_buffer_unit, Range{kBlockBytes, 4096});
  hardware("cube.skipping_store_slowdown", cube.skipping_store_slowdown, Range{1, 100});
  hardware("cube.im2col_most_extra_cycles", cube.im2col_most_extra, Range{0, 10'000});
  hardware("cube.read_requests_in_flight", cube.read_requests_in_flight, kPositive);
  hardware("cube.nd_to_nz_lines_in_flight", cube.nd_to_nz_lines_in_flight, kPositive);
  hardware("cube.nd_to_nz_row_cycles", cube.nd_to_nz_row_cycles, Range{0, 1000});
  hardware("cube.nd_to_nz_bytes_per_cycle", cube.nd_to_nz_bytes_per_cycle, kRate);
  correction("cube.shared_l1_read_slowdown", cube.shared_l1_read_slowdown, Range{1, 100});
  correction("cube.shared_l1_write_slowdown", cube.shared_l1_write_slowdown, Range{1, 100});
  software("matmul.norm_step_cycles", product.matmul.norm_step, Range{});
  software("matmul.mdl_step_cycles", product.matmul.mdl_step, Range{});
  software("matmul.constant_step_cycles", product.matmul.constant_step, Range{});

  for (const Pipe pipe : kPipes) {
    if (pipe == Pipe::Scalar) continue;
    hardware(fmt::format("queue_depth.{}", kPipeKeys[pipe]), product.queue_depth[pipe], Range{1, 4096});
  }

  ScalarFigures& scalar = product.scalar;
  software("scalar.issue_cycles", scalar.issue, kPositive);
  software("scalar.copy_cycles", scalar.copy, kPositive);
  software("scalar.count_cycles", scalar.count, Range{});
  software("scalar.call_cycles", scalar.call, kPositive);
  software("scalar.queue_call_cycles", scalar.queue_call, Range{});
  software("scalar.library_call_cycles", scalar.library_call, Range{});
  software("scalar.start_cycles", scalar.start, Range{});
  hardware("scalar.access_cycles", scalar.access, kPositive);
  hardware("scalar.store_cycles", scalar.store, kPositive);
  correction("scalar.operation_cycles", scalar.operation_cycles, Range{0, 100});
  correction("scalar.divide_cycles", scalar.divide, Range{0, 1000});
  hardware("scalar.vector_code_cache_bytes", scalar.vector_code_cache, Range{1024, 1 << 24});
  hardware("scalar.cube_code_cache_bytes", scalar.cube_code_cache, Range{1024, 1 << 24});
  hardware("scalar.start_code_bytes", scalar.start_code, Range{0, 1 << 24});
  hardware("scalar.fetch_cycles", scalar.fetch_cycles, Range{0, 100});
  hardware("scalar.cache_hit_cycles", scalar.cache_hit, kPositive);
  hardware("scalar.cache_bytes", scalar.cache_size, Range{1024, 1 << 24});
  hardware("scalar.cache_line_bytes", scalar.cache_line, Range{8, 64});
  hardware("scalar.cache_miss_cycles", scalar.cache_miss, Range{});
  hardware("scalar.system_counter_mhz", scalar.system_counter_mhz, kPositive);

  VectorFigures& vector = product.vector;
  for (const std::string_view cost : kVectorCostNames.names) {
    VectorFigures::Rate& rate = vector.cycles_per_repeat[*kVectorCostNames.parse(cost)];
    hardware(fmt::format("vector.{}.b16_cycles", cost), rate.narrow, kPace);
    hardware(fmt::format("vector.{}.b32_cycles", cost), rate.wide, kPace);
  }
  hardware("vector.least_cycles", vector.least, kPositive);
  hardware("vector.latency_cycles", vector.latency, Range{});
  hardware("vector.register_issue_width", vector.register_issue_width, Range{1, 16});
  hardware("vector.interlocked", vector.interlocked);
  hardware("vector.saturates_floats", vector.saturates_floats);

  RegisterFigures& registers = product.registers;
  hardware("registers.vectors", registers.vectors, Range{4, 256});
  hardware("registers.masks", registers.masks, Range{4, 256});
  hardware("registers.window", registers.window, Range{1, 255});
  hardware("registers.dispatch_width", registers.dispatch_width, Range{1, 16});
  hardware("registers.simple_latency_cycles", registers.simple_latency, kShortTime);
  hardware("registers.slow_latency_cycles", registers.slow_latency, kShortTime);
  hardware("registers.reduce_latency_cycles", registers.reduce_latency, kShortTime);
  hardware("registers.load_latency_cycles", registers.load_latency, kShortTime);
  hardware("registers.store_latency_cycles", registers.store_latency, kShortTime);
  hardware("registers.barrier_cycles", registers.barrier, Range{0, kShortTime.most});
  hardware("registers.loop_start_cycles", registers.loop_start, Range{0, kShortTime.most});
  hardware("registers.call_cycles", registers.call, kShortTime);
  hardware("registers.integer_cycles", registers.integer, kShortTime);
  hardware("registers.convert_cycles", registers.convert, kShortTime);
  hardware("registers.strided_cycles", registers.strided, kShortTime);
  hardware("registers.permute_cycles", registers.permute, kShortTime);
  hardware("registers.histogram_cycles", registers.histogram, kShortTime);
  software("registers.divide_cycles_per_bit", registers.divide_cycles_per_bit, Range{0.125, 100});

  SimtFigures& simt = product.simt;
  hardware("simt.schedulers", simt.schedulers, Range{1, 64});
  hardware("simt.least_cache_bytes", simt.least_cache, kOnChipSize);
  hardware("simt.most_cache_bytes", simt.most_cache, kOnChipSize);
  software("simt.stack_bytes", simt.stack, kOnChipSize);
  hardware("simt.launch_per_core_us", simt.launch_us_per_core, Range{});
  hardware("simt.block_gap_cycles", simt.block_gap, Range{});
  hardware("simt.start_cycles", simt.start, Range{});
  hardware("simt.warp_start_cycles", simt.warp_start_cycles, Range{0, 1000});
  correction("simt.operation_cycles", simt.operation_cycles, kPace);
  correction("simt.operation_latency_cycles", simt.operation_latency, kPace);
  hardware("simt.special_operations", simt.special_operations, kPace);
  software("simt.division_operations", simt.division_operations, kPace);
  software("simt.reduction_operations", simt.reduction_operations, Range{0, 1e5});
  hardware("simt.barrier_cycles", simt.barrier, Range{});
  hardware("simt.hit_latency_cycles", simt.hit_latency, Range{});
  hardware("simt.miss_latency_cycles", simt.miss_latency, Range{});
  hardware("simt.bank_pass_cycles", simt.bank_pass_cycles, kPace);
  hardware("simt.request_cycles", simt.request_cycles, kPace);
  hardware("simt.sector_cycles", simt.sector_cycles, kPace);
  hardware("simt.fill_cycles", simt.fill_cycles, kPace);
  hardware("simt.write_cycles", simt.write_cycles, kPace);
  hardware("simt.ub_atomic_cycles", simt.ub_atomic_cycles, kPace);
  hardware("simt.atomic_cycles", simt.atomic, Range{});
  hardware("simt.atomic_with_result_cycles", simt.atomic_with_result, Range{});
  hardware("simt.atomic_gap_cycles", simt.atomic_gap, Range{});

  SyncFigures& sync = product.sync;
  hardware("sync.flag_ids", sync.flag_ids, Range{1, 8});
  hardware("sync.flag_latency_cycles", sync.flag_latency, Range{});
  hardware("sync.cross_core_latency_cycles", sync.cross_core_latency, Range{});
  hardware("sync.per_core_latency_cycles", sync.per_core_latency, Range{});
  hardware("sync.full_barrier_cycles", sync.full_barrier, kPositive);
  hardware("sync.cross_core_wait_holds_one_pipe", sync.cross_core_wait_holds_one_pipe);
  correction("sync.spin_limit_cycles", sync.spin_limit, Range{1000, 1e15});

  software("launch.base_us", product.launch_us, Range{});
  hardware("launch.per_core_us", product.launch_us_per_core, Range{});
  hardware("launch.cold_us", product.launch_cold_us, Range{});
}

int64_t whole(const JsonNode& value, Range range) {
  return value.integer(static_cast<int64_t>(range.least), static_cast<int64_t>(range.most));
}

void read(const JsonNode& value, int& field, Range range) { field = static_cast<int>(whole(value, range)); }
void read(const JsonNode& value, bool& field) { field = value.boolean(); }

template <class Unit>
void read(const JsonNode& value, Quantity<Unit>& field, Range range) {
  field.count = whole(value, range);
}

void read(const JsonNode& value, double& field, Range range) {
  field = value.number();
  if (field < range.least || field > range.most) {
    value.fail(fmt::format("expected a number from {} to {}, found {}", range.least, range.most, field));
  }
  // Sizes are divided by rates to give cycles, so a rate below kRate.least could overflow the result.
  if (field > 0 && field < kRate.least)
    value.fail(fmt::format("expected 0 or at least {}, found {}", kRate.least, field));
}

// The only figure that is text, architecture.dav, becomes part of a macro's name.
void read(const JsonNode& value, std::string& field) {
  field = value.string();
  if (field.empty() || !std::ranges::all_of(field, [](unsigned char c) { return std::isalnum(c) != 0; })) {
    value.fail(fmt::format("expected letters and digits, found {}", value.text()));
  }
}

// Returns the prefixes of the keys that describe parts which the product lacks, such as "cube." for a product
// without a cube. `aicsim products` leaves those figures out.
std::vector<std::string> keys_of_missing_parts(const Product& product) {
  std::vector<std::string> starts;
  for (const FigureOrigin& figure : product.origins) {
    const bool is_memory = figure.key.starts_with("memory.") &&
                           figure.key != "memory.allocation_slack_bytes" &&
                           figure.key != "memory.ub_reserved_bytes";
    if (is_memory && figure.value == "0") starts.push_back(figure.key);
  }
  for (const Pipe pipe : kPipes) {
    if (!product.cores.have(pipe)) starts.push_back(fmt::format("queue_depth.{}", kPipeKeys[pipe]));
  }
  for (const std::string_view route : kRouteNames.names) {
    if (!product.routes[*kRouteNames.parse(route)].exists())
      starts.push_back(fmt::format("route.{}.", route));
  }
  if (!product.cores.has_cube) starts.insert(starts.end(), {"cube.", "matmul."});
  if (!product.cores.has_fixpipe) starts.insert(starts.end(), {"cube.bias_", "cube.fixpipe_"});
  if (!product.banks.through_registers) starts.emplace_back("registers.");
  if (product.banks.groups == 0) starts.emplace_back("banks.");
  if (product.memory.l2_size.count == 0) starts.emplace_back("l2.");
  return starts;
}

}  // namespace

const std::vector<std::string>& figure_keys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> list;
    Product unused;
    for_each_figure(unused, [&](FigureKind, std::string_view key, auto&&...) { list.emplace_back(key); });
    return list;
  }();
  return keys;
}

std::vector<std::string> retired_figure_keys() {
  std::vector<std::string> keys;
  for (const RetiredFigure& figure : kRetiredFigures) keys.emplace_back(figure.key);
  return keys;
}

std::optional<std::string> retirement_note(std::string_view key) {
  const auto* retired = std::ranges::find(kRetiredFigures, key, &RetiredFigure::key);
  if (retired == std::end(kRetiredFigures)) return std::nullopt;
  return fmt::format("{} is retired and ignored: {}", key, retired->reason);
}

void read_figures(const Figures& figures, Product& product) {
  for_each_figure(product, [&](FigureKind kind, const std::string& key, auto& field, auto... range) {
    const Figure& figure = figures.at(key);
    read(figure.value, field, range...);
    const std::string shown = figure.value.is_string() ? figure.value.string() : figure.value.text();
    product.origins.push_back({key, shown, figure.basis, figure.source, kind});
  });
  product.memory.size[Space::Spr] = kSprBytes;
  // A sparse matrix has two bits of index for each of its bytes in L0B.
  product.memory.size[Space::SparseIndices] = {product.memory.size[Space::L0b].count / 4};
  for (const Space space : {Space::L0a, Space::L0b}) {
    if (!product.routes[Route::L1ToScales].exists()) break;
    product.memory.size[scales_of({space}).space] = {product.memory.size[space].count /
                                                     kOperandBytesPerScale};
  }
  product.cores.has_cube = product.memory.size[Space::L0c].count > 0;
  product.cores.has_fixpipe =
      product.routes[Route::L0cToGm].exists() || product.routes[Route::L0cToL1].exists();
  for (const std::string& start : keys_of_missing_parts(product)) {
    std::erase_if(product.origins, [&](const FigureOrigin& figure) { return figure.key.starts_with(start); });
  }
  if (!std::has_single_bit(static_cast<uint64_t>(product.gm.l2_fill.count))) {
    figures.at("l2.fill_bytes").value.fail("expected 128, 256 or 512");
  }
  if (product.memory.ub_reserved >= product.memory.size[Space::Ub]) {
    figures.at("memory.ub_bytes").value.fail("UB must be larger than memory.ub_reserved_bytes");
  }
}

}  // namespace aicsim
