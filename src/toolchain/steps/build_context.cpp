#include "toolchain/steps/build_context.h"

#include <algorithm>
#include <utility>

#include "diag/finding.h"
#include "toolchain/compile_options.h"

namespace aicsim {

BuildContext::BuildContext(Manifest& its_manifest, SourceOrigin its_origin, Compiler its_compiler)
    : manifest(its_manifest), origin(its_origin), compiler(std::move(its_compiler)) {
  unfinished.trim();
  for (const std::string& kernel : kernels_launched_by_name(manifest.files))
    generated_headers.keep(fmt::format("{}{}.h", kLauncherPrefix, kernel), launch_header(kernel));
  if (origin == SourceOrigin::Manifest) tree = SourceTree(manifest.files, work.path() / "sources");
}

Arguments BuildContext::language_options(size_t source) const {
  Arguments options = lenient_options();
  std::ranges::copy(sort_switches(manifest.options_of(source).switches).language,
                    std::back_inserter(options));
  return options;
}

}  // namespace aicsim
