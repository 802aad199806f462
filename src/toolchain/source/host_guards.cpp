#include "toolchain/source/host_guards.h"

#include <algorithm>

#include "toolchain/source/source_files.h"

namespace aicsim {
namespace {

SourceLine kept_line_of(const TokenList& tokens, size_t i) {
  const SourceLine line = tokens.line_of(i);
  return {header_name(line.file), line.line};
}

// The host code inside one #if block, as either aicsim or the vendor's host pass preprocesses it.
struct GuardedCode {
  std::string spelling;
  int first_line = 0;
};

// A token belongs to the innermost conditional around it.
std::vector<GuardedCode> guarded_code(const std::vector<Conditional>& conditionals,
                                      const SourceModel& model) {
  std::vector<GuardedCode> code(conditionals.size());
  for (const TokenRange body : model.host_functions) {
    for (size_t i = body.first; i <= body.last && i < model.tokens.size(); ++i) {
      const int number = model.tokens.line_of(i).line;
      const auto spans_it = [&](const Conditional& conditional) {
        return conditional.holds({conditional.file, number});
      };
      if (std::ranges::none_of(conditionals, spans_it)) continue;  // spares the slow comparison of names
      const SourceLine line = kept_line_of(model.tokens, i);
      const auto around = std::ranges::find_if(
          conditionals, [&](const Conditional& conditional) { return conditional.holds(line); });
      if (around == conditionals.end()) continue;
      GuardedCode& own = code[around - conditionals.begin()];
      if (own.spelling.empty()) own.first_line = line.line;
      own.spelling.append(model.tokens.at(i)) += ' ';
    }
  }
  return code;
}

std::string spelling_of_launches(const SourceModel& model) {
  std::string text;
  for (const LaunchExpression& launch : model.launches)
    text += model.tokens.spelling({launch.callee.first, launch.last}, " ");
  return text;
}

// Returns the conditional's last #if or #elif on a device macro up to `line`, or else its first.
SourceLine test_before(const Conditional& conditional, int line) {
  const auto next = std::ranges::upper_bound(conditional.tests, line);
  return {conditional.file, next == conditional.tests.begin() ? *next : *(next - 1)};
}

}  // namespace

std::vector<Conditional> device_conditionals(const SourceFiles& files) {
  std::vector<Conditional> found = conditionals_on({"__NPU_ARCH__", "__CCE_AICORE__", "__DAV_*"}, files);
  for (Conditional& conditional : found) conditional.file = header_name(conditional.file);
  return found;
}

bool may_guard_host_code(const Conditional& conditional, const SourceModel& model) {
  const auto is_its_file = [&](const std::string& file) { return header_name(file) == conditional.file; };
  if (conditional.holds_launch) return std::ranges::any_of(model.user_files, is_its_file);
  return !guarded_code({conditional}, model).front().spelling.empty();
}

std::vector<HostGuard> host_guards_in(const std::vector<Conditional>& conditionals, const SourceModel& ours,
                                      const SourceModel& host_pass) {
  const std::vector<GuardedCode> our_code = guarded_code(conditionals, ours);
  const std::vector<GuardedCode> their_code = guarded_code(conditionals, host_pass);
  std::vector<HostGuard> guards;
  for (size_t i = 0; i < conditionals.size(); ++i) {
    if (our_code[i].spelling == their_code[i].spelling) continue;
    const bool is_compiled = !our_code[i].spelling.empty();
    guards.push_back(
        {test_before(conditionals[i], (is_compiled ? our_code : their_code)[i].first_line), is_compiled});
  }
  // A launch that a macro makes lies outside the conditional that defines the macro.
  const auto definer = std::ranges::find_if(conditionals, &Conditional::defines_launch);
  if (guards.empty() && definer != conditionals.end() &&
      spelling_of_launches(ours) != spelling_of_launches(host_pass))
    guards.push_back({test_before(*definer, 0), ours.launches.size() >= host_pass.launches.size()});
  return guards;
}

Finding warning_of(const HostGuard& guard) {
  constexpr std::string_view kCause =
      "this condition depends on __NPU_ARCH__, __CCE_AICORE__ or __DAV_*, which the vendor's compiler "
      "defines "
      "only in its device pass";
  return {
      .severity = Severity::Warning,
      .kind = guard.is_compiled ? FindingKind::BadInput : FindingKind::Unsupported,
      .message = guard.is_compiled
                     ? fmt::format("the vendor's host pass would drop the launch or other host code that "
                                   "aicsim compiles here: {}",
                                   kCause)
                     : fmt::format("aicsim drops the launch or other host code that the vendor's host pass "
                                   "would compile here: {}, while aicsim defines them for host code too",
                                   kCause),
      .fix =
          "test the macro inside the kernel, and let host code choose by aclrtGetSocName() or by a "
          "define of your own",
      .sites = {{guard.line}}};
}

}  // namespace aicsim
