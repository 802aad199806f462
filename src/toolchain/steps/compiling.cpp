#include "toolchain/steps/compiling.h"

#include <algorithm>
#include <utility>

#include "toolchain/errors/device_idioms.h"
#include "toolchain/errors/diagnostics.h"
#include "toolchain/errors/name_clashes.h"
#include "toolchain/errors/variable_arrays.h"
#include "toolchain/source/emitter.h"
#include "toolchain/steps/prelude.h"
#include "toolchain/steps/reading.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr size_t kKeptObjects = 256;

// The prelude is the header that we put before every source. It may have caused the errors if they cite a
// header that the source does not include, if one of its macros changed the faulty line, or if a -D renamed
// something in the source but not in the precompiled prelude.
bool may_come_from_prelude(const CompileErrors& errors, const TokenList& with_prelude,
                           const TokenList& without) {
  const auto is_not_included = [&](const std::string& header) {
    return std::ranges::count(without.files(), header, &TokenizedText::File::name) == 0;
  };
  const auto is_spelt_otherwise = [&](const Finding& error) {
    return !error.sites.empty() &&
           with_prelude.spelling(error.sites[0].where) != without.spelling(error.sites[0].where);
  };
  return errors.blames_define() || std::ranges::any_of(errors.cited_headers(), is_not_included) ||
         std::ranges::any_of(errors.findings(), is_spelt_otherwise);
}

// If the second compile fails on one of the same lines, the code that was rewritten was not the cause.
fs::path object_despite_dialect(BuildContext& build, const std::string& text,
                                const std::optional<fs::path>& prelude, size_t source) {
  try {
    return object_of(build, text, prelude, source);
  } catch (const CompileErrors& errors) {
    std::set<SourceLine> lines = errors.refused_arrays();
    lines.insert(errors.idiom_lines().begin(), errors.idiom_lines().end());
    if (lines.empty()) throw;
    try {
      const std::string cleared = with_arrays_cleared(text, errors.refused_arrays());
      return object_of(build, with_idioms_rewritten(cleared, errors.idiom_lines()), prelude, source);
    } catch (const CompileErrors& later) {
      const auto is_on_those_lines = [&](const Finding& error) {
        return !error.sites.empty() && lines.contains(error.sites.front().where);
      };
      if (std::ranges::none_of(later.findings(), is_on_those_lines)) throw;
    }
    throw;
  }
}

// Our headers have the names of every product and release, so they may have one that the user's toolkit
// lacked and that the source declares itself. The source is then compiled again, with ours renamed.
fs::path object_despite_clashes(BuildContext& build, const std::string& text,
                                const std::optional<fs::path>& prelude, size_t source) {
  try {
    return object_despite_dialect(build, text, prelude, source);
  } catch (const CompileErrors& errors) {
    std::set<std::string> names = errors.clashing_names();
    if (names.empty()) throw;
    const std::string whole = (prelude ? read_file(*prelude) : "") + text;
    const auto needs_ours = [&](const CompileErrors& later) {
      return std::ranges::any_of(names, [&](const std::string& name) {
        return later.finding().message.find(name) != std::string::npos;
      });
    };
    // clang stops after 19 errors, so each compile may find more clashes.
    for (size_t known = 0; names.size() > std::exchange(known, names.size());) {
      try {
        return object_despite_dialect(build, with_own_names_hidden(whole, names), std::nullopt, source);
      } catch (const CompileErrors& later) {
        if (needs_ours(later)) break;
        names.insert(later.clashing_names().begin(), later.clashing_names().end());
        if (names.size() == known) throw;
      }
    }
    // A source may declare one overload and call our others, so hide only the declarations that clashed.
    try {
      return object_despite_dialect(build, with_own_names_hidden(whole, names, errors.cited_lines()),
                                    std::nullopt, source);
    } catch (const CompileErrors& later) {
      if (!needs_ours(later)) throw;
    }
    throw;
  }
}

bool lacks_name(const CompileErrors& errors) {
  return std::ranges::any_of(errors.findings(),
                             [](const Finding& finding) { return finding.kind == FindingKind::Unsupported; });
}

}  // namespace

// The prelude declares more than a source may have included. If that could be why the source fails, it is
// compiled again with only its own includes. The second compile's errors are reported, unless they outnumber
// the first's, a -D is at fault, or only the second lacks a name of Ascend C.
fs::path compile_job(BuildContext& build, CompileJob job, const SourceModel& model, const BuildPlan& plan,
                     const TextEdit& edit) {
  const auto text_of = [&](const SourceModel& read) {
    std::string emitted = emit(read, plan, job.source, job.image);
    if (edit) edit(emitted);
    return emitted;
  };
  const std::string text = text_of(model);
  if (!model.has_prelude) return object_despite_clashes(build, text, std::nullopt, job.source);
  const fs::path prelude = precompiled_prelude(build, build.language_options(job.source));
  try {
    return object_despite_clashes(build, text, prelude, job.source);
  } catch (const CompileErrors& errors) {
    const std::optional<SourceModel> own = try_without_prelude(build, job);
    if (!own || !may_come_from_prelude(errors, model.tokens, own->tokens)) throw;
    try {
      return object_despite_clashes(build, text_of(*own), std::nullopt, job.source);
    } catch (const CompileErrors& own_errors) {
      const bool misses_prelude = lacks_name(own_errors) && !lacks_name(errors);
      if (!errors.blames_define() && !misses_prelude &&
          own_errors.findings().size() <= errors.findings().size())
        throw;
    }
    throw;
  }
}

fs::path object_of(BuildContext& build, const std::string& text, const std::optional<fs::path>& prelude,
                   size_t source) {
  const Arguments language = build.language_options(source);
  const CacheFolder objects("objects", kKeptObjects);
  const std::string key =
      digest({build.compiler.installation().identity, digest(language), prelude.value_or(""), text}) + ".o";
  if (!objects.has(key)) {
    write_file(build.work.path() / "unit.cpp", text);
    const CommandResult result = build.compiler.compile(build.work.path() / "unit.cpp", prelude,
                                                        build.work.path() / "unit.o", language);
    if (result.status != 0)
      throw CompileErrors(
          {result.errors, build.manifest.files, build.manifest.options_of(source).defines, text, prelude});
    objects.put(key, build.work.path() / "unit.o");
  }
  return objects / key;
}

}  // namespace aicsim
