// The options that several commands take, each beside the code that reads it.
#pragma once

#include "batch/batch.h"
#include "cli/arguments.h"
#include "report/ranking/ranking.h"

namespace aicsim::cli {

inline constexpr Option kProduct{"--product", "NAME", "A family (default a2), a SoC or a JSON file",
                                 "-p,--soc-version"};
inline constexpr Option kSet{"--set", "KEY=VALUE", "Override a figure of the product", "", /*repeats=*/true};

int64_t usable_cores();

std::optional<double> seconds_of(const Arguments& arguments, std::string_view option);

// Returns the files that the command reads: its operands, and the values of --product, which may be files.
std::vector<std::filesystem::path> input_files(const Arguments& arguments);

Options compile_options();
// Reads compile_options(), --product and --set. The operands become the inputs.
ProgramRequest program_request(const Arguments& arguments);

Options run_options();
// Reads run_options(), and everything that `program_request` reads. Throws if an output cannot be written.
RunRequest run_request(const Arguments& arguments);

// The options of `compare` and `sweep`, most of which `diff` takes too. They include compile_options() and
// run_options().
Options batch_options();
Batch batch_request(const Arguments& arguments, size_t most_points);
// Reads --best-per, and refuses a name that the batch does not vary.
BestPer best_per_of(const Arguments& arguments, const Batch& batch);

// Throws if the file of --report, --trace or --html cannot be written, or would replace another of the three
// or one of `inputs`.
void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& inputs);

// Reads a range such as "100:200". An end that is left out, as in "100:", is unbounded.
std::pair<Cycles, Cycles> cycle_range(const Arguments& arguments, std::string_view option);

}  // namespace aicsim::cli
