#include "toolchain/compiler.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iomanip>
#include <sstream>

#include "diag/finding.h"
#include "io/files.h"
#include "io/lines.h"
#include "io/log.h"
#include "toolchain/cache.h"
#include "toolchain/errors/clang_messages.h"
#include "toolchain/watched_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

const Arguments kLanguage{"-std=gnu++17", "-fPIC", "-pthread", "-Wno-c++11-narrowing"};

// These options give one line for each message, which is the form that located_errors() parses.
const Arguments kMessages{"-w", "-fno-caret-diagnostics", "-fdiagnostics-color=never",
                          "-ftemplate-backtrace-limit=0"};

constexpr size_t kKeptInstallations = 16;

const Arguments kCode{
    "-undef",                       // the text is preprocessed already
    "-g", "-fstandalone-debug",     // for lines, and a kernel's signature
    "-gno-column-info",             // columns would be those of the rewritten text
    "-fno-discard-value-names",     // the pass reads the names of parameters and fields
    "-fno-omit-frame-pointer",      // source lines are found by walking frames,
    "-fno-optimize-sibling-calls",  // so each caller must keep its frame
    "-fno-finite-loops",            // an endless loop must reach the timeout
    "-ffp-contract=off",            // the same results on every host
    "-fno-strict-aliasing",         // kernels copy structs word by word
    "-fno-semantic-interposition",  // allows inlining in a shared library
    "-fno-plt",                     // one jump less for each Ascend C call
    "-fno-builtin-memcpy",          // a loop must not become memcpy, memmove or memset
    "-fno-builtin-memmove", "-fno-builtin-memset",
    // Kernels pass variables that they never set. That must not make the path to the call unreachable.
    "-Xclang", "-no-enable-noundef-analysis",
    // Calls that are merged across branches lose their line.
    "-mllvm", "-simplifycfg-sink-common=0", "-mllvm", "-simplifycfg-hoist-common=0", "-mllvm",
    "-enable-tail-merge=0"};

// The calls that order host threads, which runtime/hooks/thread_calls.cpp follows.
constexpr std::array kThreadCalls{
    "pthread_join",
    "pthread_once",
    "pthread_barrier_wait",
    "pthread_mutex_lock",
    "pthread_mutex_trylock",
    "pthread_mutex_timedlock",
    "pthread_mutex_clocklock",
    "pthread_mutex_unlock",
    "pthread_rwlock_rdlock",
    "pthread_rwlock_tryrdlock",
    "pthread_rwlock_timedrdlock",
    "pthread_rwlock_clockrdlock",
    "pthread_rwlock_wrlock",
    "pthread_rwlock_trywrlock",
    "pthread_rwlock_timedwrlock",
    "pthread_rwlock_clockwrlock",
    "pthread_rwlock_unlock",
    "pthread_spin_lock",
    "pthread_spin_trylock",
    "pthread_spin_unlock",
    "pthread_cond_wait",
    "pthread_cond_timedwait",
    "pthread_cond_clockwait",
    "sem_wait",
    "sem_trywait",
    "sem_timedwait",
    "sem_clockwait",
    "sem_post",
    "__cxa_guard_acquire",
    "__cxa_guard_release",
    "_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
    "_ZNSt6thread4joinEv",
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE"};

// The calls through which a program finds its executable, which runtime/hooks/own_file.cpp answers.
constexpr std::array kOwnFileCalls{"readlink",
                                   "readlinkat",
                                   "__readlink_chk",
                                   "realpath",
                                   "__realpath_chk",
                                   "canonicalize_file_name",
                                   "getauxval",
                                   "dladdr",
                                   "_ZNSt10filesystem12read_symlinkERKNS_7__cxx114pathE",
                                   "_ZNSt10filesystem12read_symlinkERKNS_7__cxx114pathERSt10error_code",
                                   "_ZNSt10filesystem9canonicalERKNS_7__cxx114pathE",
                                   "_ZNSt10filesystem9canonicalERKNS_7__cxx114pathERSt10error_code",
                                   "_ZNSt10filesystem16weakly_canonicalERKNS_7__cxx114pathE",
                                   "_ZNSt10filesystem16weakly_canonicalERKNS_7__cxx114pathERSt10error_code"};

const Arguments kLink{"-shared", "-pthread",
                      "-fno-integrated-as",  // `as` starts in a tenth of the time that a second clang takes
                      "-Wl,-Bsymbolic",      // a program's own names win over ours and the C library's
                      "-Wl,--wrap=clock"};

// These make a plugin behave like a process of its own. A library lives in a real one.
const Arguments kPluginLink{"-Wl,--wrap=exit,--wrap=__cxa_atexit,--wrap=__cxa_begin_catch",
                            fmt::format("-Wl,--wrap={}", fmt::join(kThreadCalls, ",--wrap=")),
                            fmt::format("-Wl,--wrap={}", fmt::join(kOwnFileCalls, ",--wrap="))};

fs::path library_folder() { return resource_folder().parent_path().parent_path() / "lib"; }
fs::path pass_file() { return library_folder() / "aicsim/pass.so"; }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// These variables decide which headers, programs and libraries the compiler finds, or what it generates.
constexpr std::array kSteeringVariables{
    "CPATH",        "CPLUS_INCLUDE_PATH", "PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX",
    "LIBRARY_PATH", "SOURCE_DATE_EPOCH"};

// Parses the output of clang -v, which indents its back end's command line and each include folder.
Compiler::Installation described_installation(std::string_view text) {
  Compiler::Installation found;
  bool lists_folders = false;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with("ignoring nonexistent directory")) {
      const size_t open = line.find('"');
      found.system_folders.emplace_back(line.substr(open + 1, line.rfind('"') - open - 1));
    } else if (line.ends_with("search starts here:") || line == "End of search list.") {
      lists_folders = line.starts_with('#');
    } else if (lists_folders && line.starts_with(' ')) {
      found.system_folders.emplace_back(line.substr(1));
    } else if (line.starts_with(' ') && line.find(" -E ") != std::string_view::npos) {
      std::istringstream(std::string(line)) >> std::quoted(found.back_end);
    }
  }
  return found;
}

// The stamp changes when another GCC is installed, since clang takes the newest GCC's C++ library.
// The library's folder is spelt /usr/lib/gcc/TARGET/VERSION/../../../../include/c++/VERSION.
std::string stamp_of_gcc_versions(const Arguments& system_folders) {
  std::string stamp;
  for (const std::string& folder : system_folders) {
    const size_t up = folder.rfind("/../../../../");
    if (up == std::string::npos) continue;
    std::error_code gone;
    const auto time = fs::last_write_time(fs::path(folder.substr(0, up)).parent_path(), gone);
    stamp += fmt::format("{} ", time.time_since_epoch().count());
  }
  return stamp;
}

// The stored form has a line each for the identity, the back end, the stamp and every folder.
std::string stored_installation(const Compiler::Installation& installation) {
  return fmt::format("{}\n{}\n{}\n{}\n", installation.identity, installation.back_end,
                     stamp_of_gcc_versions(installation.system_folders),
                     fmt::join(installation.system_folders, "\n"));
}

std::optional<Compiler::Installation> recalled_installation(const std::string& stored) {
  const std::vector<std::string_view> lines = lines_of(stored);
  if (lines.size() < 3) return std::nullopt;
  Compiler::Installation found{.back_end = std::string(lines[1]),
                               .system_folders = Arguments(lines.begin() + 3, lines.end()),
                               .identity = std::string(lines[0])};
  return stored_installation(found) == stored ? std::optional(found) : std::nullopt;
}

Arguments own_include_options() {
  return {"-I" + own_headers_folder() + "ascendc", "-I" + own_headers_folder(),
          "-idirafter" + forwarded_headers_folder()};
}

}  // namespace

std::string own_headers_folder() { return resource_folder() / "include/"; }

std::string forwarded_headers_folder() { return resource_folder() / "toolkit/"; }

std::vector<fs::path> own_header_files() {
  std::vector<fs::path> headers;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           own_headers_folder(), fs::directory_options::follow_directory_symlink)) {
    if (entry.path().extension() == ".h") headers.push_back(entry.path());
  }
  std::ranges::sort(headers);
  return headers;
}

Arguments architecture_macros(const Architecture& architecture) {
  return {"-D__CCE__", fmt::format("-D__NPU_ARCH__={}", architecture.npu_arch),
          fmt::format("-D__CCE_AICORE__={}", architecture.cce_aicore),
          fmt::format("-D__DAV_{}__", architecture.dav)};
}

std::string needed_clang() { return fmt::format("clang-{}", AICSIM_LLVM_MAJOR); }

std::optional<Compiler> Compiler::find(const std::string& name, bool optimises) {
  for (const std::string& candidate :
       name.empty() ? Arguments{AICSIM_CLANG, fmt::format("clang++-{}", AICSIM_LLVM_MAJOR), "clang++"}
                    : Arguments{name}) {
    if (auto program = find_program(candidate)) return Compiler(std::move(*program), optimises);
  }
  return std::nullopt;
}

Compiler::Compiler(fs::path program, bool optimises)
    : program_(std::move(program)), level_(optimises ? "-O1" : "-O0") {
  identity_ = program_.string() + ' ' + program_and_flags();
  for (const char* name : kSteeringVariables) identity_ += '\0' + variable(name);
}

std::string Compiler::program_and_flags() const {
  std::string text = fmt::format("{} {} {} {} {}", fs::canonical(program_).string(), file_stamp(program_),
                                 file_stamp(pass_file()), level_, variable("CCC_OVERRIDE_OPTIONS"));
  for (const Arguments& flags : {kLanguage, kCode, kLink, kPluginLink}) {
    text += fmt::format(" {}", fmt::join(flags, " "));
  }
  return text;
}

// Asking the compiler takes as long as starting clang, so the answer is cached. A wrapper script is asked
// every time, since the compiler that it runs may have changed.
const Compiler::Installation& Compiler::installation() {
  if (installation_) return *installation_;
  const CacheFolder known("compilers", kKeptInstallations);
  const std::string entry = digest({identity_});
  if (known.has(entry)) installation_ = recalled_installation(read_file(known / entry));
  if (installation_) return *installation_;

  installation_ = probe();
  if (std::error_code missing; fs::equivalent(program_, installation_->back_end, missing)) {
    write_file(known / entry, stored_installation(*installation_));
    known.trim();
  }
  return *installation_;
}

Compiler::Installation Compiler::probe() const {
  if (!fs::exists(pass_file())) {
    throw Fault(Finding{.kind = FindingKind::Incomplete,
                        .message = fmt::format("{}: aicsim's compiler pass is missing", pass_file().string()),
                        .fix = "install aicsim again"});
  }
  const CommandResult result = run_command(
      {{program_, "-fplugin=" + pass_file().string(), "-x", "c++", "-v", "-dM", "-E", "/dev/null"},
       {},
       {"LC_ALL=C"}});
  const std::string& macros = result.output;
  if (result.status != 0 ||
      macros.find(fmt::format("#define __clang_major__ {}\n", AICSIM_LLVM_MAJOR)) == std::string::npos) {
    throw Fault(Finding{
        .kind = FindingKind::Incomplete,
        .message = fmt::format("{} cannot load aicsim's compiler pass, which needs clang {}",
                               program_.string(), AICSIM_LLVM_MAJOR),
        .fix = fmt::format("leave out --cxx, or name clang++-{0}; on Debian or Ubuntu, install clang-{0}",
                           AICSIM_LLVM_MAJOR)});
  }
  Installation found = described_installation(result.errors);
  found.identity = digest({program_and_flags(), found.back_end, file_stamp(found.back_end), macros});
  return found;
}

CommandResult Compiler::run(const std::vector<Arguments>& groups, const fs::path& folder) {
  installation();  // This refuses a compiler such as g++ before it fails on clang's options.
  Command command{{program_}, folder, {"LC_ALL=C"}};
  for (const Arguments& group : groups)
    command.arguments.insert(command.arguments.end(), group.begin(), group.end());
  log_debug(fmt::format("{}", fmt::join(command.arguments, " ")));
  return run_command(command);
}

void Compiler::fail_without_verdict(const CommandResult& result) const {
  throw Fault(FindingKind::Incomplete, "{} failed with status {}:\n{}", program_.string(), result.status,
              result.errors);
}

// A failure whose messages name no line of the source means that the compiler was killed or could not write.
CommandResult Compiler::run_on_source(std::vector<Arguments> groups, const fs::path& folder) {
  groups.insert(groups.begin(), {kLanguage, kMessages});
  CommandResult result = run(groups, folder);
  if (result.status > 1 || (result.status == 1 && located_errors(result.errors).empty()))
    fail_without_verdict(result);
  return result;
}

// -fplugin loads the pass early enough for -mllvm to know its options.
Arguments Compiler::pass_options() {
  Arguments options{"-fplugin=" + pass_file().string(), "-fpass-plugin=" + pass_file().string(), "-mllvm",
                    "-aicsim-own-headers=" + own_headers_folder()};
  for (const std::string& folder : installation().system_folders)
    options.insert(options.end(), {"-mllvm", "-aicsim-system-folder=" + folder});
  return options;
}

CommandResult Compiler::preprocess(const Arguments& arguments, const fs::path& folder) {
  return run_on_source({{"-E", "-x", "c++", "-DAICSIM_PLUGIN"}, own_include_options(), arguments}, folder);
}

// Given -include HEADER, clang takes HEADER.gch instead. The templates that the header itself uses are
// instantiated here, not in every compile. Without -c, linker options in a clang's own configuration file, as
// in conda's, would ask for a second output.
CommandResult Compiler::precompile(const fs::path& header, const Arguments& language) {
  return run_on_source({kCode,
                        language,
                        {level_, "-fpch-instantiate-templates", "-c", "-x", "c++-header", header, "-o",
                         header.string() + ".gch"}},
                       {});
}

CommandResult Compiler::compile(const fs::path& text, const std::optional<fs::path>& prelude,
                                const fs::path& object, const Arguments& language) {
  return run_on_source({kCode,
                        language,
                        pass_options(),
                        prelude ? Arguments{"-include", *prelude} : Arguments{},
                        {level_, "-pipe", "-c", "-x", "c++", text, "-o", object}},
                       {});
}

bool Compiler::has_system_library(const std::string& file) {
  return run({{"-print-file-name=" + file}}, {}).output.starts_with('/');
}

CommandResult Compiler::link(const Arguments& inputs, const fs::path& plugin, Linking linking) {
  // The device remembers a library's kernels, so the library is never unloaded.
  const Arguments own =
      linking == Linking::Plugin ? kPluginLink : Arguments{library_folder() / "libaicsim.so",
                                                           "-Xlinker",
                                                           "-rpath",
                                                           "-Xlinker",
                                                           library_folder(),
                                                           "-Wl,-z,nodelete"};
  const auto run_linker = [&](const Arguments& files, const fs::path& output) {
    return run({kLink, files, own, {"-o", output}}, plugin.parent_path());
  };
  CommandResult result = run_linker(inputs, plugin);
  if (result.status == 0) return result;
  // Two more links rule out other causes. If the disk is full, the inputs still link to /dev/null. If the
  // linker is missing, even an empty file fails to link.
  const bool inputs_are_at_fault = result.status == 1 && run_linker(inputs, "/dev/null").status == 1 &&
                                   run_linker({"-x", "assembler", "/dev/null"}, "/dev/null").status == 0;
  if (!inputs_are_at_fault) fail_without_verdict(result);
  return result;
}

// These options choose CUDA mode, because it can parse kernel<<<...>>>(). In that mode clang has its own
// versions of headers such as <new>, so the C++ library's folders are put ahead of them.
Arguments Compiler::editor_options() {
  Arguments options{"-xcuda",
                    "--cuda-host-only",
                    "-nocudainc",
                    "-nocudalib",
                    "-Wno-unknown-cuda-version",
                    "-Wno-pragma-once-outside-header",
                    "-Xclang",
                    "-fcuda-allow-variadic-functions"};
  for (const Arguments& more : {kLanguage, own_include_options()})
    options.insert(options.end(), more.begin(), more.end());
  for (const std::string& folder : installation().system_folders) {
    if (folder.find("/c++/") != std::string::npos && fs::exists(folder))
      options.push_back("-isystem" + fs::canonical(folder).string());
  }
  options.insert(options.end(), {"-include", "aicsim/editor.h"});
  return options;
}

}  // namespace aicsim
