#include "toolchain/errors/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "io/files.h"
#include "io/lines.h"
#include "toolchain/errors/compiled_text.h"
#include "toolchain/errors/device_idioms.h"
#include "toolchain/errors/missing_headers.h"
#include "toolchain/errors/missing_names.h"
#include "toolchain/errors/name_clashes.h"
#include "toolchain/errors/overloads.h"
#include "toolchain/errors/variable_arrays.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace {

using Spellings = std::vector<std::string_view>;

// Splits one source line into tokens, even if it is a preprocessor directive.
Spellings spellings_in(std::string_view line) {
  const size_t start = std::min(line.find_first_not_of(" \t#"), line.size());
  Spellings spellings;
  for (const Token& token : tokenize(line.substr(start)).tokens) spellings.push_back(token.text);
  return spellings;
}

// Returns the names on a line, and those in the bodies of the user's macros that the line uses.
std::set<std::string_view> names_reached_from(const Spellings& line, const SourceFiles& files) {
  std::multimap<std::string_view, std::string_view> bodies;
  for (const auto& [file, contents] : files) {
    std::string_view macro;
    for (const std::string_view next : lines_of(contents)) {
      if (macro.empty() && next.find('#') == std::string_view::npos) continue;
      const Spellings words = spellings_in(next);
      if (macro.empty() && words.size() > 1 && words[0] == "define") macro = words[1];
      for (const std::string_view word : words) bodies.emplace(macro, word);
      if (!next.ends_with('\\')) macro = {};
    }
  }
  std::set<std::string_view> names;
  for (Spellings pending = line; !pending.empty();) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (!names.insert(name).second) continue;
    for (auto [word, end] = bodies.equal_range(name); word != end; ++word) pending.push_back(word->second);
  }
  return names;
}

// Tells whether the token came from a define's value. In `f(4, N)` with -DN=4, the first 4 did not: the
// user's line has a 4 between the same neighbours.
bool is_from_value(size_t token, const Spellings& value, const Spellings& line, const CompiledText& text) {
  for (size_t back = 0; back < value.size(); ++back) {
    Spellings seen(value.size() + 2);
    for (size_t i = 0; i < seen.size(); ++i) seen[i] = text.at(token - back - 1 + i);
    if (std::equal(value.begin(), value.end(), seen.begin() + 1) && std::ranges::search(line, seen).empty())
      return true;
  }
  return false;
}

// A -D also replaces the source's own names: with -DT=37, clang sees `template <class 37>` in a line that
// looks right. This returns the define whose value stands where the error points. `line` is as the user wrote
// it.
std::optional<std::string> define_at(const ClangError& error, std::string_view line, const CompiledText& text,
                                     const DefineMap& defines, const SourceFiles& files) {
  if (defines.empty()) return std::nullopt;
  const size_t token = text.token_of(error);
  if (token == text.size()) {
    // The preprocessor points at the define's name, with a note at its value.
    const auto is_at_value = [](const ClangMessage& note) { return note.where.file == "<command line>"; };
    const Spellings rest = spellings_in(line.substr(std::min<size_t>(error.column - 1, line.size())));
    if (rest.empty() || std::ranges::none_of(error.notes, is_at_value)) return std::nullopt;
    const std::string name(rest.front());
    return defines.contains(name) ? std::optional(name) : std::nullopt;
  }

  const Spellings written = spellings_in(line);
  const std::set<std::string_view> reached = names_reached_from(written, files);
  const auto is_written = [&](const Spellings& pair) { return !std::ranges::search(written, pair).empty(); };
  std::optional<std::string> found;
  for (const auto& [name, value] : defines) {
    const Spellings replacement = spellings_in(value);
    const bool follows_neighbour = is_written({text.at(token - 1), name});
    // For `class 37`, clang points at the keyword.
    const bool follows_keyword =
        text.is_any(token, {"class", "struct", "union", "enum", "typename", "namespace", "using"}) &&
        is_written({text.at(token), name});
    if (follows_keyword) return name;
    const bool is_cause = replacement.empty()
                              ? follows_neighbour || is_written({name, text.at(token)})
                              : reached.contains(name) && is_from_value(token, replacement, written, text);
    if (is_cause && (!found || follows_neighbour)) found = name;  // two defines may have one value
  }
  return found;
}

constexpr size_t kMostNotes = 2;
constexpr size_t kLongestErrorLine = 400;

// Each pair is one of our internal names and the name by which the user knows it.
constexpr auto kUsersSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"::aicsim::", "aicsim::"},
    {"aicsim::Half", "half"},
    {"aicsim::BFloat16", "bfloat16_t"},
    {"aicsim::Float8E4M3", "fp8_e4m3fn_t"},
    {"aicsim::Float8E5M2", "fp8_e5m2_t"},
    {"aicsim::Float8E8M0", "fp8_e8m0_t"},
    {"aicsim::Float4E2M1", "fp4x2_e2m1_t"},
    {"aicsim::Float4E1M2", "fp4x2_e1m2_t"},
    {"aicsim::HiFloat8", "hifloat8_t"},
    {"aicsim::Int4", "int4b_t"},
    {"aicsim::api::UntypedPointer<void>", "void *"},
    {"UntypedPointer<void>", "void *"},
    {"aicsim::api::", ""},
    {"aicsim::", ""},
    {"void block should", "void function should"},  // a kernel's body is a lambda
    {"void lambda should", "void function should"},
});

// Erases each part of the text from `open` to `close`, both included.
void erase_between(std::string& text, std::string_view open, std::string_view close) {
  for (size_t begin = 0; (begin = text.find(open, begin)) != std::string::npos;) {
    const size_t end = text.find(close, begin + open.size());
    if (end == std::string::npos) return;
    text.erase(begin, end + close.size() - begin);
  }
}

// Erases an alias that only repeats its type, as in 'half' (aka 'half').
void erase_redundant_aliases(std::string& text) {
  constexpr std::string_view kOpen = " (aka '";
  for (size_t begin = 0; (begin = text.find(kOpen, begin + 1)) != std::string::npos;) {
    const size_t end = text.find("')", begin + kOpen.size());
    if (end == std::string::npos) return;
    const std::string alias = text.substr(begin + kOpen.size(), end + 1 - begin - kOpen.size());
    const std::string_view before = std::string_view(text).substr(0, begin);
    if (before.ends_with('\'' + alias) || before.ends_with("::" + alias)) text.erase(begin, end + 2 - begin);
  }
}

// aicsim compiles a kernel launch's argument `x` as `(::aicsim::api::LaunchArgument(), x)`. This restores
// the user's `x` in a message.
void unwrap_launch_arguments(std::string& text) {
  constexpr std::string_view kOpen = "(::aicsim::api::LaunchArgument(), ";
  for (size_t at = 0; (at = text.find(kOpen, at)) != std::string::npos;) {
    text.erase(at, kOpen.size());
    int depth = 1;
    const auto close =
        std::find_if(text.begin() + static_cast<std::ptrdiff_t>(at), text.end(), [&](char letter) {
          depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
          return depth == 0;
        });
    if (close != text.end()) text.erase(close);
  }
}

std::string in_users_terms(std::string text) {
  unwrap_launch_arguments(text);
  erase_between(text, " __attribute__((annotate(", ")))");
  erase_between(text, " [[clang::annotate(", ")]]");
  for (const auto& [ours, users] : kUsersSpellings) boost::replace_all(text, ours, users);
  erase_redundant_aliases(text);
  if (text.size() <= kLongestErrorLine) return text;
  return text.substr(0, text.rfind(' ', kLongestErrorLine)) + " ...";
}

bool is_instantiation_note(const ClangMessage& note) { return note.text.starts_with("in instantiation of "); }

// A context note says how clang got to the error, not what is wrong.
bool is_context_note(const ClangMessage& note) {
  return note.text.starts_with("in ") || note.text.starts_with("while ") || note.text.starts_with("during ");
}

// A pseudo-file has a name such as "<command line>" or "<the kernel named in the launch file>".
bool is_pseudo_file(const SourceLine& where) { return where.file.starts_with('<'); }

// Returns "file:line" without the file's folders.
std::string short_place(const SourceLine& where) {
  return to_string(SourceLine{std::filesystem::path(where.file).filename(), where.line});
}

// clang lists the instantiations that led to an error only for an instantiation's first error.
void repeat_instantiations(std::vector<ClangError>& errors, const CompiledText& text) {
  for (size_t i = 1; i < errors.size(); ++i) {
    std::vector<ClangMessage>& notes = errors[i].notes;
    if (std::ranges::none_of(notes, is_instantiation_note) &&
        text.share_block(text.token_of(errors[i - 1]), text.token_of(errors[i])))
      std::ranges::copy_if(errors[i - 1].notes, std::back_inserter(notes), is_instantiation_note);
  }
}

class ErrorExplainer {
 public:
  explicit ErrorExplainer(const FailedCompile& compile)
      : compile_(compile),
        text_(fmt::format("{}\n{}", compile.prelude ? read_file(*compile.prelude) : "", compile.text)) {}

  [[nodiscard]] const CompiledText& text() const { return text_; }

  [[nodiscard]] std::optional<SourceLine> users_line(SourceLine where) const {
    if (!compile_.files.contains(where.file)) where.file = header_name(where.file);
    return where.line > 0 && compile_.files.contains(where.file) ? std::optional(where) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> define_behind(const ClangError& error) const {
    return define_at(error, line_at(error.where), text_, compile_.defines, compile_.files);
  }

  // Errors that only follow from an earlier one are left out.
  [[nodiscard]] std::vector<Finding> findings_of(const std::vector<ClangError>& errors) const {
    std::vector<Finding> findings;
    std::set<std::string> blamed_defines;
    std::set<SourceLine> explained_lines;
    for (const ClangError& error : errors) {
      // Errors that follow the use of a feature that aicsim lacks say nothing about the program.
      if (std::optional<Finding> gap = gap_on_line_of(error, errors)) {
        findings.push_back(std::move(*gap));
        break;
      }
      Finding finding = finding_of(error);
      const auto is_at_same_site = [&](const Finding& earlier) {
        return !earlier.sites.empty() && earlier.sites.front().where == finding.sites.front().where;
      };
      const bool is_in_our_code = !users_line(error.where);
      const bool has_own_site = !finding.sites.empty() && users_line(finding.sites.front().where);
      if (is_in_our_code && !findings.empty() &&
          (!has_own_site || std::ranges::any_of(findings, is_at_same_site)))
        continue;
      if (explained_lines.contains(error.where) || std::ranges::count(findings, finding) != 0) continue;
      if (const auto name = define_behind(error)) {
        explained_lines.insert(error.where);
        if (!blamed_defines.insert(*name).second) continue;
        blame_define(*name, error, finding);
      }
      findings.push_back(std::move(finding));
    }
    return findings;
  }

 private:
  // Returns the text of a source line as it was before preprocessing.
  [[nodiscard]] std::string line_at(const SourceLine& where) const {
    std::string contents;
    if (const std::optional<SourceLine> own = users_line(where)) {
      contents = compile_.files.at(own->file);
    } else if (std::error_code missing; std::filesystem::is_regular_file(where.file, missing)) {
      contents = read_file(where.file);
    }
    const std::vector<std::string_view> lines = lines_of(contents);
    const auto index = static_cast<size_t>(where.line) - 1;
    return index < lines.size() ? std::string(lines[index]) : "";
  }

  // Returns the user's innermost line that led to the error, with the instantiations that led there.
  [[nodiscard]] std::vector<Place> sites_of(const ClangError& error) const {
    std::vector<SourceLine> chain;
    const auto add = [&](const SourceLine& where) {
      const std::optional<SourceLine> line = users_line(where);
      if (line && std::ranges::count(chain, *line) == 0) chain.push_back(*line);
    };
    add(error.where);
    std::string instantiation;
    for (const ClangMessage& note : error.notes) {
      if (is_instantiation_note(note) || chain.empty()) add(note.where);
      const size_t open = note.text.find('\'');
      if (!chain.empty() && instantiation.empty() && is_instantiation_note(note) && open != std::string::npos)
        instantiation = note.text.substr(open + 1, note.text.rfind('\'') - open - 1);
    }
    for (const SourceLine& include : error.included_from) {
      if (chain.empty()) add(include);
    }
    if (chain.empty() && is_pseudo_file(error.where)) return {};
    if (chain.empty()) chain.push_back(error.where);
    const bool is_worth_naming = !instantiation.empty() && !instantiation.starts_with("aicsim::");
    return {{.where = chain.front(),
             .note = is_worth_naming ? "in " + in_users_terms(instantiation) : "",
             .callers = std::vector(chain.begin() + 1, chain.end())}};
  }

  // clang looks for a header only while preprocessing, and stops at the name of one that it cannot find. If
  // the name comes from a macro, a note points at it.
  [[nodiscard]] std::optional<std::string> header_at(const ClangError& error) const {
    if (!error.is_fatal || !compile_.text.empty()) return std::nullopt;
    const ClangMessage& place =
        error.notes.empty() ? static_cast<const ClangMessage&>(error) : error.notes.back();
    const std::string line = line_at(place.where);
    // A byte order mark may add 3 to clang's column.
    const size_t open = line.find_first_of("\"<", std::max(place.column - 4, 0));
    if (open == std::string::npos) return std::nullopt;
    return line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
  }

  // The parser may stumble over an unknown name before it points at it, so every error on the line counts.
  [[nodiscard]] std::optional<Finding> gap_on_line_of(const ClangError& error,
                                                      const std::vector<ClangError>& errors) const {
    Finding finding{.kind = FindingKind::Unsupported, .sites = sites_of(error)};
    std::optional<std::string> gap;
    if (const std::optional<std::string> header = header_at(error)) {
      gap = explain_missing_header(*header);
      finding.fix = "if the header is your own, give its folder with -I";
    }
    for (const ClangError& other : errors) {
      if (!gap && other.where == error.where) gap = explain_missing_name(other, text_);
    }
    if (!gap) return std::nullopt;
    finding.message = *gap;
    return finding;
  }

  [[nodiscard]] Finding finding_of(const ClangError& error) const {
    Finding finding{.kind = FindingKind::BadInput, .sites = sites_of(error)};
    std::string headline = error.text;
    // Our own assertions give their reason in words.
    if (!users_line(error.where) && headline.find("': ") != std::string::npos)
      erase_between(headline, " due to requirement '", "'");
    if (is_pseudo_file(error.where))
      headline = fmt::format("{}: {}", error.where.file.substr(1, error.where.file.size() - 2), headline);
    finding.message = in_users_terms(headline);
    for (const std::string& line : nearest_overloads(error, text_))
      finding.message += '\n' + in_users_terms(line);

    size_t shown = 0;
    for (const ClangMessage& note : error.notes) {
      if (shown == kMostNotes || is_context_note(note) || is_overload_note(note)) continue;
      if (add_note(note, error, finding)) ++shown;
    }
    if (header_at(error)) finding.fix = "give the header's folder with -I";
    return finding;
  }

  // A note at another of the user's lines becomes a place that the finding cites. Returns whether the note
  // was worth adding.
  bool add_note(const ClangMessage& note, const ClangError& error, Finding& finding) const {
    const std::optional<SourceLine> line = users_line(note.where);
    if (line && note.where != error.where && !finding.sites.empty()) {
      finding.sites.push_back({.where = *line, .note = in_users_terms(note.text)});
      return true;
    }
    const std::string detail = note.where == error.where ? note.text : foreign_declaration(note, error);
    if (!detail.empty()) finding.message += '\n' + in_users_terms(detail);
    return !detail.empty();
  }

  // A note outside the user's files is worth showing only if it points at a name that the error's line uses.
  [[nodiscard]] std::string foreign_declaration(const ClangMessage& note, const ClangError& error) const {
    const size_t name = text_.token_of(note);
    if (!users_line(error.where) || !text_.is_word(name) || !has_word(error.where, text_.at(name))) return "";
    if (const std::string signature = signature_at(name, text_); !signature.empty())
      return "declared as " + signature;
    if (text_.at(name) != text_.at(text_.token_of(error))) return "";
    return fmt::format("{}: {}", short_place(note.where), note.text);
  }

  [[nodiscard]] bool has_word(const SourceLine& where, std::string_view word) const {
    const std::string line = line_at(where);
    return std::ranges::count(tokenize(line).tokens, word, &Token::text) != 0;
  }

  // Where a name should stand, as in `int N` or `shape.N`, the define is surely the cause.
  void blame_define(const std::string& name, const ClangError& error, Finding& finding) const {
    const size_t token = text_.token_of(error);
    const bool replaces_name =
        text_.is_any(token, {"class", "struct", "typename"}) || text_.is_any(token - 1, {".", "->", "::"}) ||
        (text_.is_word(token - 1) && !text_.is_any(token - 1, {"return", "case", "else"}));
    const std::string effect =
        fmt::format("puts '{}' in the place of {} {}", compile_.defines.at(name), name,
                    users_line(error.where) ? "here" : "at " + short_place(error.where));
    finding.message =
        replaces_name ? fmt::format("the define {} is the cause: it {}\n{}", name, effect, finding.message)
                      : fmt::format("{}\nthe define {} {}", finding.message, name, effect);
    finding.fix = fmt::format("{1} -D and a launch file's \"defines\" replace every {0} in the source", name,
                              replaces_name ? fmt::format("rename the define or this {}:", name)
                                            : "check the define's value, or rename it:");
  }

  const FailedCompile& compile_;
  CompiledText text_;
};

}  // namespace

CompileErrors::CompileErrors(const FailedCompile& compile)
    : Fault(Finding{.kind = FindingKind::BadInput, .message = std::string(compile.messages)}) {
  std::vector<ClangError> errors = located_errors(compile.messages);
  // Code that aicsim generates is on line 0. An error there only repeats one at the user's line.
  const auto is_generated = [](const ClangError& error) { return error.where.line == 0; };
  if (!std::ranges::all_of(errors, is_generated)) std::erase_if(errors, is_generated);
  const ErrorExplainer explainer(compile);
  repeat_instantiations(errors, explainer.text());
  findings_ = errors.empty() ? std::vector{finding()} : explainer.findings_of(errors);
  finding() = findings_.front();
  blames_define_ = std::ranges::any_of(
      errors, [&](const ClangError& error) { return explainer.define_behind(error).has_value(); });

  clashing_names_ = names_that_clash(errors, explainer.text());
  refused_arrays_ = lines_of_refused_arrays(errors, explainer.text());
  idiom_lines_ = lines_of_device_idioms(errors, explainer.text());

  const auto cite = [&](const ClangMessage& message) {
    if (explainer.users_line(message.where) || is_pseudo_file(message.where) || message.where.line == 0)
      return;
    cited_headers_.insert(message.where.file);
    cited_lines_.insert(message.where);
  };
  for (const ClangError& error : errors) {
    cite(error);
    std::ranges::for_each(error.notes, cite);
  }
}

}  // namespace aicsim
