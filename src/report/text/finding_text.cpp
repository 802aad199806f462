#include "report/text/finding_text.h"

#include <algorithm>
#include <span>

#include "io/lines.h"
#include "report/text/text.h"

namespace aicsim {
namespace {

bool is_compiler_output(const Finding& finding) {
  return finding.message.find('\n') != std::string::npos &&
         finding.message.find("error: ") != std::string::npos;
}

std::string block(std::span<const std::string_view> lines, std::string_view indent) {
  std::string text;
  for (const std::string_view line : lines) text += fmt::format("{}{}\n", indent, printable(line));
  return text;
}

std::string headline(const SourceLine& where, Severity severity, std::string_view text) {
  return printable(fmt::format("{}: {}: {}", where.file.empty() ? "aicsim" : to_string(where),
                               name_of(severity), text)) +
         '\n';
}

std::string remark(std::string_view text) { return text.empty() ? "" : "      = " + printable(text) + '\n'; }

std::string fix_remark(const Finding& finding) {
  return finding.fix.empty() ? "" : remark("fix: " + finding.fix);
}

void append_clause(std::string& text, std::string_view clause, std::string_view separator = ", ") {
  if (!text.empty() && !clause.empty()) text += separator;
  text += clause;
}

// Returns text such as "the write, on core0.veccore1 MTE2".
std::string describe(const Place& place) {
  std::string unit = place.core;
  append_clause(unit, place.pipe, " ");
  std::string text = place.note;
  if (!unit.empty()) append_clause(text, "on " + unit);
  return text;
}

// Returns text such as "in launch 2, 16 times".
std::string occasion(const Finding& finding) {
  std::string text = finding.launch ? fmt::format("in launch {}", *finding.launch) : "";
  if (finding.count > 1) append_clause(text, fmt::format("{} times", finding.count));
  return text;
}

std::string quote(const SourceLine& where, SourceLines& source) {
  const std::string line = quoted_line(source, where);
  return line.empty() ? "" : fmt::format("{:>5} | {}\n", where.line, line);
}

// Lists the lines that led to `where`. A line that comes again, as in recursion, is shown once. Of a long
// chain of calls, only the two ends are shown.
std::string callers_text(const SourceLine& where, std::span<const SourceLine> callers, SourceLines& source) {
  constexpr size_t kMostShown = 6;
  std::vector<SourceLine> distinct;
  for (const SourceLine& caller : callers) {
    if (caller != where && std::ranges::count(distinct, caller) == 0) distinct.push_back(caller);
  }
  std::vector<std::string> remarks;
  for (const SourceLine& caller : distinct) {
    std::string& text = remarks.emplace_back("called from " + to_string(caller));
    if (const auto times = std::ranges::count(callers, caller); times > 1)
      text += fmt::format(" ({} times)", times);
    append_clause(text, quoted_line(source, caller), ": ");
  }
  if (remarks.size() > kMostShown) {
    remarks.erase(remarks.begin() + (kMostShown - 2), remarks.end() - 2);
    remarks[kMostShown - 2] = fmt::format("through {} more lines", distinct.size() - (kMostShown - 1));
  }
  std::string text;
  for (const std::string& each : remarks) text += remark(each);
  return text;
}

// Returns the callers of `place`, without the outer ones that were already printed for `previous`.
std::span<const SourceLine> new_callers(const Place& place, const Place& previous) {
  const std::vector<SourceLine>& own = place.callers;
  if (own.empty() || own == previous.callers) return {};
  const auto shared_from =
      std::mismatch(own.rbegin(), own.rend() - 1, previous.callers.rbegin(), previous.callers.rend()).first;
  return {own.begin(), shared_from.base()};
}

std::string text_of(const Finding& finding, SourceLines& source) {
  const std::string tag = fmt::format(" [{}]", name_of(finding.kind));
  std::vector<std::string_view> lines = lines_of(finding.message);
  if (is_compiler_output(finding)) {
    return block(lines, "") + headline({}, finding.severity, "the build failed" + tag) + fix_remark(finding);
  }
  if (lines.empty()) lines.emplace_back();
  std::string first(lines.front());
  const std::string rest = block(std::span(lines).subspan(1), "        ");
  if (finding.sites.empty()) {
    append_clause(first, finding.fix, "; ");
    return headline({}, finding.severity, first + tag) + rest;
  }

  const Place& origin = finding.sites.front();
  std::string circumstances = describe(origin);
  append_clause(circumstances, occasion(finding));
  std::string text = headline(origin.where, finding.severity, first + tag) + quote(origin.where, source) +
                     callers_text(origin.where, origin.callers, source) + remark(circumstances) + rest;
  for (size_t i = 1; i < finding.sites.size(); ++i) {
    const Place& place = finding.sites[i];
    const std::string part = describe(place);
    text += headline(place.where, Severity::Note, part.empty() ? "also here" : part);
    text += quote(place.where, source);
    text += callers_text(place.where, new_callers(place, finding.sites[i - 1]), source);
  }
  return text + fix_remark(finding);
}

}  // namespace

std::string findings_text(const std::vector<Finding>& findings) {
  SourceLines source;
  std::string text;
  for (const Finding& finding : findings) text += text_of(finding, source);
  return text;
}

std::string finding_reason(const Finding& finding) {
  for (const std::string_view line : lines_of(finding.message)) {
    if (!is_compiler_output(finding) || line.find("error: ") != std::string_view::npos)
      return std::string(line);
  }
  return {};
}

}  // namespace aicsim
