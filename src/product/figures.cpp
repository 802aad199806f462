#include "product/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>

namespace aicsim {
namespace {

struct Range {
  double least = 0;
  double most = 1e9;
};
constexpr Range kPositive{.least = 1};
constexpr Range kRate{.least = 1e-3};
constexpr Range kPace{kRate.least, 1000};
constexpr Range kShare{.most = 1};
constexpr Range kOnChipSize{.most = 1 << 30};
constexpr EnumNames<Pipe, kPipes.size()> kPipeKeys{"", "vector", "cube", "mte1", "mte2", "mte3", "fixpipe"};

// Lists every figure, that is, every value under "figures" in a product file. `visit` takes a key, the field
// that the key fills and, for a number, its range.
template <class Visit>
void for_each_figure(Product& product, Visit visit) {
  visit("clock_mhz", product.clock_mhz, kPositive);
  visit("architecture.npu_arch", product.architecture.npu_arch, kPositive);
  visit("architecture.cce_aicore", product.architecture.cce_aicore, kPositive);
  visit("architecture.dav", product.architecture.dav);
  visit("cores.ai_cores", product.cores.ai_cores, Range{1, 256});
  visit("cores.vectors_per_ai_core", product.cores.vectors_per_ai_core, Range{0, 2});
  visit("cores.independent_vector_cores", product.cores.independent_vector_cores, Range{0, 256});

  MemoryFigures& memory = product.memory;
  visit("memory.gm_bytes", memory.size[Space::Gm], Range{1 << 20, 0x1p40});
  visit("memory.ub_bytes", memory.size[Space::Ub], Range{kRepeatBytes, kOnChipSize.most});
  visit("memory.ub_reserved_bytes", memory.ub_reserved, kOnChipSize);
  visit("memory.l1_bytes", memory.size[Space::L1], kOnChipSize);
  visit("memory.l0a_bytes", memory.size[Space::L0a], kOnChipSize);
  visit("memory.l0b_bytes", memory.size[Space::L0b], kOnChipSize);
  visit("memory.l0c_bytes", memory.size[Space::L0c], kOnChipSize);
  visit("memory.bias_table_bytes", memory.size[Space::BiasTable], kOnChipSize);
  visit("memory.fixpipe_buffer_bytes", memory.size[Space::FixpipeBuffer], kOnChipSize);
  visit("memory.allocation_slack_bytes", memory.allocation_slack, Range{0, 4096});
  visit("gm.gigabytes_per_second", memory.gm_gigabytes_per_second, kRate);
  visit("gm.granule_bytes", memory.gm_granule, Range{1, 4096});
  visit("l2.bytes", memory.l2_size, Range{.most = 0x1p40});
  visit("l2.gigabytes_per_second", memory.l2_gigabytes_per_second, Range{});

  GmFigures& gm = product.gm;
  visit("l2.fill_bytes", gm.l2_fill, Range{128, 512});
  visit("l2.eviction_queue_bytes", gm.eviction_queue, Range{});
  visit("gm.miss_latency_cycles", gm.miss_latency, Range{});
  visit("gm.write_cost", gm.write_cost, kRate);
  visit("gm.least_request_bytes", gm.least_request, Range{0, 4096});
  visit("gm.straddle_refetch", gm.straddle_refetch, kShare);
  visit("gm.same_line_cycles", gm.same_line_cycles, Range{});
  visit("gm.drift", gm.drift, kShare);
  visit("gm.atomic_latency_cycles", gm.atomic_latency, Range{});
  visit("gm.atomic_turn_cycles", gm.atomic_turn, Range{0, 10'000});

  BankFigures& banks = product.banks;
  visit("banks.groups", banks.groups, Range{0, 16});
  visit("banks.per_group", banks.banks_per_group, Range{1, 4});
  visit("banks.span_bytes", banks.bank_span, Range{kBlockBytes, kOnChipSize.most});
  visit("banks.through_registers", banks.through_registers);
  visit("banks.write_lag_cycles", banks.write_lag, Range{1, 64});

  const auto transfer = [&](std::string_view name, TransferFigures& figures) {
    visit(fmt::format("{}.bytes_per_cycle", name), figures.bytes_per_cycle, kRate);
    visit(fmt::format("{}.least_cycles", name), figures.least, kPositive);
    visit(fmt::format("{}.burst_cycles", name), figures.per_burst, Range{});
    visit(fmt::format("{}.latency_cycles", name), figures.latency, Range{});
    visit(fmt::format("{}.requests_in_flight", name), figures.requests_in_flight, kPositive);
  };
  transfer("gm_read", product.gm_read);
  transfer("gm_write", product.gm_write);

  for (const std::string_view name : kRouteNames.names) {
    RouteFigures& route = product.routes[*kRouteNames.parse(name)];
    visit(fmt::format("route.{}.bytes_per_cycle", name), route.bytes_per_cycle, Range{});
    visit(fmt::format("route.{}.latency_cycles", name), route.latency, Range{});
  }

  CubeFigures& cube = product.cube;
  visit("cube.b4_macs_per_cycle", cube.macs_per_cycle.b4, kPositive);
  visit("cube.b8_macs_per_cycle", cube.macs_per_cycle.b8, kPositive);
  visit("cube.b16_macs_per_cycle", cube.macs_per_cycle.b16, kPositive);
  visit("cube.b32_macs_per_cycle", cube.macs_per_cycle.b32, kPositive);
  visit("cube.hf32_macs_per_cycle", cube.macs_per_cycle.hf32, kPositive);
  visit("cube.head_cycles", cube.head, Range{});
  visit("cube.latency_cycles", cube.latency, Range{});
  visit("cube.l0a_is_nz", cube.l0a_is_nz);
  visit("cube.hf32_mantissa_bits", cube.hf32_mantissa_bits, Range{1, 22});
  visit("cube.store_elements_per_cycle", cube.store_elements_per_cycle, kPositive);
  visit("cube.bias_unit_bytes", cube.bias_unit, Range{kBlockBytes, 4096});
  visit("cube.fixpipe_buffer_unit_bytes", cube.fixpipe_buffer_unit, Range{kBlockBytes, 4096});
  visit("cube.nd_to_nz_bytes_per_cycle", cube.nd_to_nz_bytes_per_cycle, kRate);
  visit("cube.shared_l1_read_slowdown", cube.shared_l1_read_slowdown, Range{1, 100});
  visit("cube.shared_l1_write_slowdown", cube.shared_l1_write_slowdown, Range{1, 100});
  visit("matmul.norm_step_cycles", product.matmul.norm_step, Range{});
  visit("matmul.mdl_step_cycles", product.matmul.mdl_step, Range{});
  visit("matmul.constant_step_cycles", product.matmul.constant_step, Range{});

  for (const Pipe pipe : kPipes) {
    if (pipe == Pipe::Scalar) continue;
    visit(fmt::format("queue_depth.{}", kPipeKeys[pipe]), product.queue_depth[pipe], Range{1, 4096});
  }

  ScalarFigures& scalar = product.scalar;
  visit("scalar.issue_cycles", scalar.issue, kPositive);
  visit("scalar.call_cycles", scalar.call, kPositive);
  visit("scalar.queue_call_cycles", scalar.queue_call, Range{});
  visit("scalar.library_call_cycles", scalar.library_call, Range{});
  visit("scalar.start_cycles", scalar.start, Range{});
  visit("scalar.access_cycles", scalar.access, kPositive);
  visit("scalar.cache_bytes", scalar.cache_size, Range{1024, 1 << 24});
  visit("scalar.cache_line_bytes", scalar.cache_line, Range{8, 64});
  visit("scalar.cache_miss_cycles", scalar.cache_miss, Range{});
  visit("scalar.system_counter_mhz", scalar.system_counter_mhz, kPositive);

  VectorFigures& vector = product.vector;
  for (const std::string_view cost : kVectorCostNames.names) {
    VectorFigures::Rate& rate = vector.cycles_per_repeat[*kVectorCostNames.parse(cost)];
    visit(fmt::format("vector.{}.b16_cycles", cost), rate.narrow, kPace);
    visit(fmt::format("vector.{}.b32_cycles", cost), rate.wide, kPace);
  }
  visit("vector.least_cycles", vector.least, kPositive);
  visit("vector.latency_cycles", vector.latency, Range{});
  visit("vector.interlocked", vector.interlocked);
  visit("vector.saturates_floats", vector.saturates_floats);

  SyncFigures& sync = product.sync;
  visit("sync.flag_ids", sync.flag_ids, Range{1, 8});
  visit("sync.flag_latency_cycles", sync.flag_latency, Range{});
  visit("sync.cross_core_latency_cycles", sync.cross_core_latency, Range{});
  visit("sync.per_core_latency_cycles", sync.per_core_latency, Range{});
  visit("sync.full_barrier_cycles", sync.full_barrier, kPositive);
  visit("sync.cross_core_wait_holds_one_pipe", sync.cross_core_wait_holds_one_pipe);
  visit("sync.spin_limit_cycles", sync.spin_limit, Range{1000, 1e15});

  visit("launch.base_us", product.launch_us, Range{});
  visit("launch.per_core_us", product.launch_us_per_core, Range{});
  visit("launch.cold_us", product.launch_cold_us, Range{});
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
  if (product.banks.groups == 0) starts.emplace_back("banks.");
  if (product.memory.l2_size.count == 0) starts.emplace_back("l2.");
  return starts;
}

}  // namespace

const std::vector<std::string>& figure_keys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> list;
    Product unused;
    for_each_figure(unused, [&](std::string_view key, auto&&...) { list.emplace_back(key); });
    return list;
  }();
  return keys;
}

void read_figures(const Figures& figures, Product& product) {
  for_each_figure(product, [&](const std::string& key, auto& field, auto... range) {
    const Figure& figure = figures.at(key);
    read(figure.value, field, range...);
    const std::string shown = figure.value.is_string() ? figure.value.string() : figure.value.text();
    product.origins.push_back({key, shown, figure.basis, figure.source});
  });
  product.memory.size[Space::Spr] = kSprBytes;
  // A sparse matrix has two bits of index for each of its bytes in L0B.
  product.memory.size[Space::SparseIndices] = {product.memory.size[Space::L0b].count / 4};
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
