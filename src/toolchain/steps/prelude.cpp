#include "toolchain/steps/prelude.h"

#include "diag/finding.h"
#include "io/log.h"
#include "toolchain/steps/preprocessing.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr size_t kKeptPreludes = 6;  // about 100 MB each

}  // namespace

// The prelude is preprocessed first, so that it holds no macros to expand a source's text a second time.
fs::path precompiled_prelude(BuildContext& build, const Arguments& language) {
  Arguments arguments = device_defines(build);
  arguments.insert(arguments.end(), language.begin(), language.end());
  arguments.insert(arguments.end(), {"-include", prelude_header(build), "/dev/null"});
  const CacheFolder preludes("preludes", kKeptPreludes);
  const auto is_ready = [&](const std::string& entry) {
    return preludes.has(entry) && fs::exists(preludes / entry / "ready");
  };
  const std::string key = digest({build.manifest.abi, build.compiler.identity(), digest(arguments)});
  if (const auto memo = WatchedFiles::recall(key, {}); memo && is_ready(memo->result)) {
    build.watched.add(memo->watched);
    return preludes / memo->result / "prelude.h";
  }

  const auto require_success = [](const CommandResult& result) {
    if (result.status == 0) return;
    throw Fault(FindingKind::Incomplete, "the compiler cannot build aicsim's headers:\n{}", result.errors);
  };
  WatchedFiles watched;
  const CommandResult text = build.compiler.preprocess(arguments, {});
  require_success(text);
  watch_files_read(build, text.output, watched);
  build.watched.add(watched);
  const std::string entry = digest({build.compiler.installation().identity, digest(language), text.output});
  fs::path header = preludes / entry / "prelude.h";
  watched.remember(key, entry, {});
  if (is_ready(entry)) return header;
  const FolderLock lock(preludes.folder());
  if (is_ready(entry)) return header;

  log_info("precompiling the Ascend C headers, once for this compiler and architecture");
  fs::create_directories(header.parent_path());  // built in place, as clang records the header's path
  write_file(header, text.output);
  require_success(build.compiler.precompile(header, language));
  write_file(preludes / entry / "ready", "");
  preludes.trim();
  return header;
}

}  // namespace aicsim
