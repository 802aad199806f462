// Advice is judged by taking it: each edit is made in the source text, which is then compiled and run.
#include <map>
#include <regex>

#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

struct AdvisedWorkspace : Workspace {
  AdvisedWorkspace() {
    std::filesystem::copy(repository_file("kernels"), path(), std::filesystem::copy_options::recursive);
  }

  [[nodiscard]] Outcome advise(Words command) const {
    command.insert(command.begin(), "--advise");
    Outcome outcome = run(command);
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    return outcome;
  }

  // Makes each edit to synchronisation alone, and returns how many there were. The programs check their
  // results.
  int take_sync_advice(const Words& command, const Outcome& advised) {
    std::map<std::vector<SourceLine>, Advice> edits;
    for (const LaunchSummary& launch : advised.report.launches) {
      for (const Advice& advice : launch.advice.value().edits) {
        if (advice.kind != AdviceKind::RedundantSync && advice.kind != AdviceKind::NarrowerSync) continue;
        const auto [entry, is_new] = edits.emplace(advice.lines, advice);
        if (!is_new) entry->second.saves += advice.saves;
      }
    }
    for (const auto& [lines, advice] : edits) {
      std::map<std::string, std::string> originals;
      for (const SourceLine& where : lines) {
        originals.emplace(where.file, read(where.file));
        write(where.file, edited(read(where.file), where.line, advice.narrow_to));
      }
      const Outcome outcome = run(command);
      INFO(to_string(lines.front()) << ": " << advice.message << "\n" << outcome.errors);
      CHECK(outcome.status == 0);
      CHECK(outcome.output == advised.output);
      CHECK(outcome.report.findings.empty());
      const int64_t saved = cycles_in(advised) - cycles_in(outcome);
      CHECK(20 * std::abs(saved - advice.saves.count) <= advice.saves.count);
      for (const auto& [file, text] : originals) write(file, text);
    }
    return static_cast<int>(edits.size());
  }

  static int64_t cycles_in(const Outcome& outcome) {
    Cycles sum;
    for (const LaunchSummary& launch : outcome.report.launches) sum += launch.cycles;
    return sum.count;
  }

  static std::string edited(const std::string& source, int line, std::optional<Pipe> narrow_to) {
    size_t begin = 0;
    for (int skipped = 1; skipped < line; ++skipped) begin = source.find('\n', begin) + 1;
    const size_t length = source.find('\n', begin) - begin;
    const std::string text = source.substr(begin, length);
    const std::regex call(R"((AscendC::)?(PipeBarrier|SyncAll|(CrossCore)?(Set|Wait)Flag)\b[^;]*;)");
    const std::string changed = narrow_to
                                    ? std::regex_replace(text, std::regex("PIPE_ALL"),
                                                         fmt::format("PIPE_{}", kPipeLetters[*narrow_to]))
                                    : std::regex_replace(text, call, "{}");
    REQUIRE(changed != text);
    return std::string(source).replace(begin, length, changed);
  }
};

// Leaves out late loads, which test/commands/test_overlap_advice.py holds.
std::optional<Advice> advice_at(const LaunchSummary& launch, int line) {
  for (const Advice& advice : launch.advice.value().edits) {
    if (advice.kind == AdviceKind::LateIssue) continue;
    if (std::ranges::count(advice.lines, line, &SourceLine::line) > 0) return advice;
  }
  return std::nullopt;
}

bool is_needed_at(const LaunchSummary& launch, int line) {
  return std::ranges::count(launch.advice.value().needed, line,
                            [](const NeededSync& each) { return each.where.line; }) > 0;
}

TEST_CASE_METHOD(AdvisedWorkspace,
                 "advice on our kernels' synchronisation keeps them right, and saves what it says") {
  const Words commands[] = {
      {"unaligned/abs_gather_mask.asc"},
      {"unaligned/abs_duplicate.asc"},
      {"unaligned/abs_pad.asc", "--cce-auto-sync=off"},
      {"unaligned/abs_unpad.asc", "-p", "950pr"},
      {"unaligned/reduce_min.asc", "--cce-auto-sync=off"},
      {"tutorial/abs_rows.asc", "--", "ROWS=1024"},
      {"matmul/basic.asc", "-DROWS=40", "-DCOLS=40"},
      {"calibration/index_add.asc", "-DCHECK", "-DTYPE=float", "-DLAYERS=1", "-DROWS=40", "-DWIDTH=256",
       "-DINDICES=30", "-DBLOCKS=4"},
      {"calibration/gelu.asc", "-DCHECK", "-DROWS=16", "-DCOLS=256", "-DSHARE_ROWS=8", "-DSHARE_COLS=256",
       "-DTILE_ROWS=2"},
  };
  int taken = 0;
  for (const Words& command : commands) {
    INFO(command.front());
    const Outcome advised = advise(command);
    for (const LaunchSummary& launch : advised.report.launches) {
      Cycles path;
      for (const PathTotal& part : launch.critical_path) path += part.cycles;
      CHECK(path.count == launch.cycles.count);
    }
    taken += take_sync_advice(command, advised);
  }
  CAPTURE(taken);
  CHECK(taken >= 5);
}

// Each of four blocks stores its tile three times over, and then reads its neighbour's.
constexpr std::string_view kOversynced = R"(#include "unaligned/host.h"
using namespace AscendC;
constexpr uint32_t kSize = 2048;

__global__ __vector__ void k(GM_ADDR x_address, GM_ADDR y_address, uint32_t second_store_at) {
  const GlobalTensor<half> x = halves_at(x_address), y = halves_at(y_address);
  const LocalTensor<half> in(TPosition::VECIN, 0, kSize), out(TPosition::VECOUT, 2 * kSize + 256, kSize);
  const uint32_t own = GetBlockIdx() * 2 * kSize, next = (GetBlockIdx() + 1) % 4 * 2 * kSize;
  if (own == 0) AscendC::printf("launched\n");
  DataCopy(in, x[own], kSize);
  SyncAll();  // early
  SetFlag<HardEvent::MTE2_V>(0);  // loaded
  WaitFlag<HardEvent::MTE2_V>(0);
  Abs(out, in, kSize);
  SetFlag<HardEvent::V_MTE3>(0);  // computed
  WaitFlag<HardEvent::V_MTE3>(0);
  DataCopy(y[own], in, kSize);
  PipeBarrier<PIPE_ALL>();  // too wide
  DataCopy(y[own], out, kSize);
  PipeBarrier<PIPE_MTE3>();  // only if they overlap
  DataCopy(y[own + second_store_at], in, kSize);
  SyncAll();  // exchange
  DataCopy(in, y[next], kSize);
}

int main(int argc, char**) {
  const Halves input = make_input({8, kSize, 4, 1});
  Halves expected = absolute_values(input);
  for (size_t i = 0; i < input.size(); ++i) {
    if (i / kSize % 2 == 1) expected[i] = input[i - kSize];
  }
  Device device;
  uint8_t* x = device.input(input);
  uint8_t* y = device.output(input.size());
  k<<<4, nullptr, device.stream()>>>(x, y, kSize);
  device.check(y, expected);
  if (argc > 1) k<<<4, nullptr, device.stream()>>>(x, y, kSize / 2);
  return 0;
}
)";

TEST_CASE_METHOD(AdvisedWorkspace, "advice tells redundant, too wide and needed synchronisation apart") {
  write("k.asc", kOversynced);
  const Outcome advised = advise({"k.asc"});
  INFO(advised.errors);
  const LaunchSummary& launch = advised.report.launches.at(0);
  const auto line = [](std::string_view marker) { return line_of(kOversynced, marker); };
  // The first SyncAll and the flag each order the load, so either can go.
  for (const char* redundant : {"// early", "// loaded", "// only if they overlap"}) {
    CHECK(advice_at(launch, line(redundant)).value().kind == AdviceKind::RedundantSync);
  }
  CHECK(advice_at(launch, line("// loaded")).value().lines.size() == 2);
  CHECK(advice_at(launch, line("// exchange")) == std::nullopt);
  CHECK(is_needed_at(launch, line("// exchange")));
  CHECK(advice_at(launch, line("// too wide")).value().narrow_to == Pipe::Mte3);
  CHECK(take_sync_advice({"k.asc"}, advised) >= 4);

  // Trials leave no trace.
  const Outcome plain = run({"k.asc"});
  Report without_advice = advised.report;
  without_advice.launches.edit([](size_t /*index*/, LaunchSummary& each) { each.advice.reset(); });
  CHECK(without_advice == plain.report);
  CHECK(advised.output == plain.output);

  // What a later launch needs is not redundant in the first.
  const Outcome twice = advise({"k.asc", "--", "again"});
  CHECK(advice_at(twice.report.launches.at(0), line("// only if they overlap")) == std::nullopt);
  CHECK(is_needed_at(twice.report.launches.at(1), line("// only if they overlap")));

  // An edit that holds for both is advised in both, whichever it was chosen for.
  const LaunchSummary first = twice.report.launches.at(0);
  for (const Advice& edit : first.advice.value().edits) {
    if (edit.kind != AdviceKind::RedundantSync && edit.kind != AdviceKind::NarrowerSync) continue;
    CHECK(advice_at(twice.report.launches.at(1), edit.lines.front().line).has_value());
  }

  const Outcome unchecked = advise({"k.asc", "--no-check"});
  CHECK(advice_at(unchecked.report.launches.at(0), line("// only if they overlap")) == std::nullopt);
  CHECK_THAT(unchecked.errors, contains("--advise cannot judge synchronisation"));
}

constexpr std::string_view kPenalised = R"(#include "unaligned/host.h"
using namespace AscendC;

__global__ __vector__ void k(GM_ADDR x_address, uint32_t stride, uint32_t offset, uint32_t more_on_first) {
  const LocalTensor<half> in(TPosition::VECIN, 0, 32768), out(TPosition::VECOUT, 65536 + 256, 2048);
  const UnaryRepeatParams walk{1, static_cast<uint16_t>(stride), 8, 8};
  for (uint32_t i = 0; i < 16 + (GetBlockIdx() == 0 ? more_on_first : 0); ++i) {
    DataCopy(in, halves_at(x_address)[GetBlockIdx() * 65536 + offset], DataCopyParams{128, 16, 16, 0});  // load
    PipeBarrier<PIPE_ALL>();
    Abs(out, in, 128, 16, walk);  // compute
    PipeBarrier<PIPE_ALL>();
  }
}

int main(int, char** argv) {
  Device device;
  uint8_t* x = device.input(make_input({192, 1024, 1, 1}));
  k<<<2, nullptr, device.stream()>>>(x, atoi(argv[1]), atoi(argv[2]), atoi(argv[3]));
  return 0;
}
)";

TEST_CASE_METHOD(AdvisedWorkspace, "a penalty's saving is what the kernel without that flaw gains") {
  write("k.asc", kPenalised);
  const Outcome sound = advise({"k.asc", "--", "1", "0", "0"});
  CHECK(sound.report.launches.at(0).advice.value().edits.size() <= 1);  // the last barrier may be narrowed
  struct Flaw {
    Words arguments;
    AdviceKind kind;
    std::string_view marker;
  };
  const Flaw flaws[] = {{{"16", "0", "0"}, AdviceKind::BankConflict, "// compute"},
                        {{"1", "16", "0"}, AdviceKind::Misaligned, "// load"}};
  for (const auto& [arguments, kind, marker] : flaws) {
    const Outcome flawed = advise({"k.asc", "--", arguments[0], arguments[1], arguments[2]});
    INFO(flawed.errors);
    CHECK(advice_at(sound.report.launches.at(0), line_of(kPenalised, marker)) == std::nullopt);
    const Advice advice = advice_at(flawed.report.launches.at(0), line_of(kPenalised, marker)).value();
    CHECK(advice.kind == kind);
    const int64_t gained = cycles_in(flawed) - cycles_in(sound);
    CAPTURE(gained);
    CHECK(10 * std::abs(gained - advice.saves.count) <= gained);
  }

  const LaunchSummary uneven = advise({"k.asc", "--", "1", "0", "48"}).report.launches.at(0);
  const Advice& first = uneven.advice.value().edits.at(0);
  CHECK(first.kind == AdviceKind::Imbalance);
  CHECK(first.saves.count ==
        uneven.cycles.count - (uneven.cores[0].cycles + uneven.cores[1].cycles).count / 2);
}

}  // namespace
}  // namespace aicsim::test
