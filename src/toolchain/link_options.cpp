#include "toolchain/link_options.h"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "io/tokens.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Unwraps `-Wl,A,B` to `A B` and `-Xlinker A` to `A`, and parts `--option=value` at its sign.
Arguments linker_words(std::span<const std::string> words) {
  Arguments plain;
  for (const std::string& word : words) {
    Arguments parts{word};
    if (word.starts_with("-Wl,")) boost::split(parts, word.substr(4), boost::is_any_of(","));
    for (std::string part : parts) {
      if (part.starts_with("--rpath") || part.starts_with("--soname")) part.erase(0, 1);
      if (part.starts_with("-rpath=") || part.starts_with("-soname=")) {
        plain.insert(plain.end(), {part.substr(0, part.find('=')), part.substr(part.find('=') + 1)});
      } else if (part.size() > 2 && (part.starts_with("-l") || part.starts_with("-L"))) {
        plain.insert(plain.end(), {part.substr(0, 2), part.substr(2)});
      } else if (part != "-Xlinker") {
        plain.push_back(part);
      }
    }
  }
  return plain;
}

bool names_library(const std::string& name, const std::vector<fs::path>& folders, Compiler& compiler) {
  const Arguments files = name.starts_with(':') ? Arguments{name.substr(1)}
                                                : Arguments{"lib" + name + ".so", "lib" + name + ".a"};
  return std::ranges::any_of(files, [&](const std::string& file) {
    return std::ranges::any_of(folders, [&](const fs::path& folder) { return fs::exists(folder / file); }) ||
           compiler.has_system_library(file);
  });
}

}  // namespace

Arguments followed_link_options(std::span<const std::string> words, Compiler& compiler) {
  const Arguments plain = linker_words(words);
  std::vector<fs::path> folders;  // A -L also serves each -l before it.
  for (size_t i = 0; i + 1 < plain.size(); ++i) {
    if (plain[i] == "-L") folders.push_back(fs::absolute(plain[i + 1]));
  }
  Arguments followed;
  for (const fs::path& folder : folders) followed.push_back("-L" + folder.string());
  for (size_t i = 0; i < plain.size(); ++i) {
    const std::string& word = plain[i];
    const bool has_value = i + 1 < plain.size();
    if (is_one_of(word, {"--whole-archive", "--no-whole-archive", "--start-group", "--end-group"})) {
      followed.push_back("-Wl," + word);
    } else if (has_value && is_one_of(word, {"-rpath", "-soname"})) {
      followed.insert(followed.end(), {"-Xlinker", word, "-Xlinker", plain[++i]});
    } else if (has_value && word == "-l") {
      if (names_library(plain[++i], folders, compiler)) followed.push_back("-l" + plain[i]);
    } else if (is_one_of(word,
                         {"-L", "-z", "-rpath-link", "--version-script", "--exclude-libs", "--wrap", "-u"})) {
      ++i;
    } else if (!word.starts_with('-') && fs::is_regular_file(word)) {
      followed.push_back(fs::absolute(word));
    }
  }
  return followed;
}

}  // namespace aicsim
