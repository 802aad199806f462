// Every cell of the manual's tables for GetTensorC: product, form, mode, type and format.
#include "ascendc/matmul/bench.h"
#include "ascendc/memory/local_memory.h"
#include "support/faults.h"

namespace aicsim::test {
namespace {

using enum DType;

// What the page of GetTensorC says of each product.
struct Page {
  std::string product;
  std::vector<DType> types;
  bool has_async = true;
  bool has_both = true;
  bool has_sequential = true;
  bool has_nd_in_ub = true;
  bool has_atomics_in_ub = true;
};

const std::vector kAllOutputs{Half, Float, BFloat16, Int32, Int8, Float8E4M3, HiFloat8};
const std::vector<Page> kPages{
    {"a2", {Half, Float, BFloat16, Int32, Int8}},
    {"a3", {Half, Float, BFloat16, Int32, Int8}},
    {"950pr", kAllOutputs},
    {"950dt", kAllOutputs},
    {"310p", {Half, Float, Int8, Int32}, false, true, true, false, false},
    {"310b", {Half, Float, BFloat16, Int32}, false, false, false, true, false},
    {"kirinx90", {Half, Int8, Int32}},
    {"kirin9030", {Half}, false},
    {"910a", {}},
    {"310p-vector", {}},
};

enum class Form : uint8_t { Ub, Gm, Both, Returned };
constexpr EnumNames<Form, 4> kFormNames{"to UB", "to GM", "to both", "returning the tile"};

struct Cell {
  const Page& page;
  Form form;
  bool is_sync;
  DType type;
  CubeFormat format;
  bool is_sequential;
  uint8_t atomic;

  [[nodiscard]] bool writes_ub() const { return form == Form::Ub || form == Form::Both; }
  [[nodiscard]] bool writes_gm() const { return form == Form::Gm || form == Form::Both; }
};

// Words from the message of each rule that the cell breaks.
std::vector<std::string> broken_rules(const Cell& cell) {
  const Page& page = cell.page;
  if (page.types.empty()) return {"Matmul is not available"};
  std::vector<std::string> rules;
  const auto rule = [&](bool is_broken, const char* words) {
    if (is_broken) rules.emplace_back(words);
  };
  rule(std::ranges::count(page.types, cell.type) == 0, "Matmul (");
  rule(!cell.is_sync && !page.has_async, "asynchronous mode");
  rule(cell.form == Form::Both && !page.has_both, "to both GM and UB");
  rule(cell.is_sequential && !page.has_sequential, "sequential write");
  rule(cell.writes_ub() && cell.format == CubeFormat::ND && !page.has_nd_in_ub, "ND to UB");
  rule(cell.form == Form::Ub && cell.atomic != 0 && !page.has_atomics_in_ub, "enAtomic to UB");
  rule(cell.form == Form::Returned && cell.is_sync, "only an asynchronous mode");
  rule(cell.form == Form::Returned && cell.atomic != 0, "enAtomic");
  rule(cell.atomic != 0 && (cell.type == Float8E4M3 || cell.type == HiFloat8), "enAtomic");
  return rules;
}

Problem problem_for(const Cell& cell) {
  const bool is_8_bit_float = cell.type == Float8E4M3 || cell.type == HiFloat8;
  const bool is_integer = !is_floating(cell.type);
  return {.product = cell.page.product,
          .input = is_integer       ? Int8
                   : is_8_bit_float ? cell.type
                                    : Half,
          .output = cell.type,
          .quant = bits_of(cell.type) == 8 ? Quant::Scalar : Quant::None,
          .output_format = cell.format,
          .output_position = cell.form == Form::Gm ? AscendC::TPosition::GM : AscendC::TPosition::VECIN,
          .transposes_b = is_integer,
          .m = 41,
          .k = 43};
}

constexpr double kBefore = 3;  // what an atomic finds in the destination

double combined(uint8_t atomic, double value) {
  return std::array{value, value + kBefore, std::max(value, kBefore), std::min(value, kBefore)}.at(atomic);
}

// Fetches every tile, each into destinations of its own, and returns how many elements are wrong.
int wrong_elements(MatmulBench& bench, const Cell& cell) {
  const std::vector<MatmulBench::Part> tiles = bench.tiles();
  const api::GlobalView before = bench.output(kBefore);
  const api::GlobalView workspace = bench.output();
  std::vector<api::GlobalView> in_gm;
  std::vector<api::GlobalView> from_ub;
  for (size_t i = 0; i < tiles.size(); ++i) {
    in_gm.push_back(bench.output(kBefore));
    from_ub.push_back(bench.output());
  }
  bench.run([&](const mm::Handle& object) {
    const auto count = static_cast<uint32_t>(bench.output_elements());
    api::LocalView ub =
        api::declare_buffer(AscendC::TPosition::VECIN, 0, Bytes{before.element_bytes} * count, "tile");
    ub.type = before.type;
    ub.element_bytes = before.element_bytes;
    if (!cell.is_sync) {
      mm::set_workspace(object, workspace);
      mm::iterate(object, false, false);
    }
    for (size_t i = 0; i < tiles.size(); ++i) {
      if (cell.is_sync) mm::iterate(object, true, false);
      api::data_copy(ub, before, count);
      pipe_barrier(PIPE_ALL);
      const mm::Output output{cell.writes_gm() ? &in_gm[i] : nullptr, cell.writes_ub() ? &ub : nullptr,
                              cell.is_sync, cell.atomic, cell.is_sequential};
      if (cell.form == Form::Returned) {
        const api::GlobalView tile = mm::get_workspace_tile(object, output);
        api::data_copy(ub, tile, tile.elements);
      } else {
        mm::get_tensor_c(object, output);
      }
      pipe_barrier(PIPE_ALL);
      api::data_copy(from_ub[i], ub, count);
      pipe_barrier(PIPE_ALL);
    }
  });
  int wrong = 0;
  for (size_t i = 0; i < tiles.size(); ++i) {
    const auto wrong_in = [&](const api::GlobalView& matrix, bool is_alone, uint8_t atomic) {
      return bench.wrong_in(matrix, is_alone ? tiles[i] : bench.whole(), tiles[i],
                            [&](double value) { return combined(atomic, value); });
    };
    if (cell.writes_gm()) wrong += wrong_in(in_gm[i], cell.is_sequential, cell.atomic);
    if (cell.form == Form::Gm) continue;
    wrong +=
        wrong_in(from_ub[i], cell.is_sequential || !cell.is_sync, cell.form == Form::Ub ? cell.atomic : 0);
  }
  return wrong;
}

// Empty if the cell does as the page says.
std::string complaint_about(const Cell& cell) {
  const std::vector<std::string> rules = broken_rules(cell);
  MatmulBench bench(problem_for(cell));
  try {
    const int wrong = wrong_elements(bench, cell);
    const auto is_reported = [&](const std::string& rule) {
      return bench.findings().find(rule) != std::string::npos;
    };
    if (!rules.empty()) return std::ranges::any_of(rules, is_reported) ? "" : "nothing says " + rules.front();
    return wrong > 0 ? fmt::format("{} wrong elements", wrong) : bench.findings();
  } catch (const Fault& fault) {
    const Finding& finding = fault.finding();
    const auto is_named = [&](const std::string& rule) {
      return finding.message.find(rule) != std::string::npos;
    };
    return finding.kind != FindingKind::Unsupported && std::ranges::any_of(rules, is_named) ? ""
                                                                                            : finding.message;
  }
}

void check_cells(const Page& page, Form form, bool is_sync) {
  const auto check = [&](DType type, CubeFormat format, bool is_sequential, uint8_t atomic) {
    INFO(fmt::format("{}, {}, {}, {}, {}, sequential {}, atomic {}", page.product, kFormNames[form],
                     is_sync ? "sync" : "async", name_of(type), format == CubeFormat::NZ ? "NZ" : "ND",
                     is_sequential, atomic));
    CHECK(complaint_about({page, form, is_sync, type, format, is_sequential, atomic}) == kNoTrouble);
  };
  for (const CubeFormat format : {CubeFormat::ND, CubeFormat::NZ}) {
    // Types take turns at the atomics and at writing sequentially, and half has every combination.
    uint8_t turn = 0;
    for (const DType type : kAllOutputs) {
      check(type, format, false, 0);
      check(type, format, page.has_sequential, 1 + turn++ % 3);
    }
    check(Half, format, true, 0);
    for (const uint8_t atomic : {1, 2, 3}) check(Half, format, false, atomic);
  }
}

TEST_CASE("each cell of GetTensorC's tables gives the reference's result, or names its rule") {
  for (const Page& page : kPages) {
    for (const Form form : {Form::Ub, Form::Gm, Form::Both, Form::Returned}) {
      for (const bool is_sync : {true, false}) check_cells(page, form, is_sync);
    }
  }
}

constexpr MatmulConfig outer_product(IterateOrder order) {
  return GetNormalConfig(false, false, false, BatchMode::NONE, true, order, ScheduleType::OUTER_PRODUCT);
}

void take_two_steps(TCubeTiling& tiling) { tiling.stepM = tiling.stepN = 2; }

TEST_CASE("under OUTER_PRODUCT, GetTensorC gives two tiles") {
  for (const char* product : {"a2", "950pr", "kirinx90"}) {
    for (const IterateOrder order : {IterateOrder::ORDER_M, IterateOrder::ORDER_N}) {
      INFO(product << ", order " << static_cast<int>(order));
      MatmulBench bench({.product = product,
                         .output = Half,
                         .n = 170,
                         .config = outer_product(order),
                         .adjust = take_two_steps,
                         .is_cube_only = true});
      const api::GlobalView first = bench.output();
      const api::GlobalView all = bench.output();
      int iterations = 0;
      bench.run([&](const mm::Handle& object) {
        for (; mm::iterate(object, true, false); ++iterations) {
          if (iterations == 0) mm::get_tensor_c(object, {&first});
          mm::get_tensor_c(object, {&all});
        }
      });
      const bool pairs_along_n = order == IterateOrder::ORDER_M;
      CHECK(iterations == 6);  // three bands of two tiles, and three of one
      CHECK(bench.wrong_in(first, bench.whole(),
                           {0, 0, kBaseM * (pairs_along_n ? 1 : 2), kBaseN * (pairs_along_n ? 2 : 1)}) == 0);
      CHECK(bench.wrong_in(all, bench.whole(), bench.whole()) == 0);
      CHECK(bench.findings() == kNoTrouble);
    }
  }
}

struct Mistake {
  std::string says;
  Problem problem;
  std::function<void(const mm::Handle&, const api::GlobalView& gm, const api::LocalView& ub)> calls;
  FindingKind kind = FindingKind::InvalidArgument;
};

TEST_CASE("a call that breaks one of Matmul's rules is a finding that names it") {
  using Gm = const api::GlobalView&;
  using Ub = const api::LocalView&;
  using Object = const mm::Handle&;
  const auto to_gm = [](Object object, Gm gm, Ub) {
    while (mm::iterate(object, true, false)) mm::get_tensor_c(object, {&gm});
  };
  const auto to_ub = [](Object object, Gm, Ub ub) {
    while (mm::iterate(object, true, false)) mm::get_tensor_c(object, {nullptr, &ub});
  };
  const auto streamed = [](Object object, Gm gm, Ub ub) {
    mm::set_workspace(object, gm);
    mm::iterate(object, false, false);
    for (int tile = 0; tile < 7; ++tile) {
      mm::get_tensor_c(object, {nullptr, &ub, false});
      pipe_barrier(PIPE_ALL);
    }
  };
  const auto with = [](auto field, auto value) {
    MatmulConfig config = CFG_NORM;
    config.*field = value;
    return config;
  };
  const auto tiled = [](int32_t TCubeTiling::*field, int32_t value) {
    return Problem{.adjust = [=](TCubeTiling& tiling) { tiling.*field = value; }};
  };
  using enum FindingKind;
  const std::vector<Mistake> mistakes{
      {"both GM and UB in cube-only mode",
       {.is_cube_only = true},
       [](Object object, Gm gm, Ub ub) {
         mm::get_tensor_c(object, {&gm, &ub});
       }},
      {"cannot write to UB in cube-only mode", {.is_cube_only = true}, to_ub},
      {"no asynchronous mode in cube-only mode", {.is_cube_only = true}, streamed},
      {"GetTensorC cannot be used in dual-master mode",
       {.config = with(&MatmulConfig::enableMixDualMaster, true)},
       [](Object object, Gm gm, Ub) { mm::get_tensor_c(object, {&gm}); }},
      {"must hold baseM * baseN = 3072", tiled(&TCubeTiling::baseM, 48), to_ub, OutOfBounds},
      {"has 100 elements, but must hold baseM * baseN",
       {},
       [&](Object object, api::GlobalView gm, Ub ub) {
         gm.elements = 100;
         to_gm(object, gm, ub);
       },
       OutOfBounds},
      {"its place in singleCoreM * singleCoreN", {}, to_ub, OutOfBounds},
      {"no workspace", {}, [](Object object, Gm, Ub) { mm::iterate(object, false, false); }},
      {"after all 6 tiles", {}, streamed},
      {"must follow a synchronous Iterate",
       {},
       [](Object object, Gm gm, Ub) { mm::get_tensor_c(object, {&gm}); }},
      {"enAtomic of GetTensorC is 4",
       {},
       [](Object object, Gm gm, Ub) {
         mm::get_tensor_c(object, {&gm, nullptr, true, 4});
       }},
      {"must be multiples of 32", {.product = "310p", .n = 70}, to_gm, Misaligned},
      {"must be multiples of 32", {.product = "950pr", .m = 20, .n = 30}, to_ub, Misaligned},
      {"OUTER_PRODUCT works only in cube-only mode", {.config = outer_product(IterateOrder::ORDER_M)}, to_gm},
      {"needs stepN above 1", {.config = outer_product(IterateOrder::ORDER_M), .is_cube_only = true}, to_gm},
      {"OUTER_PRODUCT",
       {.product = "310p", .config = outer_product(IterateOrder::ORDER_M)},
       to_gm,
       NotOnProduct},
      {"without a quantisation parameter", {.output = Int8}, to_gm},
      {"within one base block", {}, [](Object object, Gm, Ub) { mm::iterate(object, true, true); }},
      {"no IterateAll to wait for",
       {},
       [](Object object, Gm, Ub) { mm::wait_iterate_all(object); },
       SyncMisuse},
      {"baseK of Matmul's tiling is 0", tiled(&TCubeTiling::baseK, 0), to_gm},
      {"needs a multiple of 16", tiled(&TCubeTiling::baseK, 24), to_gm},
      {"bytes of L1", tiled(&TCubeTiling::depthA1, 300), to_gm, Capacity},
      {"bytes of L0B",
       {.k = 400, .adjust = [](TCubeTiling& tiling) { tiling.baseK = 272; }},
       to_gm,
       Capacity},
      {"IBShare", {.product = "310p", .config = CFG_IBSHARE_NORM}, to_gm, NotOnProduct},
      {"is for blocks of 128 x 128 x 128", {.config = MM_CFG_BB}, to_gm},
      {"has no tails", {.config = GetBasicConfig(kBaseM, kBaseN, kBaseK)}, to_gm},
      {"isPartialOutput works only under MDL", {.config = with(&MatmulConfig::isPartialOutput, true)}, to_gm},
      {"isCO1Shared", {.config = with(&MatmulConfig::isCO1Shared, true)}, to_gm, Unsupported},
  };
  for (const Mistake& mistake : mistakes) {
    INFO(mistake.says);
    MatmulBench bench(mistake.problem);
    const api::GlobalView gm = bench.output();
    const Finding finding = fault_of([&] {
      bench.run([&](Object object) {
        const AscendC::LocalTensor<float> ub(AscendC::TPosition::VECIN, 0, kBaseM * kBaseN);
        mistake.calls(object, gm, ub.view());
      });
    });
    CHECK(name_of(finding.kind) == name_of(mistake.kind));
    CHECK_THAT(finding.message, contains(mistake.says));
  }
}

}  // namespace
}  // namespace aicsim::test
