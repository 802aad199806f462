#include "batch/sweep/input_digests.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdlib>
#include <fstream>
#include <set>

#include "io/files.h"
#include "toolchain/cache.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// A larger file is judged by its date, because a run may read only a small part of a huge data set.
constexpr off_t kLargestHashedFile = off_t{1} << 30;

// The hash is quick rather than cryptographic, because tensors can be large and nobody gains from a
// collision.
std::string hash_of_contents(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string chunk(size_t{1} << 16, '\0');
  size_t hash = 0;
  while (in.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    hash = hash * 31 + std::hash<std::string_view>()({chunk.data(), static_cast<size_t>(in.gcount())});
  }
  return std::to_string(hash);
}

std::string digest_of_aicsim() {
  std::set<fs::path> files;
  for (const char* folder : {"configs", "include"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
             resource_folder() / folder, fs::directory_options::follow_directory_symlink)) {
      if (entry.is_regular_file()) files.insert(entry);
    }
  }
  std::vector<std::string> parts{hash_of_contents("/proc/self/exe")};
  for (const fs::path& file : files) parts.push_back(hash_of_contents(file));
  return digest(parts);
}

// These environment variables decide which headers the compiler finds.
std::string digest_of_search_paths() {
  std::vector<std::string> values;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(name);
    values.emplace_back(value == nullptr ? "" : value);
  }
  return digest(values);
}

std::string digest_of_options(const Batch& batch) {
  const RunRequest& run = batch.common;
  const ProgramRequest& program = run.program;
  return digest({digest(program.overrides), digest(program.defines), digest(program.switches),
                 digest({program.include_folders.begin(), program.include_folders.end()}),
                 program.npu_arch.value_or(""), program.compiler.value_or(""),
                 program.auto_sync ? fmt::to_string(*program.auto_sync) : "",
                 std::string(program.kernel_kind ? kKernelKindNames[*program.kernel_kind] : ""),
                 digest(run.arguments),
                 std::string(run.fresh_memory ? kFreshMemoryNames[*run.fresh_memory] : ""),
                 fmt::format("{} {} {} {} {} {}", run.timeout_seconds.value_or(0),
                             run.compile_timeout_seconds.value_or(0), run.check, run.timing_only, run.advise,
                             program.warm),
                 batch.setup.value_or("")});
}

}  // namespace

InputDigests::InputDigests(const Batch& batch)
    : own_(batch.outputs),
      common_(digest({digest_of_aicsim(), digest_of_search_paths(), digest_of_options(batch)})) {}

std::string InputDigests::of_stored(const std::vector<Dependency>& dependencies) {
  std::vector<std::string> parts{common_};
  for (const Dependency& dependency : dependencies) {
    if (!states_.contains(dependency)) refresh(dependency);
    parts.insert(parts.end(), {dependency.path, states_.at(dependency).digest});
  }
  return digest(parts);
}

std::string InputDigests::of_finished(const Dependencies& dependencies) {
  std::vector<Dependency> unchanged;
  for (const auto& [dependency, stamp] : dependencies) {
    if (refresh(dependency).stamp != stamp) return "changed while the point ran";
    unchanged.push_back(dependency);
  }
  return of_stored(unchanged);
}

const InputDigests::State& InputDigests::refresh(const Dependency& dependency) {
  State& state = states_[dependency];
  const std::string stamp = stamp_of(dependency, own_);
  if (stamp == state.stamp) return state;
  struct stat file {};
  if (dependency.kind != Dependency::Kind::Read || stat(dependency.path.c_str(), &file) != 0 ||
      !S_ISREG(file.st_mode))
    return state = {stamp, stamp};
  // The date used is ctime, because mtime can be set back.
  const std::string contents = file.st_size <= kLargestHashedFile
                                   ? hash_of_contents(dependency.path)
                                   : fmt::format("{}.{}", file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
  return state = {.stamp = stamp,
                  .digest = fmt::format("{} {} {}", file.st_size, file.st_mode & S_IRWXU, contents)};
}

}  // namespace aicsim
