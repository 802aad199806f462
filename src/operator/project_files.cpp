#include "operator/project_files.h"

#include <algorithm>

#include "io/files.h"
#include "operator/header_search.h"
#include "operator/host_sources.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

bool declares_template(const std::string& text) {
  return text.find("ASCENDC_TPL_ARGS_DECL") != std::string::npos;
}

}  // namespace

ProjectFiles::ProjectFiles(fs::path project, const Architecture& architecture, CMakeLayout layout)
    : project_(std::move(project)),
      layout_(std::move(layout)),
      architecture_(architecture, layout_),
      repository_(project_, layout_.root, layout_.checkouts) {
  for (const std::string& name : layout_.dependencies) {
    if (const Paths found = repository_.projects_named(name); !found.empty())
      dependencies_.push_back(found.front());
  }
}

Paths ProjectFiles::kernel_files(const std::vector<std::string>& endings) const {
  return architecture_.only_ours(files_under(project_ / "op_kernel", endings));
}

// Returns the kernel's headers that declare its template arguments, unless the host code includes one. They
// are needed to decode a tiling key, which the tiling function may set as a bare number.
Paths ProjectFiles::template_headers_unseen(const Paths& host_sources, const Paths& folders) const {
  Paths headers = kernel_files({".h"});
  std::erase_if(headers, [](const fs::path& header) { return !declares_template(read_file(header)); });
  if (headers.empty()) return headers;
  SourceFiles files;
  for (const fs::path& source : host_sources) files[source] = read_source(source);
  add_included_files(files, {folders.begin(), folders.end()});
  const bool is_seen = std::ranges::any_of(files, [&](const auto& file) {
    return declares_template(file.second) && architecture_.fit(file.first) == ArchitectureFit::Ours;
  });
  return is_seen ? Paths{} : headers;
}

void ProjectFiles::complete_host_build(BuildRequest& request, const Paths& own, bool is_complete,
                                       const std::string& type) {
  Paths& folders = request.include_folders;
  HeaderSearch headers(repository_, {folders, layout_.host_folders, dependencies_, /*is_host=*/true});
  HostSources sources{own};
  if (!is_complete) {
    sources = choose_host_sources(own, type,
                                  {repository_, architecture_, headers, dependencies_, layout_.host_sources});
  }
  for (const fs::path& source : sources.required) headers.follow(source);

  Paths searched = folders;
  if (const std::optional<fs::path> forwarding = headers.forwarding_folder()) searched.push_back(*forwarding);
  for (const fs::path& header : template_headers_unseen(sources.required, searched)) {
    headers.follow(header);
    sources.spare[header] = SpareUse::IfSupported;
  }
  if (const std::optional<fs::path> forwarding = headers.forwarding_folder()) folders.push_back(*forwarding);
  // A source is required if it registers the operator, with a macro such as OP_ADD. The project's own macros
  // may hide that, so if no source seems required, all the project's sources for this chip are built.
  request.inputs = sources.required.empty() ? architecture_.only_ours(own) : std::move(sources.required);
  request.spare_sources = std::move(sources.spare);
  for (const fs::path& source : request.inputs) request.spare_sources.erase(source);
}

Paths ProjectFiles::kernel_and_headers(const fs::path& source, Paths folders,
                                       const std::vector<std::string>& forced) {
  return HeaderSearch(repository_, {std::move(folders), {}, dependencies_}).follow(source, forced);
}

Paths ProjectFiles::with_kernel_headers(Paths folders, const Paths& sources) {
  HeaderSearch headers(repository_, {folders, {}, dependencies_});
  for (const fs::path& source : sources) headers.follow(source);
  if (const std::optional<fs::path> forwarding = headers.forwarding_folder()) folders.push_back(*forwarding);
  return folders;
}

}  // namespace aicsim
