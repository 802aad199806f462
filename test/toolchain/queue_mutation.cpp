// Most flag pairs of our kernels are inside their queues, where no edit of the source can reach just one. So
// each is hidden from a race checker instead, which must then find a race.
#include <deque>

#include "analysis/races/race_checker.h"
#include "program_rig.h"
#include "support/catch.h"
#include "support/repository.h"

namespace aicsim::test {
namespace {

// A race checker that does not hear the waits of one source line.
class DeafChecker final : public Observer {
 public:
  DeafChecker(Device& device, SourceLine line)
      : line_(std::move(line)), context_{device.product(), device.data_path(), device.sites(), findings_} {
    device.attach(*this);
  }

  [[nodiscard]] const SourceLine& line() const { return line_; }
  [[nodiscard]] bool hid_a_wait() const { return hid_a_wait_; }
  [[nodiscard]] bool found_a_race() const { return !findings_.all().empty(); }

 private:
  Interests interests() const override { return interests_of<ScalarDelivery::Singly>(this); }
  void on_ending(const Executed& executed) override {
    if (!std::holds_alternative<WaitFlag>(executed.instr) ||
        context_.sites.line(executed.ref.site) != line_) {
      return checker_.on_ending(executed);
    }
    hid_a_wait_ = true;
    checker_.on_ending({executed.ref, Transfer{}, executed.accesses, {}, {}, {}, {}, std::nullopt});
  }
  void on_launch_begin(const LaunchBegin& event) override { checker_.on_launch_begin(event); }
  void on_block_begin(const BlockEvent& event) override { checker_.on_block_begin(event); }
  void on_issued(const Issued& event) override { checker_.on_issued(event); }
  void on_executed(const Executed& event) override { checker_.on_executed(event); }
  void on_signals_met(const SignalsMet& event) override { checker_.on_signals_met(event); }
  void on_scalar_access(const ScalarAccess& event) override { checker_.on_scalar_access(event); }
  void on_block_end(const BlockEvent& event) override { checker_.on_block_end(event); }
  void on_launch_end(const LaunchEnd& event) override { checker_.on_launch_end(event); }

  SourceLine line_;
  bool hid_a_wait_ = false;
  Findings findings_;
  CheckContext context_;
  RaceChecker checker_{context_};
};

bool is_redundant(std::string_view program, const SourceLine& where) {
  // The tails are gathered before the rows are queued, so the rows' flag covers them.
  if (program == "unaligned/abs_gather_mask")
    return SourceLines().at(where).find("output_tails.DeQue") != std::string_view::npos;
  // ReduceMin waits for the vector pipe and finishes in scalar code, which orders the copies on both sides.
  return program == "unaligned/reduce_min" &&
         (where.file.ends_with("tiles.h") || where.file.ends_with("atomic_store.h"));
}

TEST_CASE(
    "hiding the flag pair of a DeQue or AllocTensor of our kernels gives a race, unless it is redundant") {
  const Workplace here;
  int hidden = 0;
  for (const char* program : {"unaligned/abs_data_copy_pad", "unaligned/abs_duplicate",
                              "unaligned/abs_gather_mask", "unaligned/abs_pad", "unaligned/abs_unpad",
                              "unaligned/reduce_min", "matmul/basic", "matmul/fused_async"}) {
    BuildRequest request = request_for({repository_file(fmt::format("kernels/{}.asc", program))});
    request.defines = {"ROWS=512", "BLOCKS=1"};
    request.auto_sync = false;
    ProgramRig rig(request);
    DeafChecker hears_all(rig.device(), {"nowhere", 1});
    std::deque<DeafChecker> mutants;
    for (const std::string& file : build_plugin(request).user_files) {
      SourceLines source;
      for (SourceLine where{file, 1}; where.line <= std::ranges::count(read_file(file), '\n'); ++where.line) {
        const std::string_view text = source.at(where);
        if (text.find("DeQue<") != std::string_view::npos ||
            text.find("AllocTensor<") != std::string_view::npos) {
          mutants.emplace_back(rig.device(), where);
        }
      }
    }
    CHECK(rig.run() == 0);
    CHECK_FALSE(hears_all.found_a_race());
    for (const DeafChecker& mutant : mutants) {
      INFO(program << " without the wait at " << to_string(mutant.line()));
      CHECK(mutant.found_a_race() == (mutant.hid_a_wait() && !is_redundant(program, mutant.line())));
      hidden += mutant.hid_a_wait() ? 1 : 0;
    }
  }
  CHECK(hidden >= 30);
}

}  // namespace
}  // namespace aicsim::test
