#include "batch/varied_defines.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "diag/spelling.h"
#include "io/log.h"
#include "io/memory_file.h"
#include "isolation/child_process.h"
#include "launch/defines.h"
#include "run/run_target.h"
#include "run/target.h"
#include "toolchain/source/macro_use.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// A probe is one run of the preprocessor. A define that has an effect usually shows it by the second probe.
constexpr size_t kMostProbes = 64;
// Fewer probes are made if the sources never mention the define's name, or if they redefine it.
constexpr size_t kMostProbesOfIdleName = 6;

using DefineValue = std::optional<std::string>;  // empty if the macro is left undefined

DefineMap defines_among(const PointValues& values) {
  DefineMap defines(values.begin(), values.end());
  std::erase_if(defines, [](const auto& value) { return value.first.starts_with("set."); });
  return defines;
}

// Orders the items as first, last, middle, quarters and so on, so that the first few cover the whole range.
template <class T>
std::vector<T> spread_out(const std::set<T>& all) {
  const std::vector<T> items(all.begin(), all.end());
  std::vector<T> order{items.front()};
  if (items.size() > 1) order.push_back(items.back());
  std::vector<std::pair<size_t, size_t>> gaps{{0, items.size() - 1}};
  for (size_t i = 0; i < gaps.size(); ++i) {
    const auto [low, high] = gaps[i];
    if (high - low < 2) continue;
    const size_t middle = (low + high) / 2;
    order.push_back(items[middle]);
    gaps.insert(gaps.end(), {{low, middle}, {middle, high}});
  }
  return order;
}

// Tests whether one define has an effect, by looking for two builds that differ only in that define and give
// different code.
class DefineProbe {
 public:
  DefineProbe(const Batch& batch, std::string name) : batch_(batch), name_(std::move(name)) {
    std::set<DefineValue> values;
    std::set<DefineMap> contexts;
    for (const PointValues& point : batch.values) {
      DefineMap others = defines_among(point);
      const auto own = others.extract(name_);
      values.insert(own ? DefineValue(own.mapped()) : std::nullopt);
      contexts.insert(std::move(others));
    }
    // If the batch gives only one value, it is compared with some others, to see whether the program uses it.
    if (values.size() == 1) values.insert({std::nullopt, "0", "1"});
    values_ = spread_out(values);
    contexts_ = spread_out(contexts);
  }

  // Returns whether the define has an effect on any target. If the search gave up at its limit of probes,
  // this returns false and so does `is_certain`.
  bool acts() {
    return std::ranges::any_of(batch_.targets, [&](const fs::path& target) { return acts_on(target); });
  }
  [[nodiscard]] bool is_certain() const { return is_certain_; }

  [[nodiscard]] Finding complaint() const {
    Finding finding{.kind = FindingKind::BadInput,
                    .message = fmt::format("varying {} has no effect: ", name_)};
    if (use_.redefined) {
      finding.message += fmt::format("{} redefines it", to_string(*use_.redefined));
      finding.fix = fmt::format("put that line between #ifndef {} and #endif", name_);
    } else if (use_.is_named) {
      finding.message += "its values all give the same code after preprocessing";
    } else {
      finding.message += "no source or launch file uses it";
      if (const auto nearest = nearest_name(name_, macros_))
        finding.fix = fmt::format("check its spelling; the nearest name is {}", *nearest);
    }
    return finding;
  }

 private:
  bool acts_on(const fs::path& target) {
    if (kind_of_target(target) == TargetKind::Report) return false;
    probes_ = 0;
    may_act_ = false;
    has_built_ = false;
    for (const DefineMap& context : contexts_) {
      for (const std::string& product :
           batch_.products.empty() ? std::vector<std::string>(1) : batch_.products) {
        if (probes_ >= (may_act_ ? kMostProbes : kMostProbesOfIdleName) && context != contexts_.front()) {
          is_certain_ &= !may_act_;
          return !has_built_;
        }
        if (acts_under(target, product, context)) return true;
      }
    }
    // A target that never builds is let through, so that each run of it reports the compiler's error.
    return !has_built_;
  }

  bool acts_under(const fs::path& target, const std::string& product, const DefineMap& context) {
    std::set<std::string> outcomes;
    for (size_t i = 0; i < values_.size(); ++i) {
      if (i >= (may_act_ ? kMostProbes : kMostProbesOfIdleName)) {
        is_certain_ &= !may_act_;
        break;
      }
      ProgramRequest request = batch_.common.program;
      request.inputs = {target};
      request.product = product.empty() ? std::nullopt : std::optional(product);
      for (const auto& [name, value] : context) request.defines.push_back(name + "=" + value);
      if (values_[i]) request.defines.push_back(name_ + "=" + *values_[i]);
      outcomes.insert(outcome_of(request));
      if (outcomes.size() > 1 || acts_in_operator_kernel_) return true;
    }
    return false;
  }

  // Returns a text that is equal for two requests if they give the same launch file and code, or the same
  // error.
  std::string outcome_of(const ProgramRequest& request) {
    ++probes_;
    std::string outcome;
    try {
      const fs::path& target = request.inputs.front();
      if (kind_of_target(target) == TargetKind::LaunchFile) {
        const JsonNode written = JsonNode::read(target);
        outcome = substitute_defines(written, collect_defines(written, request.defines), target).text();
      }
      const RunTarget program(request);
      const PreprocessedProgram preprocessed = program.preprocessed();
      has_built_ = true;
      may_act_ |= note_use(preprocessed.files);
      for (const auto& [name, value] : program.defines()) {
        if (name != name_) macros_.push_back(name);
      }
      // An operator's kernel cannot be preprocessed before its tiling function has run, so its text is
      // searched for the name instead.
      SourceFiles all_files;
      bool is_used = false;
      for (const SourceFiles& files : program.operator_kernel_files()) {
        is_used |= note_use(files);
        all_files.insert(files.begin(), files.end());
      }
      const bool is_always_defined = std::ranges::count(values_, DefineValue()) == 0;
      acts_in_operator_kernel_ |= is_used && may_reach_code(name_, all_files, is_always_defined);
      return outcome + preprocessed.digest;
    } catch (const Fault& fault) {
      return outcome + fault.what();
    }
  }

  // Records how these files use the name, and returns whether its value could affect their code.
  bool note_use(const SourceFiles& files) {
    const auto [known, is_new] = uses_.try_emplace(files);
    MacroUse& use = known->second;
    if (is_new) {
      use = use_of_macro(name_, files);
      use_.is_named |= use.is_named;
      if (use.redefined) use_.redefined = use.redefined;
      if (!use.is_named) std::ranges::copy(likely_macros(files), std::back_inserter(macros_));
    }
    return use.may_act();
  }

  const Batch& batch_;
  std::string name_;
  std::vector<DefineValue> values_;
  std::vector<DefineMap> contexts_;  // each choice of values for the other varied defines
  std::map<SourceFiles, MacroUse> uses_;
  MacroUse use_;                     // how the sources of all targets use the name
  std::vector<std::string> macros_;  // the names that the user may have meant
  bool is_certain_ = true;
  bool acts_in_operator_kernel_ = false;
  // These three describe the target that is being probed.
  size_t probes_ = 0;
  bool may_act_ = false;
  bool has_built_ = false;
};

// Whether a shell command reads the variable: as $NAME or ${NAME}, or in quotes, as in os.environ["NAME"].
bool command_reads(const std::string& command, const std::string& name) {
  for (size_t at = command.find(name, 1); at != std::string::npos; at = command.find(name, at + 1)) {
    const char after = command[at + name.size()];
    const bool goes_on = std::isalnum(static_cast<unsigned char>(after)) != 0 || after == '_';
    if (!goes_on && std::string_view("${\"'").find(command[at - 1]) != std::string_view::npos) return true;
  }
  return false;
}

// Returns a finding for the first define that certainly has no effect. Doubtful cases are only logged.
std::optional<Finding> idle_define(const Batch& batch, const std::set<std::string>& names) {
  for (const std::string& name : names) {
    if (batch.setup && command_reads(*batch.setup, name)) continue;
    DefineProbe probe(batch, name);
    if (probe.acts()) continue;
    const Finding complaint = probe.complaint();
    if (batch.setup) {
      log_warning(fmt::format("unless --setup reads ${}, {}", name, complaint.message));
    } else if (!probe.is_certain()) {
      log_warning(
          fmt::format("varying {} had no effect in the {} builds that were tried", name, kMostProbes));
    } else {
      return complaint;
    }
  }
  return std::nullopt;
}

}  // namespace

void require_varied_defines_act(const Batch& batch) {
  std::set<std::string> names;
  for (const PointValues& values : batch.values) {
    for (const auto& [name, value] : defines_among(values)) names.insert(name);
  }
  if (names.empty()) return;
  // The probes run in a child process, because a preprocessor can hang. If anything else goes wrong there,
  // the batch goes ahead and its runs report the error.
  const MemoryFile verdict;
  const auto probe = [&] {
    try {
      const std::optional<Finding> finding = idle_define(batch, names);
      if (finding && !verdict.append(finding->message + '\0' + finding->fix)) throw std::bad_alloc();
    } catch (const std::exception& error) {
      log_info(fmt::format("cannot tell whether the varied defines have an effect: {}", error.what()));
    }
  };
  ChildProcess({.body = probe, .timeout_seconds = batch.common.compile_timeout_seconds}).wait();
  const std::string text = verdict.text();
  if (text.empty()) return;
  const size_t end = text.find('\0');
  throw Fault({.kind = FindingKind::BadInput, .message = text.substr(0, end), .fix = text.substr(end + 1)});
}

}  // namespace aicsim
