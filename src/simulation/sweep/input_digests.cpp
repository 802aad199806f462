#include "simulation/sweep/input_digests.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fstream>

#include "io/files.h"
#include "simulation/output_path.h"
#include "simulation/point_values.h"
#include "simulation/sweep/named_files.h"
#include "toolchain/cache.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Tensors can be large, and nobody gains by forging a collision, so a quick hash does.
std::string hash_of_contents(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string chunk(size_t{1} << 16, '\0');
  size_t hash = 0;
  while (in.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    hash = hash * 31 + std::hash<std::string_view>()({chunk.data(), static_cast<size_t>(in.gcount())});
  }
  return std::to_string(hash);
}

bool is_refused_for_size(const fs::path& file) {
  std::error_code error;
  const bool is_text = is_source_name(file) || file.extension() == ".json";
  return is_text && fs::file_size(file, error) > kLargestTextFile && !error;
}

std::string digest_of_aicsim() {
  std::vector<std::string> parts{hash_of_contents("/proc/self/exe")};
  for (const char* folder : {"configs", "include"}) {
    for (const fs::path& file : all_files_in(resource_folder() / folder))
      parts.push_back(hash_of_contents(file));
  }
  return digest(parts);
}

std::string digest_of_options(const Batch& batch) {
  const RunRequest& run = batch.common;
  const ProgramRequest& program = run.program;
  return digest({digest(program.overrides), digest(program.defines),
                 digest({program.include_folders.begin(), program.include_folders.end()}),
                 program.npu_arch.value_or(""), program.compiler.value_or(""),
                 program.auto_sync ? fmt::to_string(*program.auto_sync) : "",
                 std::string(program.kernel_kind ? kKernelKindNames[*program.kernel_kind] : ""),
                 digest(run.arguments),
                 fmt::format("{} {} {} {} {}", run.timeout_seconds.value_or(0),
                             run.compile_timeout_seconds.value_or(0), run.check, run.timing_only, run.advise),
                 batch.setup.value_or("")});
}

}  // namespace

InputDigests::InputDigests(const Batch& batch)
    : batch_(batch),
      common_(digest({digest_of_aicsim(), digest_of_options(batch), digest_of(all_files_in("input"))})) {}

std::string InputDigests::of(const Point& point) {
  ProgramRequest own;
  apply_values(point.values, own);
  // A value that a launch file takes for an include folder leads to other headers.
  std::vector<std::string> folder_values;
  const std::set<std::string>& names = base_of(point, {}).folder_defines;
  std::ranges::copy_if(own.defines, std::back_inserter(folder_values), [&](const std::string& define) {
    return names.contains(define.substr(0, define.find('=')));
  });
  const Base& base = base_of(point, folder_values);
  NamedFiles found{.folders = base.folders};
  found.add_defines(own.defines);
  return digest({base.digest, digest_of(found.files)});
}

const InputDigests::Base& InputDigests::base_of(const Point& point,
                                                const std::vector<std::string>& folder_values) {
  const auto [entry, is_new] = bases_.try_emplace({point.target, point.product, folder_values});
  if (!is_new) return entry->second;
  const ProgramRequest& program = batch_.common.program;
  NamedFiles found{.folders = {".", fs::path(point.target).parent_path()}, .defines = program.defines};
  found.defines.insert(found.defines.end(), folder_values.begin(), folder_values.end());
  found.folders.insert(found.folders.end(), program.include_folders.begin(), program.include_folders.end());
  found.add_file(point.target);
  found.add_file(point.product);
  found.add_defines(program.defines);
  found.add_defines(batch_.common.arguments);
  std::vector<std::string> words;
  const std::string setup = batch_.setup.value_or("");
  boost::split(words, setup, boost::is_any_of(" \t\n;&|()<>='\""));
  for (const std::string& word : words) found.add_if_file(word);
  return entry->second = {digest({common_, digest_of(found.files)}), found.folders, found.folder_defines};
}

std::string InputDigests::digest_of(const std::set<fs::path>& files) {
  std::vector<std::string> parts;
  for (const fs::path& file : files) {
    const auto [entry, is_new] = contents_.try_emplace(file);
    if (is_new) entry->second = is_refused_for_size(file) ? "too large" : hash_of_contents(file);
    parts.push_back(file.filename().string() + entry->second);
  }
  std::ranges::sort(parts);  // a folder may have another path on another machine
  return digest(parts);
}

}  // namespace aicsim
