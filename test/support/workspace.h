// Runs the built aicsim as a user would, in a scratch folder.
//
//   Workspace workspace;
//   workspace.write("abs.asc", source);
//   const Outcome outcome = workspace.run({"abs.asc", "-p", "310p"});
//   INFO(outcome.errors);
//   CHECK(outcome.status == 0);
//   CHECK(outcome.report.launches.at(0).blocks == 8);
#pragma once

#include <string>
#include <vector>

#include "io/process.h"
#include "report/model/batch_point.h"
#include "support/repository.h"
#include "support/scratch.h"

namespace aicsim::test {

using Words = std::vector<std::string>;

struct Outcome : CommandResult {
  Report report;

  // The first finding of severity error. Throws if there is none.
  [[nodiscard]] const Finding& error() const;
};

struct Comparison : CommandResult {
  std::vector<BatchPoint> points;
};

class Workspace : public Scratch {
 public:
  // `aicsim WORDS...`
  [[nodiscard]] CommandResult aicsim(Words words) const;
  // `aicsim run WORDS...` and `aicsim compare WORDS...`, which also leave report.json in the folder.
  [[nodiscard]] Outcome run(Words words) const;
  [[nodiscard]] Comparison compare(Words words) const;
  // A shell script, in which `aicsim` is the built one.
  [[nodiscard]] CommandResult shell(const std::string& script) const;

  [[nodiscard]] std::string read(const std::filesystem::path& name) const;
};

// The number of the first line that holds `marker`, so that a test need not count lines. Throws if none does.
int line_of(std::string_view source, std::string_view marker);

}  // namespace aicsim::test
