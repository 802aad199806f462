#include "operator/host_sources.h"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <deque>

#include "io/files.h"
#include "io/tokens.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// The operators for which a source registers something, with a macro whose first argument names the operator.
struct Registrations {
  std::set<std::string> defined;  // with OP_ADD
  std::set<std::string> tiled;  // with IMPL_OP_OPTILING, or a repository's own macro with TILING in its name
  std::set<std::string> inferred;  // with IMPL_OP_INFERSHAPE and the like

  [[nodiscard]] bool is_vital() const { return !defined.empty() || !tiled.empty(); }
};

Registrations registrations_in(const std::string& text) {
  Registrations found;
  const TokenList tokens(text);
  // IMPL_OP registers whatever the calls chained to it name, which may be inference alone.
  const auto chains_tiling = [&](size_t at) {
    while (at < tokens.size() && !tokens.is_any(at, {";", "Tiling"})) ++at;
    return tokens.at(at) == "Tiling";
  };
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view macro = tokens.at(i);
    if (!tokens.is_word(i) || tokens.at(i + 1) != "(" || !boost::all(macro, !boost::is_lower())) continue;
    const std::string type = boost::trim_copy_if(std::string(tokens.at(i + 2)), boost::is_any_of("\""));
    if (macro == "OP_ADD") {
      found.defined.insert(type);
    } else if ((macro == "IMPL_OP" && chains_tiling(i)) ||
               (boost::contains(macro, "TILING") && !boost::contains(macro, "_DEF"))) {
      found.tiled.insert(type);
    } else if (macro.starts_with("IMPL_OP")) {
      found.inferred.insert(type);
    }
  }
  return found;
}

bool serves_aclnn(const fs::path& source, const fs::path& project) {
  const auto is_aclnn_header = [](const std::string& name) {
    return name.starts_with("aclnn") || name.starts_with("opdev/") || name.starts_with("fallback");
  };
  if (std::ranges::count(source.lexically_relative(project), "op_api") != 0) return true;
  if (is_aclnn_header(source.filename())) return true;
  const std::string text = read_source(source);
  if (std::ranges::none_of(included_names(text), is_aclnn_header)) return false;
  const Registrations found = registrations_in(text);
  return !found.is_vital() && found.inferred.empty();
}

class HostSourceChooser {
 public:
  explicit HostSourceChooser(const HostSurroundings& around) : around_(around) {}

  HostSources choose(const Paths& own, const std::string& type) {
    projects_.insert(around_.repository.project());
    const Paths ours = around_.architecture.only_ours(own);
    for (const fs::path& source : ours) add_own(source);
    if (!type.empty()) types_ = {type};
    for (const fs::path& source : own) offer(source);
    for (const fs::path& source : around_.listed) {
      if (!project_holding(source) || project_holding(source) != around_.repository.project()) offer(source);
    }
    for (const fs::path& project : around_.dependencies) offer_project(project);
    follow_headers();
    if (!is_tiled()) seek_tiling();
    follow_headers();
    return std::move(chosen_);
  }

 private:
  // A source that registers neither an operator's definition nor its tiling is dropped if it does not
  // compile. The run may not need it, and repositories keep stale sources that their own builds skip.
  void add_own(const fs::path& source) {
    const std::string text = read_source(source);
    const Registrations found = registrations_in(text);
    seen_.insert(fs::canonical(source));
    unread_.push_back(source);
    types_.insert(found.defined.begin(), found.defined.end());
    tiled_.insert(found.tiled.begin(), found.tiled.end());
    sets_tiling_ |= boost::contains(text, "SetTiling(");
    if (found.is_vital()) {
      chosen_.required.push_back(source);
    } else {
      chosen_.spare[source] = SpareUse::IfSupported;
    }
  }

  [[nodiscard]] bool names_type(const std::set<std::string>& names) const {
    return std::ranges::any_of(types_, [&](const std::string& type) { return names.contains(type); });
  }

  [[nodiscard]] bool is_tiled() const { return sets_tiling_ || names_type(tiled_); }

  [[nodiscard]] Registrations registrations_for_us(const fs::path& source) const {
    const std::string text = read_file(source);
    const auto is_named = [&](const std::string& type) { return boost::contains(text, type); };
    return std::ranges::any_of(types_, is_named) ? registrations_in(text) : Registrations{};
  }

  // A source from elsewhere is built if it registers something for our operator, or once the link needs it.
  void offer(const fs::path& source) {
    if (!seen_.insert(fs::canonical(source)).second) return;
    const ArchitectureFit fit = around_.architecture.fit(source);
    const Registrations found = fit == ArchitectureFit::Ours ? registrations_for_us(source) : Registrations{};
    if (fit == ArchitectureFit::InFolderOfOther) {
      chosen_.spare[source] = SpareUse::ForVariables;
      around_.headers.follow(source);
      return;
    }
    unread_.push_back(source);
    if (names_type(found.tiled)) return require(source, found);
    chosen_.spare[source] = names_type(found.inferred) ? SpareUse::IfSupported : SpareUse::OnDemand;
  }

  void require(const fs::path& source, const Registrations& found) {
    chosen_.spare.erase(source);
    chosen_.required.push_back(source);
    tiled_.insert(found.tiled.begin(), found.tiled.end());
  }

  void offer_project(const fs::path& project) {
    if (!projects_.insert(project).second) return;
    Paths sources = host_sources_of(project);
    std::ranges::stable_partition(sources, [&](const fs::path& source) {
      return around_.architecture.fit(source) != ArchitectureFit::InFolderOfOther;
    });
    for (const fs::path& source : sources) offer(source);
  }

  // Offers the sources that may define what a header declares: those under op_host in the header's project,
  // and the nearest source with the header's name, as common/src/x.cpp goes with common/inc/x.h.
  void offer_definitions_of(const fs::path& header) {
    const std::optional<fs::path> owner = project_holding(header);
    if (owner && header.native().starts_with((*owner / "op_kernel").native())) return;
    if (owner) offer_project(*owner);
    if (owner == around_.repository.project()) return;
    for (const char* ending : {".cpp", ".cc"}) {
      Paths sources = around_.repository.files_named(header.stem().string() + ending);
      std::ranges::sort(sources);
      const auto nearest = std::ranges::max_element(
          sources, {}, [&](const fs::path& source) { return shared_depth(source, header); });
      if (nearest != sources.end() && std::ranges::count(*nearest, "op_kernel") == 0) offer(*nearest);
    }
  }

  void follow_headers() {
    for (; !unread_.empty(); unread_.pop_front()) {
      for (const fs::path& file : around_.headers.follow(unread_.front())) {
        if (file.extension() != ".cpp" && file.extension() != ".cc") offer_definitions_of(file);
      }
    }
  }

  // Looks further for our operator's tiling function. It may be in a source that is named for another chip,
  // or in a neighbouring project that tiles for several operators.
  void seek_tiling() {
    Paths candidates;
    for (const auto& [source, use] : chosen_.spare) {
      if (use == SpareUse::OnDemand) candidates.emplace_back(source);
    }
    for (const fs::path& source : candidates) {
      if (const Registrations found = registrations_for_us(source); names_type(found.tiled))
        require(source, found);
    }
    const fs::path group = around_.repository.project().parent_path();
    if (is_tiled() || !fs::exists(group / "CMakeLists.txt")) return;
    const auto tiles = [&](const fs::path& source) {
      if (around_.architecture.fit(source) != ArchitectureFit::Ours) return false;
      const Registrations found = registrations_for_us(source);
      return names_type(found.tiled) && !names_type(found.defined);  // or it is a copy of our project
    };
    for (const fs::path& project : std::set<fs::path>(fs::directory_iterator(group), {})) {
      if (!is_tiled() && std::ranges::any_of(files_under(project / "op_host", {".cpp", ".cc"}), tiles))
        offer_project(project);
    }
  }

  const HostSurroundings& around_;
  HostSources chosen_;
  std::set<std::string> types_;  // the operators that may be run
  std::set<std::string> tiled_;  // the operators for which a required source registers tiling
  bool sets_tiling_ = false;     // An OpDef names its tiling function itself.
  std::set<fs::path> seen_;
  std::set<fs::path> projects_;
  std::deque<fs::path> unread_;  // the sources whose headers are still to be followed
};

}  // namespace

Paths host_sources_of(const fs::path& project) {
  Paths sources = files_under(project / "op_host", {".cpp", ".cc"});
  std::erase_if(sources, [&](const fs::path& source) { return serves_aclnn(source, project); });
  return sources;
}

HostSources choose_host_sources(const Paths& own, const std::string& type, const HostSurroundings& around) {
  return HostSourceChooser(around).choose(own, type);
}

}  // namespace aicsim
