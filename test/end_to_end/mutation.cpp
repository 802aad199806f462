// The checker must notice the loss of any flag pair, barrier or SyncAll that our kernels need.
#include <regex>

#include "io/files.h"
#include "support/catch.h"
#include "support/workspace.h"

namespace aicsim::test {
namespace {

namespace fs = std::filesystem;

struct Mutant {
  std::string removed;
  std::string source;
};

// A SetFlag goes together with the next WaitFlag. Each becomes an empty block, so that lines and branches
// stay.
std::vector<Mutant> mutants_of(const std::string& source) {
  const std::regex statement(
      R"((AscendC::)?(PipeBarrier<\w+>|SyncAll(<\w+>)?|(CrossCore)?SetFlag<.*>)\(.*\);)");
  const std::regex wait(R"((AscendC::)?(CrossCore)?WaitFlag.*\);)");
  std::vector<Mutant> mutants;
  for (std::sregex_iterator each(source.begin(), source.end(), statement), end; each != end; ++each) {
    std::string rest = each->suffix();
    if (each->str().find("SetFlag") != std::string::npos) {
      rest = std::regex_replace(rest, wait, "{}", std::regex_constants::format_first_only);
    }
    mutants.push_back({each->str(), source.substr(0, each->position()) + "{}" + rest});
  }
  return mutants;
}

// A program that runs the file's code, with a shape that takes all of its branches.
Words command_for(const fs::path& file) {
  if (file.filename() == "atomic_store.h") return {"unaligned/abs_duplicate.asc"};
  if (file.filename() == "basic.asc") return {file.string(), "-DROWS=40", "-DCOLS=40"};
  return {file.string()};
}

// Their one barrier stands next to a library call that begins and ends with barriers of its own. The kernels
// keep it, because the manual does not promise those.
bool has_only_redundant_barrier(const fs::path& file) {
  return file.filename() == "abs_pad.asc" || file.filename() == "reduce_min.asc";
}

TEST_CASE("taking needed synchronisation out of our kernels is reported as a race") {
  Workspace workspace;
  fs::copy(repository_file("kernels"), workspace.path(), fs::copy_options::recursive);
  int tried = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(repository_file("kernels"))) {
    const fs::path file = entry.path().lexically_relative(repository_file("kernels"));
    if (file.extension() != ".asc" && file.extension() != ".h") continue;
    if (*file.begin() == "calibration")
      continue;  // they keep the measured programs' synchronisation, needed or not
    if (*file.begin() == "tutorial") continue;  // its barrier is there to be found redundant
    if (*file.begin() == "pytorch") continue;   // it has no main function, and test/torch removes its flag
    // As in production code, these have a barrier after every step, even where a flag already orders it.
    if (*file.begin() == "add_rms_norm_quant" || *file.begin() == "flash_attention") continue;
    const std::string source = read_file(entry.path());
    const std::vector<Mutant> mutants = mutants_of(source);
    if (mutants.empty()) continue;

    Words command = command_for(file);
    command.emplace_back("--cce-auto-sync=off");
    const Outcome whole = workspace.run(command);
    INFO(file << "\n" << whole.errors);
    CHECK((whole.status == 0 && whole.report.findings.empty()));
    for (const Mutant& mutant : mutants) {
      workspace.write(file, mutant.source);
      const Outcome outcome = workspace.run(command);
      const std::vector<Finding>& findings = outcome.report.findings;
      INFO("without " << mutant.removed);
      if (has_only_redundant_barrier(file)) {
        CHECK((outcome.status == 0 && findings.empty()));
      } else {
        CHECK(std::ranges::count(findings, FindingKind::Race, &Finding::kind) > 0);
      }
      ++tried;
    }
    workspace.write(file, source);
  }
  CHECK(tried >= 8);
}

}  // namespace
}  // namespace aicsim::test
