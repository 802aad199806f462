#include "operator/kernel_entry.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "diag/finding.h"
#include "io/tokens.h"
#include "toolchain/source/declarations.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

std::string bare_letters(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (letter != '_') letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

// How surely a function of the wanted name is the kernel. A macro may hide its __global__.
enum class KernelEvidence : uint8_t { MarkedGlobal, NotMarked };

std::optional<KernelEntry> kernel_in_source(const fs::path& source, const std::string& wanted,
                                            KernelEvidence evidence) {
  const TokenList text(read_source(source));
  std::optional<KernelEntry> entry;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.at(i + 1) != "(" || !text.is_word(i) || bare_letters(text.at(i)) != wanted) continue;
    const std::vector<size_t> lead = tokens_leading_to(text, i);
    const auto find = [&](std::string_view word) {
      return std::ranges::find(lead, word, [&](size_t at) { return text.at(at); });
    };
    const bool is_global = find("__global__") != lead.end();
    if (evidence == KernelEvidence::MarkedGlobal ? !is_global : text.at(i - 1) != "void") continue;
    if (!entry) entry = KernelEntry{source, std::string(text.at(i)), false, false};
    if (const auto keyword = find("template"); keyword == lead.end()) {
      entry->may_be_plain = true;
    } else {
      // An #else or #endif may stand between `template <...>` and the function.
      const std::string_view head(text.at(*keyword).data(), text.at(i).data());
      entry->may_be_template = true;
      entry->may_be_plain |= head.find("#e") != std::string_view::npos;
    }
  }
  return entry;
}

}  // namespace

KernelEntry find_kernel(const Paths& sources, const std::string& type, const std::string& function,
                        const std::string& file_stem) {
  const std::string wanted = bare_letters(function.empty() ? type : function);
  const std::string stem = file_stem.empty() ? wanted : bare_letters(file_stem);
  Paths likeliest_first = sources;
  std::ranges::stable_partition(
      likeliest_first, [&](const fs::path& file) { return bare_letters(file.stem().string()) == stem; });
  for (const KernelEvidence evidence : {KernelEvidence::MarkedGlobal, KernelEvidence::NotMarked}) {
    for (const fs::path& source : likeliest_first) {
      if (std::optional<KernelEntry> entry = kernel_in_source(source, wanted, evidence)) return *entry;
    }
  }
  // A header or a macro may define the kernel. Assume, as the vendor's build does, that it is named like the
  // source file.
  if (!sources.empty() && bare_letters(likeliest_first.front().stem().string()) == stem) {
    const fs::path& source = likeliest_first.front();
    if (!function.empty() || stem == wanted)
      return {source, function.empty() ? source.stem().string() : function, true, true};
  }
  throw Fault({.kind = FindingKind::BadInput,
               .message = fmt::format("no source in op_kernel defines a kernel that is named after {}",
                                      function.empty() ? type : function),
               .fix = "name it in the launch file, with 'source' and 'kernel'"});
}

}  // namespace aicsim
