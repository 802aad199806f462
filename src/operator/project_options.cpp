#include "operator/project_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include "io/files.h"
#include "operator/cmake_gaps.h"
#include "operator/project_layout.h"
#include "operator/repository.h"
#include "toolchain/compile_options.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// Groups a call's words by the keyword before them. Options go under "OPTIONS", and leading words under "".
std::map<std::string, CMakeWords> words_by_keyword(const CMakeCall& call) {
  static const std::map<std::string, std::string> keywords{
      {"OP_NAME", ""},           {"OP_TYPE", ""},
      {"COMPUTE_UNIT", "UNITS"}, {"COMPUTE_UNITS", "UNITS"},
      {"OPTIONS", "OPTIONS"},    {"AUTO_SYNC", "AUTO_SYNC"},
      {"KERNEL_DIR", "FOLDER"},  {"KERNEL_FILE", "FILE"},
      {"KERNEL_SRC", "FILE"},    {"SIMPLIFIED_KEY", "OTHER"}};
  std::map<std::string, CMakeWords> groups;
  std::string current;
  for (const std::string& word : words_of(call)) {
    if (const auto keyword = keywords.find(word); keyword != keywords.end()) {
      current = keyword->second;
    } else {
      groups[word.starts_with('-') ? "OPTIONS" : current].push_back(word);
    }
  }
  return groups;
}

// Adds compiler options to `options`, overriding earlier ones. Returns their auto-sync setting, if any.
std::optional<bool> add_option_words(CMakeWords words, const SourceLine& where, SourceOptions& options) {
  // CMake works out a generator expression only when it generates a build.
  const auto is_expression = [](const std::string& word) { return boost::contains(word, "$<"); };
  for (const std::string& word : words) {
    if (is_expression(word)) options.switches.push_back("'" + word + "'");
  }
  std::erase_if(words, is_expression);
  try {
    const CompileFlags flags = read_flags(words, fs::path(where.file).parent_path());
    for (const std::string& word : flags.options.switches) {
      if (word.starts_with("-U")) options.defines.erase(word.substr(2));
      options.switches.push_back(word);
    }
    for (const auto& [name, value] : flags.options.defines) options.defines[name] = value;
    std::ranges::copy(flags.options.include_folders, std::back_inserter(options.include_folders));
    return flags.auto_sync;
  } catch (Fault& fault) {
    fault.finding().sites.push_back({where});
    throw;
  }
}

// Turns a call such as target_compile_definitions(TARGET PRIVATE A=1) into compiler options: -DA=1.
CMakeWords options_for_target(const CMakeCall& call) {
  CMakeWords words = words_of(call);
  if (!words.empty()) words.erase(words.begin());
  for (const char* keyword : {"BEFORE", "PRIVATE", "PUBLIC", "INTERFACE"}) std::erase(words, keyword);
  for (std::string& word : words) {
    if (call.name.ends_with("_definitions") && !word.starts_with("-D")) word.insert(0, "-D");
  }
  return words;
}

// Whether the call gives options to the CMake target that builds all the kernels, and so to every operator.
bool is_for_kernel_target(const CMakeCall& call, const CMakeRun& run) {
  const bool is_vendors = call.name.starts_with("ascendc_compile_");
  if (!is_vendors && call.name != "target_compile_options" && call.name != "target_compile_definitions")
    return false;
  const CMakeWords words = words_of(call);
  if (words.size() < 2 || std::ranges::count(words, "OPTIONS") != 0) return false;
  const auto is_named_by = [&](std::string_view command) {
    return std::ranges::any_of(run.calls, [&](const CMakeCall& other) {
      return other.name.starts_with(command) && !other.arguments.empty() && other.arguments[0] == words[0];
    });
  };
  if (is_named_by("npu_op_kernel_")) return true;
  // A target made by one of these commands belongs to a program that launches kernels, not to an operator.
  if (is_named_by("ascendc_library") || is_named_by("add_executable") || is_named_by("add_library"))
    return false;
  return words[0] == "ascendc_kernels" || (is_vendors && (words[1] == "PRIVATE" || words[1] == "PUBLIC"));
}

SourceOptions host_options_in(const CMakeRun& run) {
  SourceOptions options;
  for (const CMakeCall& call : run.calls) {
    if (call.name == "aicsim_host_flags") add_option_words(words_of(call), call.where, options);
  }
  const std::set<std::string> targets = tiling_targets(run);
  for (const CMakeCall& call : run.calls) {
    if (call.name != "target_compile_definitions" && call.name != "target_compile_options") continue;
    if (!call.arguments.empty() && targets.contains(call.arguments.front()))
      add_option_words(options_for_target(call), call.where, options);
  }
  options.defines.erase("_GLIBCXX_USE_CXX11_ABI");  // needed only to link with CANN's binaries
  return options;
}

Finding finding_of_gaps(const std::vector<CMakeGap>& gaps, Severity severity) {
  Finding finding{.severity = severity, .kind = FindingKind::Unsupported};
  CMakeWords causes;
  for (const CMakeGap& gap : gaps) {
    if (std::ranges::count(causes, gap.what) != 0) continue;
    causes.push_back(gap.what);
    if (!gap.where.file.empty()) finding.sites.push_back({gap.where});
  }
  finding.message =
      fmt::format("the project's CMake files were evaluated only in part, so options {} missing: {}",
                  severity == Severity::Warning ? "are likely to be" : "may be", fmt::join(causes, "; "));
  finding.fix = "give any that are missing in the launch file, with 'defines' and 'auto_sync'";
  return finding;
}

}  // namespace

ProjectOptions::ProjectOptions(const fs::path& project, const Product& product, std::string soc,
                               const CMakeVariables& variables)
    : project_(project), soc_(std::move(soc)), families_{product.name}, layout_{project_.root()} {
  if (const std::optional<Product> configured = product_of_soc(soc_)) families_.push_back(configured->name);
  do {
    variables_ = project_.preset_variables();
    // ASCEND_COMPUTE_UNIT lists the chips to build for. It must include ours, whatever the preset says.
    std::string& units = variables_["ASCEND_COMPUTE_UNIT"];
    const auto is_ours = [&](const std::string& unit) { return is_our_chip(unit); };
    if (std::ranges::none_of(words_of({.arguments = {units}}), is_ours)) units = soc_;
    variables_.try_emplace("vendor_name", "customize");
    for (const auto& [name, value] : variables) variables_[name] = value;
    run_ = project_.evaluate(variables_);
    layout_.read(run_, project_.folder(), is_ours);
  } while (project_.leave_unrelated_root(run_));
}

// Options are given to a family of chips, by its name or by that of any member, such as Ascend910B1.
bool ProjectOptions::is_our_chip(const std::string& unit) const {
  if (boost::iequals(unit, soc_)) return true;
  const std::optional<Product> product = product_of_soc(unit);
  return product && std::ranges::count(families_, product->name) != 0;
}

SourceOptions ProjectOptions::host() const {
  SourceOptions options = host_options_in(run_);
  for (const std::string& option : sort_switches(options.switches).dropped)
    std::erase(options.switches, option);
  return options;
}

KernelOptions ProjectOptions::kernel(const std::string& type) const { return kernel_in(run_, type); }

// The vendor's operator repositories keep a table of options, which their CMake files override:
// [{"name": "Scale", "compute_units": ["ascend910b"], "auto_sync": false, "compile_options": {...}}, ...]
KernelOptions ProjectOptions::listed_options(const std::string& type) const {
  KernelOptions options;
  const fs::path table = layout_.root / "scripts/kernel/binary_config/ascendc_config.json";
  if (std::error_code missing; !fs::is_regular_file(table, missing)) return options;
  using Table = nlohmann::json;
  // A setting holds for all the row's chips, or is an object with a value for each.
  const auto setting = [&](const Table& row, const char* key) {
    const Table value = row.value(key, Table());
    return value.is_object() ? value.value(soc_, Table()) : value;
  };
  const Table rows = Table::parse(read_file(table), nullptr, /*allow_exceptions=*/false);
  for (const Table& row : rows) {
    if (!row.is_object() || row.value("name", Table()) != Table(type)) continue;
    const Table chips = setting(row, "compute_units");
    if (std::count(chips.begin(), chips.end(), Table(soc_)) == 0) continue;
    CMakeCall call;
    for (const Table& word : setting(row, "compile_options")) {
      if (word.is_string()) call.arguments.push_back(word.get<std::string>());
    }
    options.auto_sync = add_option_words(words_of(call), {table}, options.source);
    if (const Table auto_sync = setting(row, "auto_sync"); auto_sync.is_boolean())
      options.auto_sync = auto_sync.get<bool>();
  }
  return options;
}

// Later options win over earlier ones, and an operator's own over those for ALL.
KernelOptions ProjectOptions::kernel_in(const CMakeRun& run, const std::string& type) const {
  KernelOptions options = listed_options(type);
  for (const std::string& name : {std::string("ALL"), type}) {
    for (const CMakeCall& call : run.calls) {
      std::map<std::string, CMakeWords> groups;
      if (is_for_kernel_target(call, run)) {
        groups = {{"", {"ALL"}}, {"OPTIONS", options_for_target(call)}};
      } else if (gives_kernel_options(call.name)) {
        groups = words_by_keyword(call);
      } else {
        continue;
      }
      // add_kernel_sources is about the operator in whose folder it stands.
      const std::optional<fs::path> owner = project_holding(call.where.file);
      if (call.name == "add_kernel_sources" && groups[""].empty() && (!owner || owner == project_.folder()))
        groups[""] = {type};
      const CMakeWords& units = groups["UNITS"];
      if (name != kAnyOperator && std::ranges::count(groups[""], name) == 0) continue;
      if (!units.empty() && std::ranges::none_of(units, [&](const auto& unit) { return is_our_chip(unit); }))
        continue;

      CMakeWords& words = groups["OPTIONS"];
      for (const std::string& value : groups["AUTO_SYNC"])
        words.insert(words.begin(), "--cce-auto-sync=" + value);
      if (const auto auto_sync = add_option_words(words, call.where, options.source))
        options.auto_sync = auto_sync;
      if (groups["FILE"].empty()) continue;
      const fs::path folder = groups["FOLDER"].empty() ? "" : groups["FOLDER"].front();
      options.file = (folder / groups["FILE"].front()).lexically_normal();
    }
  }
  return options;
}

// Whether setting the variables `more` changes the options. Include folders are not compared, since a missing
// header is an error anyway.
bool ProjectOptions::options_change_with(const CMakeVariables& more, const std::string& type) {
  const auto meaning = [&](const CMakeRun& run) {
    const KernelOptions kernel = kernel_in(run, type);
    const SourceOptions host = host_options_in(run);
    return std::tuple(kernel.auto_sync.value_or(true), kernel.source.defines, kernel.source.switches,
                      kernel.file, host.defines, sort_switches(host.switches).language);
  };
  CMakeVariables variables = variables_;
  variables.insert(more.begin(), more.end());
  const CMakeRun other = project_.evaluate(variables);
  try {
    return meaning(other) != meaning(run_);
  } catch (const Fault&) {
    return true;  // a value from `more` has made an option invalid
  }
}

// Returns the unset CMake variables that the options depend on. It sets them all at once, then one by one.
std::vector<std::string> ProjectOptions::deciding_unknowns(const std::string& type) {
  constexpr size_t kMostTriedAlone = 16;
  CMakeWords all;
  CMakeWords deciding;
  if (run_.unknowns.empty() || !options_change_with(run_.unknowns, type)) return deciding;
  for (const auto& [name, value] : run_.unknowns) {
    all.push_back(name);
    const bool is_tried = run_.unknowns.size() > 1 && run_.unknowns.size() <= kMostTriedAlone;
    if (is_tried && options_change_with({{name, value}}, type)) deciding.push_back(name);
  }
  return deciding.empty() ? all : deciding;
}

std::vector<Finding> ProjectOptions::findings(const std::string& type, bool is_auto_sync_given) {
  std::vector<Finding> findings;
  if (!deciding_.contains(type)) deciding_.emplace(type, deciding_unknowns(type));
  if (const CMakeWords& names = deciding_.at(type); !names.empty()) {
    findings.push_back(
        {.severity = Severity::Warning,
         .kind = FindingKind::Unsupported,
         .message =
             fmt::format("the project's compile options depend on {}, which aicsim takes as unset: no CMake "
                         "file that it could evaluate gives a value, and it runs no execute_process",
                         fmt::join(names, ", ")),
         .fix = fmt::format(R"(give the value in the launch file, as in "cmake_variables": {{"{}": "..."}})",
                            names.front())});
  }
  std::vector<CMakeGap> serious;
  std::vector<CMakeGap> slight;
  for (const CMakeGap& gap : run_.gaps) (gap.loses_options ? serious : slight).push_back(gap);
  if (!is_auto_sync_given && !kernel(type).auto_sync)
    std::ranges::copy(missed_auto_sync(run_, project_.folder()), std::back_inserter(serious));
  for (const std::string& option : sort_switches(host_options_in(run_).switches).dropped)
    slight.push_back({"the host code's option " + option + " is not followed"});
  if (!serious.empty()) findings.push_back(finding_of_gaps(serious, Severity::Warning));
  if (!slight.empty()) findings.push_back(finding_of_gaps(slight, Severity::Note));
  return findings;
}

}  // namespace aicsim
