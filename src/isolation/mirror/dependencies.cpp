#include "isolation/mirror/dependencies.h"

#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "io/files.h"
#include "toolchain/cache.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr std::array kDependencyKeys{std::pair{Dependency::Kind::Read, "read"},
                                     std::pair{Dependency::Kind::Listed, "listed"},
                                     std::pair{Dependency::Kind::Sought, "sought"}};

constexpr std::array kSystemFolders{"/bin",         "/dev",         "/etc",       "/lib",         "/lib64",
                                    "/proc",        "/run",         "/sbin",      "/sys",         "/usr/bin",
                                    "/usr/include", "/usr/lib",     "/usr/lib64", "/usr/libexec", "/usr/sbin",
                                    "/usr/share",   "/var/lib/sss", "/var/run"};
// Users keep their own files in these folders, although they lie within the system's.
constexpr std::array kUsersSystemFolders{"/dev/shm", "/run/media", "/run/user"};

constexpr std::array kPassingExtensions{".asc", ".csv", ".err",     ".html",  ".jsonl",
                                        ".log", ".out", ".partial", ".shards"};

bool counts_in_listing(const fs::path& name, const std::string& listed) {
  if (listed.starts_with('*')) return name.extension() == listed.substr(1);
  return listed != "." || std::ranges::count(kPassingExtensions, name.extension().native()) == 0;
}

// `listed` is a folder, or a pattern such as "*.bin" for some names of the current folder.
std::string digest_of_names(const std::string& listed, const OwnFiles& own) {
  const bool is_pattern = listed.starts_with('*');
  std::error_code error;
  std::vector<std::string> names;
  for (fs::directory_iterator next(fs::canonical(is_pattern ? "." : listed, error), error), end; next != end;
       next.increment(error)) {
    if (own.holds(*next) || !counts_in_listing(next->path(), listed)) continue;
    names.push_back(next->path().filename());
  }
  std::ranges::sort(names);
  return digest(names);
}

std::string percent_encoded(std::string_view name) {
  std::string text;
  for (const unsigned char byte : name) {
    text += byte == '%' || isascii(byte) == 0 ? fmt::format("%{:02X}", byte)
                                              : std::string(1, static_cast<char>(byte));
  }
  return text;
}

std::string percent_decoded(const JsonNode& node) {
  std::string name = node.string();
  for (size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
    const std::string_view digits = std::string_view(name).substr(at + 1, 2);
    uint8_t byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
      node.fail("expected two hexadecimal digits after '%'");
    name.replace(at, 3, 1, static_cast<char>(byte));
  }
  return name;
}

}  // namespace

std::string stamp_of(const Dependency& dependency, const OwnFiles& own) {
  if (dependency.kind == Dependency::Kind::Listed) return digest_of_names(dependency.path, own);
  std::error_code no_link;
  const std::string target = fs::read_symlink(dependency.path, no_link);
  struct stat file {};
  if (stat(dependency.path.c_str(), &file) != 0) return digest({target, "missing"});
  if (!S_ISREG(file.st_mode)) return digest({target, std::to_string(file.st_mode & S_IFMT)});
  // make, and Python with its cache of modules, decide by the date of a file that they never open.
  std::string state = fmt::format("{} {} {} {}", file.st_size, file.st_mode & S_IRWXU, file.st_mtim.tv_sec,
                                  file.st_mtim.tv_nsec);
  if (dependency.kind == Dependency::Kind::Read) state += fmt::format(" {}", file.st_ino);
  return digest({target, state});
}

Json json_of(const Dependencies& dependencies) {
  Json json;
  for (const auto& [kind, key] : kDependencyKeys) {
    Json& paths = json[key] = Json::array();
    for (const auto& [dependency, stamp] : dependencies) {
      if (dependency.kind == kind) paths.push_back(percent_encoded(dependency.path));
    }
  }
  return json;
}

std::vector<Dependency> parse_dependencies(const JsonNode& node) {
  std::vector<Dependency> dependencies;
  for (const auto& [kind, key] : kDependencyKeys) {
    for (const JsonNode& path : node.at(key).list()) dependencies.push_back({kind, percent_decoded(path)});
  }
  return dependencies;
}

DependencyLog::DependencyLog(fs::path folder, const OwnFiles& own, Listing listing)
    : folder_(std::move(folder)),
      own_(own),
      listing_(listing),
      system_(kSystemFolders.begin(), kSystemFolders.end()) {
  // aicsim's configs and headers are left out like system files, since a sweep hashes them separately, with
  // aicsim's executable. In a build tree they are links to sources, so the links' targets are left out too.
  std::error_code ignored;
  system_.push_back(resource_folder());
  for (const char* name : {"configs", "include/ascendc", "include/numeric"})
    system_.push_back(fs::weakly_canonical(resource_folder() / name, ignored));
  std::erase_if(system_, [&](const fs::path& system) { return is_within(folder_, system); });
}

bool DependencyLog::is_left_out(Dependency::Kind kind, const fs::path& path) const {
  const fs::path normal = path.lexically_normal();
  if (own_.holds(normal)) return true;
  // The preprocessor's output names files such as "<built-in>", which only an uncached build looks for.
  if (kind == Dependency::Kind::Sought && normal.filename().native().starts_with('<')) return true;
  // Resolving a path looks at every folder above it. The folders above the current folder, or above aicsim's
  // or the system's files, are bound to exist, so no result depends on them.
  const auto lies_below = [&](const fs::path& inner) { return is_within(inner, normal); };
  if (kind == Dependency::Kind::Sought &&
      (lies_below(folder_) || own_.lie_below(normal) || std::ranges::any_of(system_, lies_below))) {
    return true;
  }
  const auto holds = [&](const fs::path& folder) { return is_within(normal, folder); };
  return std::ranges::any_of(system_, holds) && std::ranges::none_of(kUsersSystemFolders, holds);
}

std::string DependencyLog::name_of(const fs::path& path) const {
  const bool is_inside = is_within(path, folder_);
  fs::path name;
  // ".." is kept in the name, since it may come after a symbolic link.
  for (auto part = std::next(path.begin(), is_inside ? std::distance(folder_.begin(), folder_.end()) : 0);
       part != path.end(); ++part) {
    if (!part->empty() && *part != ".") name /= *part;
  }
  return name.empty() ? "." : name;
}

void DependencyLog::note(Dependency::Kind kind, const fs::path& path) {
  if (is_left_out(kind, path)) return;
  const std::string name = name_of(path);
  const bool lists_folder = kind == Dependency::Kind::Listed && name == ".";
  has_listed_folder_ |= lists_folder;
  if (!lists_folder || listing_ == Listing::AnyName) stamp({kind, name});
  if (kind == Dependency::Kind::Read && !fs::path(name).has_parent_path())
    unlisted_patterns_.insert("*" + path.extension().string());
  if (!has_listed_folder_) return;
  for (const std::string& pattern : unlisted_patterns_) stamp({Dependency::Kind::Listed, pattern});
  unlisted_patterns_.clear();
}

void DependencyLog::stamp(const Dependency& dependency) {
  const auto [entry, is_new] = noted_.try_emplace(dependency);
  // A run that waits for a file to appear or to go depends on what it saw last.
  if (is_new || dependency.kind == Dependency::Kind::Sought) entry->second = stamp_of(dependency, own_);
}

void DependencyLog::note_written(const fs::path& path) { written_.insert(name_of(path)); }

void DependencyLog::note_amended(const fs::path& path) {
  std::error_code no_file;
  amended_.try_emplace(name_of(path), fs::file_size(path, no_file));
}

void DependencyLog::forget_search(const fs::path& path) {
  noted_.erase({Dependency::Kind::Sought, name_of(path)});
}

void DependencyLog::add(const DependencyLog& other) {
  noted_.insert(other.noted_.begin(), other.noted_.end());
  written_.insert(other.written_.begin(), other.written_.end());
  amended_.insert(other.amended_.begin(), other.amended_.end());
}

void DependencyLog::add_other_reads(const DependencyLog& other) {
  std::error_code ignored;
  std::set<fs::path> known;
  for (const auto& entry : noted_) {
    if (entry.first.kind == Dependency::Kind::Read) known.insert(fs::canonical(entry.first.path, ignored));
  }
  for (const auto& entry : other.dependencies()) {
    const auto& [kind, name] = entry.first;
    if (kind == Dependency::Kind::Read && !known.contains(fs::canonical(name, ignored))) noted_.insert(entry);
  }
}

Dependencies DependencyLog::dependencies() const {
  Dependencies kept = noted_;
  std::erase_if(kept, [&](const auto& entry) {
    const auto& [kind, name] = entry.first;
    if (kind == Dependency::Kind::Sought && noted_.contains({Dependency::Kind::Read, name})) return true;
    std::error_code no_file;
    if (amended_.contains(name) && amended_.at(name) != fs::file_size(name, no_file)) return true;
    for (fs::path path = name; path.has_relative_path(); path = path.parent_path()) {
      if (written_.contains(path)) return true;
    }
    return false;
  });
  return kept;
}

}  // namespace aicsim
