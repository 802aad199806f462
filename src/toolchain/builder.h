// Builds one plugin. It reads each source into a model, plans the build, rewrites each source as plain C++,
// compiles it, and links the objects with the manifest, which records what they were built from.
#pragma once

#include <filesystem>

#include "io/files.h"
#include "toolchain/cache.h"
#include "toolchain/compiler.h"
#include "toolchain/manifest.h"
#include "toolchain/source/build_plan.h"
#include "toolchain/source/source_files.h"
#include "toolchain/watched_files.h"

namespace aicsim {

enum class SourceOrigin : uint8_t { Disk, Manifest };

class Builder {
 public:
  // Headers that only the preprocessor can find, as through #include MACRO, are added to the manifest.
  Builder(Manifest& manifest, SourceOrigin origin, Compiler compiler);

  // Returns the plugin's path. The file is deleted with the builder.
  std::filesystem::path build();

  // Returns a Make rule that lists the headers of the first source, as the compiler's -M does.
  std::string dependency_rule(const std::string& target);

  // Returns a digest of the text that would be compiled, for every kind of core.
  std::string preprocessed_digest();

  // Returns the files outside the manifest that the build has depended on.
  [[nodiscard]] const WatchedFiles& watched() const { return watched_; }

 private:
  struct Unit {
    std::string source;
    std::filesystem::path object;
  };

  // A job is one source, given by its index in the manifest, compiled for one kind of core.
  struct Job {
    size_t source = 0;
    CoreImage image = CoreImage::Any;

    auto operator<=>(const Job&) const = default;
  };

  [[nodiscard]] bool is_host() const { return manifest_.part == ProgramPart::OperatorHost; }
  [[nodiscard]] std::string prelude_header() const;
  [[nodiscard]] Arguments device_defines() const;
  std::filesystem::path precompiled_prelude(const Arguments& language);
  [[nodiscard]] Arguments language_options(size_t source) const;
  std::vector<Unit> compile_program(const std::vector<ImageModels>& models);
  std::vector<Unit> compile_for_its_cores(const std::vector<ImageModels>& models);
  std::vector<Unit> with_spare_sources(std::vector<Unit> units);
  std::optional<Unit> compile_spare(const std::string& source, SpareUse use);
  void drop_last_source();
  std::vector<ImageModels> read_program();
  std::vector<ImageModels> read_images();
  ImageModels read_image(CoreImage image);
  SourceModel read_job(Job job);
  SourceModel read(Job job, bool has_prelude);
  std::optional<SourceModel> try_without_prelude(Job job);
  void carry_headers(const SourceModel& model);
  void find_host_guards(const ImageModels& host);
  void announce_guesses(const ImageModels& host, const BuildPlan& plan) const;
  std::filesystem::path compile(Job job, const SourceModel& model, const BuildPlan& plan);
  std::filesystem::path object_despite_clashes(const std::string& text,
                                               const std::optional<std::filesystem::path>& prelude,
                                               size_t source);
  std::filesystem::path object_of(const std::string& text,
                                  const std::optional<std::filesystem::path>& prelude, size_t source);
  std::string preprocess(size_t source, const Arguments& macros, const Arguments& first);
  void watch_search(const SourceOptions& options);
  void watch_files_read(std::string_view preprocessed, WatchedFiles& watched);
  void require_entry_kernel(const ImageModels& host, const BuildPlan& plan) const;
  std::filesystem::path link(std::vector<Unit> units);

  Manifest& manifest_;
  SourceOrigin origin_;
  Compiler compiler_;
  WatchedFiles watched_;
  CacheFolder unfinished_{"unfinished", 32};  // Work folders of killed runs are trimmed from here.
  TemporaryFolder work_{unfinished_.folder()};
  SourceTree tree_;
  CacheFolder launch_headers_{"launch-headers", 1024};
  std::map<std::string, Finding> unbuilt_;  // the spare sources that do not compile, each with the cause
  std::set<Job> read_without_prelude_;      // These jobs failed to preprocess with our headers' macros.
};

}  // namespace aicsim
