#include "toolchain/source/core_images.h"

#include <algorithm>
#include <set>

#include "diag/finding.h"
#include "io/files.h"
#include "toolchain/elf_file.h"
#include "toolchain/source/macro_use.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

bool names_core_macro(std::string_view text) {
  constexpr std::string_view kStem = "__DAV_";
  for (size_t at = text.find(kStem); at != std::string_view::npos; at = text.find(kStem, at + 1)) {
    const std::string_view name = text.substr(at, text.find("__", at + 2) - at);
    if (name.ends_with("_CUBE") || name.ends_with("_VEC")) return true;
  }
  return false;
}

}  // namespace

bool preprocessor_tests_core_type(const SourceFiles& files) {
  return std::ranges::any_of(files, [](const auto& file) { return names_core_macro(file.second); }) ||
         std::ranges::any_of(conditionals_on({"g_coreType", "ASCEND_IS_AIC", "ASCEND_IS_AIV"}, files),
                             &Conditional::reads_value);
}

Arguments image_options(CoreImage image, const Architecture& architecture) {
  if (image == CoreImage::Any) return {};
  Arguments options{fmt::format("-DAICSIM_CORE_TYPE={}", static_cast<int>(image) - 1), "-include",
                    "aicsim/core_image.h"};
  if (image == CoreImage::Coupled) return options;
  const std::string_view unit = image == CoreImage::Cube ? "CUBE" : "VEC";
  options.push_back(fmt::format("-D__DAV_{}__", unit));
  options.push_back(fmt::format("-D__DAV_{}_{}__", architecture.dav, unit));
  return options;
}

std::vector<fs::path> with_cube_symbols(const std::vector<fs::path>& objects, const fs::path& folder) {
  std::set<std::string> symbols;
  for (const fs::path& object : objects) {
    const ElfFile elf(object);
    symbols.insert(elf.shared_symbols().begin(), elf.shared_symbols().end());
  }
  std::string renamings;
  for (const std::string& symbol : symbols) renamings += fmt::format("{0} {0}.cube\n", symbol);
  write_file(folder / "cube-symbols", renamings);

  std::vector<fs::path> copies;
  for (const fs::path& object : objects) {
    const fs::path& copy = copies.emplace_back(folder / fmt::format("cube{}.o", copies.size()));
    const CommandResult result =
        run_command({{"objcopy", "--redefine-syms", folder / "cube-symbols", object, copy}});
    if (result.status != 0) throw Fault(FindingKind::Incomplete, "objcopy failed:\n{}", result.errors);
  }
  return copies;
}

}  // namespace aicsim
