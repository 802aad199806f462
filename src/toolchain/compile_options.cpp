#include "toolchain/compile_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <cstdlib>

#include "diag/finding.h"
#include "io/files.h"
#include "io/tokens.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

using OptionWords = std::vector<std::string>;

// In these lists a final * stands for any ending, and -fNAME for -fno-NAME too.

// These options change what a program means. clang takes them, and aicsim's headers work under them.
constexpr std::string_view kLanguageOptions =
    "-fsigned-char -funsigned-char -fshort-enums -fshort-wchar -fwrapv -fstrict-overflow -fchar8_t "
    "-fms-extensions -faccess-control -foperator-names -felide-constructors -fdelete-null-pointer-checks "
    "-ftemplate-depth=* -ftemplate-depth-* -fconstexpr-depth=* -fconstexpr-steps=* -fbracket-depth=* "
    "-ftrivial-auto-var-init=* -std=c++2* -std=gnu++2*";

// clang 19 refuses by default some things that GCC or the vendor's older clang takes: the `register` keyword,
// a string passed to printf, "%"PRId64 and so on. The last two options raise limits that are lower than
// GCC's.
constexpr std::string_view kLenientOptions =
    "-Wno-unknown-warning-option -Wno-register -Wno-non-pod-varargs -Wno-return-type "
    "-Wno-enum-constexpr-conversion "
    "-Wno-missing-template-arg-list-after-template-kw -Wno-reserved-user-defined-literal "
    "-Wno-elaborated-enum-base -Wno-strict-primary-template-shadow -Wno-invalid-specialization "
    "-Wno-invalid-constexpr -fno-strict-return -fconstexpr-steps=33554432 -fbracket-depth=2048";

// These options are ignored. They only choose warnings, debug information, optimisation, linkage or output
// files, or they ask for what aicsim does anyway.
constexpr std::string_view kNeutralOptions =
    "-W* -w -pedantic* -g* -O -O0 -O1 -O2 -O3 -Os -Og -Oz -MD -MMD -MP -pipe -pthread -v -dc -m64 -mtune=* "
    "-l* -L* -shared --shared -rdynamic -s -save-temps* -std=c++17 -std=gnu++17 -std=c++1z -std=gnu++1z "
    "-fPIC -fpic -fPIE -fpie -fvisibility* -fdiagnostics-* -fcolor-diagnostics -fmessage-length=* "
    "-fmax-errors=* -ferror-limit=* -fstack-protector* -fstack-clash-protection -fcf-protection* "
    "-ffunction-sections -fdata-sections -fomit-frame-pointer -fstrict-aliasing -fexceptions -frtti -fcommon "
    "-finline* -funroll-loops -flto* -ffat-lto-objects -fplt -fdebug-prefix-map=* -ffp-contract=off "
    "-fconstexpr-cache-depth=* -fconstexpr-backtrace-limit=* -fconstexpr-loop-limit=* "
    "--gcc-toolchain=* -forward-options-to-host-compiler "
    "-fno-fast-math --sanitizer --run-mode=* --cce-res-usage --cce-auto-sync-log=* "
    "--cce-ignore-always-inline* --cce-auto-infer-kernel-type=* --cce-fatobj-link "
    "--save-temp-files --tiling_key=* --kernel-template-input=* --op_relocatable_kernel_binary*";

// These values of -mllvm are ignored too. They only turn an optimisation of the vendor's compiler on or off.
constexpr std::string_view kNeutralBackEndOptions =
    "-cce-aicore-hoist-movemask=* -cce-aicore-jump-expand=* -cce-vf-remove-membar=*";

// These options take the next word as their value.
constexpr std::string_view kOptionsWithValue =
    "-mllvm -Xclang -Xassembler -Xlinker --param -target --sysroot -isysroot -include-pch";

bool is_listed(std::string_view list, const std::string& word) {
  const std::string positive = word.starts_with("-fno-") ? "-f" + word.substr(5) : word;
  OptionWords patterns;
  boost::split(patterns, list, boost::is_space());
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    if (!pattern.ends_with('*')) return word == pattern || positive == pattern;
    pattern.remove_suffix(1);
    return word.starts_with(pattern) || positive.starts_with(pattern);
  });
}

// Returns clang's spelling of a language option, or nothing if clang lacks the option.
std::optional<OptionWords> language_option(const std::string& word) {
  constexpr std::string_view kOperationLimit = "-fconstexpr-ops-limit=";
  if (word.starts_with(kOperationLimit)) {
    const uint64_t limit = std::strtoull(word.c_str() + kOperationLimit.size(), nullptr, 0);
    return OptionWords{fmt::format("-fconstexpr-steps={}", std::min<uint64_t>(limit, INT32_MAX))};
  }
  if (word == "-fsingle-precision-constant") return OptionWords{"-Xclang", "-cl-single-precision-constant"};
  // These options of GCC ask for what clang does anyway.
  if (is_one_of(boost::to_lower_copy(word),
                {"-fsigned-bitfields", "-fno-unsigned-bitfields", "-fno-permissive", "-fexec-charset=utf-8",
                 "-fno-single-precision-constant"}))
    return OptionWords{};
  if (!is_listed(kLanguageOptions, word)) return std::nullopt;
  if (!word.starts_with("-std=")) return OptionWords{word};
  // Our headers use GNU extensions, and clang 16 knows C++23 only by its draft's name.
  const std::string year = word.substr(word.rfind('+') + 1);
  return OptionWords{"-std=gnu++" + (year == "23" ? "2b" : year)};
}

// Splits a response file as compilers do: at blanks that are neither quoted nor escaped.
OptionWords response_file_words(std::string_view text) {
  OptionWords words(1);
  char quote = '\0';
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote == '\0' ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == '\0' ? letter : '\0';
    } else if (quote == '\0' && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

// Unwraps `-Wp,A,B` to `A B` and `-Xpreprocessor A` to `A`, and moves them to the end, as a compiler does.
OptionWords with_preprocessor_options(const OptionWords& words) {
  OptionWords plain;
  OptionWords passed;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "-Xpreprocessor" && i + 1 < words.size()) {
      passed.push_back(words[++i]);
    } else if (!words[i].starts_with("-Wp,")) {
      plain.push_back(words[i]);
    } else if (!words[i].starts_with("-Wp,-M")) {
      OptionWords parts;
      boost::split(parts, words[i], boost::is_any_of(","));
      passed.insert(passed.end(), parts.begin() + 1, parts.end());
    }
  }
  plain.insert(plain.end(), passed.begin(), passed.end());
  std::erase(plain, "");
  return plain;
}

bool holds_file(const fs::path& folder, std::string_view file) {
  std::error_code unreachable;
  return fs::exists(folder / file, unreachable);
}

// The headers of PyTorch and Python count as the system's, however a build names their folders. So a plugin
// does not carry their thousands of files, and no finding points into them.
bool is_framework_folder(const fs::path& folder) {
  if (std::error_code missing; fs::equivalent(folder, "/usr/include", missing)) return false;
  for (const char* header :
       {"ATen/ATen.h", "torch/all.h", "torch_npu/csrc/core/npu/NPUStream.h", "Python.h"}) {
    if (holds_file(folder, header)) return true;
  }
  // A project may keep a copy of pybind11 among its own headers.
  return holds_file(folder, "pybind11/pybind11.h") &&
         std::distance(fs::directory_iterator(folder), fs::directory_iterator()) == 1;
}

// Reads a command line from left to right, as a compiler does.
class FlagReader {
 public:
  FlagReader(std::span<const std::string> words, fs::path folder)
      : rest_(words), folder_(std::move(folder)) {}

  CompileFlags read() {
    while (!rest_.empty()) {
      if (is_listed(kOptionsWithValue, rest_.front()) && rest_.size() > 1) {
        const std::string option = take_word();
        const std::string value = take_word();
        if (option != "-mllvm" || !is_listed(kNeutralBackEndOptions, value))
          flags_.options.switches.push_back(option + " " + value);
      } else if (!take_preprocessor_option() && !take_build_option() && !take_auto_sync()) {
        take_switch();
      }
    }
    if (!flags_.product) flags_.product = soc_;
    // Builds set this macro to suit the vendor's binaries. Ours, and the precompiled headers, have the
    // default.
    flags_.options.defines.erase("_GLIBCXX_USE_CXX11_ABI");
    OptionWords& folders = flags_.options.include_folders;
    folders.insert(folders.end(), system_folders_.begin(), system_folders_.end());
    folders.insert(folders.end(), last_folders_.begin(), last_folders_.end());
    return std::move(flags_);
  }

 private:
  std::string take_word() {
    std::string word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  // If the next word starts with the flag, takes it and its value, which is joined to it or follows.
  bool take(std::string_view flag, std::string& value) {
    if (!rest_.front().starts_with(flag)) return false;
    value = take_word().substr(flag.size());
    if (flag.starts_with("--") && value.starts_with('=')) {
      value.erase(0, 1);
    } else if (value.empty()) {
      if (rest_.empty()) throw Fault(FindingKind::BadInput, "{} needs a value", flag);
      value = take_word();
    }
    return true;
  }

  // A header that is not in the command's folder is looked for in the include folders.
  [[nodiscard]] std::string header(const std::string& name) const {
    std::error_code unreachable;
    return fs::exists(folder_ / name, unreachable) ? (folder_ / name).string() : name;
  }

  void add_include_folder(const fs::path& folder, OptionWords& users_folders) {
    if (holds_file(folder, "aicsim/dialect.h")) return;  // Our own headers are always searched first.
    if (is_framework_folder(folder)) return flags_.options.switches.push_back("-isystem " + folder.string());
    users_folders.push_back(folder);
  }

  bool take_preprocessor_option() {
    SourceOptions& options = flags_.options;
    std::string value;
    if (take("-D", value)) {
      set_define(options.defines, value);
    } else if (take("-U", value)) {
      if (options.defines.erase(value) == 0) options.switches.push_back("-U" + value);
    } else if (take("-I", value)) {
      add_include_folder(folder_ / value, options.include_folders);
    } else if (take("-iquote", value)) {
      options.switches.push_back("-iquote " + (folder_ / value).string());
    } else if (take("-isystem", value)) {
      add_include_folder(folder_ / value, system_folders_);
    } else if (take("-idirafter", value)) {
      add_include_folder(folder_ / value, last_folders_);
    } else if (take("-include", value)) {
      options.switches.push_back("-include " + header(value));
    } else if (take("-imacros", value)) {
      options.switches.push_back("-imacros " + header(value));
    } else {
      return false;
    }
    return true;
  }

  bool take_build_option() {
    std::string value;
    if (take("--npu-arch", value)) {
      flags_.product = value;
    } else if (take("--npu-soc", value)) {
      soc_ = value;
    } else if (take("-x", value)) {
      if (value.ends_with("-header")) {
        throw Fault({.kind = FindingKind::Unsupported,
                     .message = "aicsim cannot precompile a project's headers",
                     .fix = "configure with -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON"});
      }
      if (value == "asc" || value == "cce") flags_.auto_sync = flags_.auto_sync.value_or(true);
    } else {
      // --cxx names a CMake project's own C++ compiler, for which our clang stands in.
      return take("--cxx", value) || take("-o", flags_.object) || take("-MF", flags_.dependency_file) ||
             take("-MT", value) || take("-MQ", value);
    }
    return true;
  }

  bool take_auto_sync() {
    constexpr std::string_view kAutoSync = "--cce-auto-sync";
    if (rest_.front() != kAutoSync && !rest_.front().starts_with("--cce-auto-sync=")) return false;
    const std::string word = take_word();
    std::string value = word == kAutoSync ? "on" : word.substr(kAutoSync.size() + 1);
    if (word == kAutoSync && !rest_.empty() && parse_cmake_boolean(rest_.front())) value = take_word();
    flags_.auto_sync = parse_cmake_boolean(value);
    if (!flags_.auto_sync) {
      throw Fault(FindingKind::BadInput, "{}: expected one of on, off, found '{}'", kAutoSync, value);
    }
    return true;
  }

  void take_switch() {
    const std::string word = take_word();
    if (word == "--enable-simt") {
      set_define(flags_.options.defines, kSimtKernelsMacro);
    } else if (word == "-c") {
      if (!rest_.empty() && !rest_.front().starts_with('-')) flags_.source = folder_ / take_word();
    } else if (word.starts_with("-Wa,") || !is_listed(kNeutralOptions, word)) {
      flags_.options.switches.push_back(word);
    }
    if (word == "-fno-single-precision-constant")
      std::erase(flags_.options.switches, "-fsingle-precision-constant");
    // The last standard wins, also when it is the one that aicsim uses anyway.
    if (word.starts_with("-std=")) {
      std::erase_if(flags_.options.switches,
                    [&](const std::string& other) { return other.starts_with("-std=") && other != word; });
    }
  }

  std::span<const std::string> rest_;
  fs::path folder_;
  CompileFlags flags_;
  std::optional<std::string> soc_;
  OptionWords system_folders_;  // The folders of -isystem are searched after those of -I.
  OptionWords last_folders_;
};

}  // namespace

CompileFlags read_flags(std::span<const std::string> words, const fs::path& folder) {
  std::vector<fs::path> files_read;
  const OptionWords plain = with_preprocessor_options(with_response_files(words, folder, files_read));
  return FlagReader(plain, folder).read();
}

OptionWords with_response_files(std::span<const std::string> words, const fs::path& folder,
                                std::vector<fs::path>& files_read) {
  constexpr size_t kMostFiles = 200;
  OptionWords all;
  for (const std::string& word : words) {
    if (!word.starts_with('@')) {
      all.push_back(word);
      continue;
    }
    const fs::path file = folder / word.substr(1);
    files_read.push_back(file);
    if (files_read.size() > kMostFiles) {
      throw Fault(FindingKind::BadInput, "{}: response files name each other without end", file.string());
    }
    const OptionWords inner = with_response_files(response_file_words(read_file(file)), folder, files_read);
    all.insert(all.end(), inner.begin(), inner.end());
  }
  return all;
}

SortedSwitches sort_switches(std::span<const std::string> switches) {
  SortedSwitches sorted;
  for (const std::string& word : switches) {
    const std::string value = word.substr(word.find(' ') + 1);
    if (word.starts_with("-include ")) {
      sorted.forced_headers.push_back(value);
    } else if (word.starts_with("-imacros ")) {
      sorted.macro_headers.push_back(value);
    } else if (word.starts_with("-iquote ")) {
      sorted.quote_folders.push_back(value);
    } else if (word.starts_with("-isystem ")) {
      sorted.system_folders.push_back(value);
    } else if (word.starts_with("-U")) {
      sorted.undefines.push_back(word);
    } else if (word == "--cce-simd-vf-fusion=true" || word == "--cce-simd-vf-fusion=false") {
      sorted.vf_fusion = word.ends_with("true");
    } else if (const std::optional<OptionWords> spelt = language_option(word)) {
      sorted.language.insert(sorted.language.end(), spelt->begin(), spelt->end());
    } else {
      sorted.dropped.push_back(word);
    }
  }
  return sorted;
}

OptionWords lenient_options() {
  OptionWords options;
  boost::split(options, kLenientOptions, boost::is_space());
  return options;
}

std::string dropped_options_message(std::span<const std::string> dropped) {
  return fmt::format("aicsim does not follow the compile option{} {}, so a chip's build may behave otherwise",
                     dropped.size() == 1 ? "" : "s", fmt::join(dropped, ", "));
}

std::optional<bool> parse_cmake_boolean(const std::string& word) {
  const std::string lower = boost::to_lower_copy(word);
  if (is_listed("1 on yes true y", lower)) return true;
  if (is_listed("0 off no false n ignore notfound", lower) || word.ends_with("-NOTFOUND")) return false;
  return std::nullopt;
}

}  // namespace aicsim
