#include "operator/header_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "io/files.h"
#include "io/tokens.h"
#include "toolchain/cache.h"
#include "toolchain/compiler.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr size_t kKeptForwardingFolders = 256;

// A header of the system or the toolkit wins over a file of the repository that only shares its name.
constexpr std::string_view kForwardingText = R"(#if __has_include_next(<{0}>)
#include_next <{0}>
#else
#include "{1}"
#endif
)";

std::optional<fs::path> first_holding(const Paths& folders, const fs::path& name) {
  for (const fs::path& folder : folders) {
    std::error_code unreachable;
    if (fs::is_regular_file(folder / name, unreachable)) return fs::canonical(folder / name);
  }
  return std::nullopt;
}

bool is_supplied(const fs::path& name) {
  const fs::path own = own_headers_folder();
  return !name.has_extension() || first_holding({own / "ascendc", own, forwarded_headers_folder()}, name);
}

fs::path without_leading_dots(const fs::path& name) {
  fs::path tail;
  for (const fs::path& part : name.lexically_normal()) {
    if (part != "..") tail /= part;
  }
  return tail;
}

// Returns the include folder in which `tail`, a name from an #include, would find the file. The vendor's
// build copies X/op_kernel/y.h to X/y.h, so `tail` may leave op_kernel out.
std::optional<fs::path> base_of(fs::path file, fs::path tail) {
  for (; !tail.empty(); file = file.parent_path()) {
    if (file.filename() == tail.filename()) {
      tail = tail.parent_path();
    } else if (file.filename() != "op_kernel") {
      return std::nullopt;
    }
  }
  return file;
}

bool is_named_as_shared(const std::string& folder) {
  return folder.find("common") != std::string::npos || folder.find("util") != std::string::npos ||
         folder.ends_with("inc") || is_one_of(folder, {"include", "3rd", "third_party"});
}

}  // namespace

Paths HeaderSearch::follow(const fs::path& source, const std::vector<std::string>& forced) {
  Paths files;
  const auto meet = [&](const fs::path& file) {
    if (met_.insert(file).second) files.push_back(file);
  };
  meet(fs::canonical(source));
  for (const std::string& name : forced) {
    if (const std::optional<fs::path> header = resolve(name, source)) meet(*header);
  }
  size_t visited = 0;
  while (visited < files.size()) {  // `files` grows as headers are met
    const fs::path includer = files[visited++];
    for (const std::string& name : included_names(read_file(includer))) {
      if (const std::optional<fs::path> header = resolve(name, includer)) meet(*header);
    }
  }
  return files;
}

std::optional<fs::path> HeaderSearch::resolve(const std::string& name, const fs::path& includer) {
  if (auto header = first_holding({includer.parent_path()}, name)) return header;
  if (auto header = first_holding(places_.folders, name)) return header;
  if (const auto known = forwarded_.find(name); known != forwarded_.end()) return known->second;
  if (name.starts_with('/') || is_supplied(name)) return std::nullopt;
  std::optional<fs::path> header = search(name, includer);
  if (header) forwarded_[name] = *header;
  // The toolkit's nested folders are on the vendor's include path, so "../kernel_operator.h" is found too.
  const fs::path tail = without_leading_dots(name);
  if (!header && tail.has_extension() && is_supplied(tail)) toolkit_aliases_.insert(name);
  return header;
}

std::optional<fs::path> HeaderSearch::search(const fs::path& name, const fs::path& includer) {
  const fs::path tail = without_leading_dots(name);
  // The vendor's build copies each op_kernel into one folder, under its project's name, so kernels say
  // #include "../rms_norm/base.h".
  if (*name.begin() == ".." && tail.has_parent_path()) {
    Paths folders = repository_.projects_named(*tail.begin());
    for (fs::path& folder : folders) folder /= "op_kernel";
    if (auto header = first_holding(folders, tail.lexically_relative(*tail.begin()))) return header;
  }
  if (auto header = first_holding(places_.named, name)) return header;
  return best_in_repository(tail, includer);
}

std::optional<fs::path> HeaderSearch::best_in_repository(const fs::path& tail, const fs::path& includer) {
  std::vector<std::tuple<Tie, bool, std::ptrdiff_t, bool, size_t, fs::path>> ranked;
  for (const fs::path& file : repository_.files_named(tail.filename())) {
    const std::optional<fs::path> base = base_of(file, tail);
    const Tie tie = base ? tie_of(*base, tail) : Tie::None;
    if (tie == Tie::None) continue;
    const bool is_stub = std::ranges::count(file, "stub") != 0;
    const bool is_for_kernels =
        std::ranges::count(file, "op_kernel") + std::ranges::count(file, "kernel") != 0;
    ranked.emplace_back(tie, is_stub, -shared_depth(file, includer), is_for_kernels == places_.is_host,
                        file.native().size(), file);
  }
  if (ranked.empty()) return std::nullopt;
  return fs::canonical(std::get<fs::path>(std::ranges::min(ranked)));
}

HeaderSearch::Tie HeaderSearch::tie_of(const fs::path& base, const fs::path& tail) const {
  const fs::path& project = repository_.project();
  std::optional<fs::path> owner = project_holding(base);
  if (!owner && (is_folder(base / "op_host") || is_folder(base / "op_kernel"))) owner = base;
  if (owner == project) return Tie::Own;
  if (owner && std::ranges::count(places_.dependencies, *owner) != 0) return Tie::Dependency;

  // `way` is the path of `place` without the leading folders that it shares with the project's path.
  const fs::path& place = owner ? *owner : base;
  const Paths way(std::next(place.begin(), shared_depth(place, project)), place.end());
  if (way.empty() || (!owner && tail.has_parent_path()) || std::ranges::any_of(way, is_named_as_shared))
    return Tie::Shared;
  // A repository builds the host code of all its operators as one library, with all their include folders.
  std::error_code unreachable;
  return places_.is_host && owner && fs::exists(project.parent_path() / "CMakeLists.txt", unreachable)
             ? Tie::BuiltTogether
             : Tie::None;
}

std::optional<fs::path> HeaderSearch::forwarding_folder() const {
  std::vector<std::string> key;  // each header's name, and then its text
  for (const std::string& name : toolkit_aliases_)
    key.insert(key.end(), {name, fmt::format("#include <{}>\n", without_leading_dots(name).string())});
  for (const auto& [name, header] : forwarded_)
    key.insert(key.end(), {name, fmt::format(kForwardingText, name, header.string())});
  if (key.empty()) return std::nullopt;
  std::ptrdiff_t depth = 0;
  for (size_t i = 0; i < key.size(); i += 2)
    depth = std::max(depth, std::ranges::count(fs::path(key[i]), ".."));
  fs::path nested = ".own";  // deep enough that no name with ".." climbs out of the cache's entry
  while (--depth > 0) nested /= ".own";
  const auto fill = [&](const fs::path& entry) {
    fs::create_directories(entry / nested);
    for (size_t i = 0; i < key.size(); i += 2) {
      const fs::path file = entry / nested / key[i];
      fs::create_directories(file.parent_path());
      write_file(file, key[i + 1]);
    }
  };
  return CacheFolder("neighbours", kKeptForwardingFolders).keep_folder(digest(key), fill) / nested;
}

}  // namespace aicsim
