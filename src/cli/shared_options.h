// The options that several commands take, each beside the code that reads it.
#pragma once

#include "cli/arguments.h"
#include "simulation/request.h"

namespace aicsim::cli {

inline constexpr Option kProduct{"--product", "NAME", "A family (default a2), a SoC or a JSON file",
                                 "-p,--soc-version"};
inline constexpr Option kSet{"--set", "KEY=VALUE", "Override a figure of the product", "", /*repeats=*/true};

int64_t usable_cores();

std::optional<double> seconds_of(const Arguments& arguments, std::string_view option);

// The operands, and any products that are files.
std::vector<std::filesystem::path> input_files(const Arguments& arguments);

Options compile_options();
// Reads those, kProduct and kSet. The operands are the inputs.
ProgramRequest program_request(const Arguments& arguments);

Options run_options();
// Reads those, and all that program_request does. Throws if an output could not be written.
RunRequest run_request(const Arguments& arguments);

// Throws if the report, the trace or the page could not be written, or would replace another or one of
// `inputs`.
void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& inputs);

// Reads A:B. What is left out is unbounded.
std::pair<Cycles, Cycles> cycle_range(const Arguments& arguments, std::string_view option);

}  // namespace aicsim::cli
