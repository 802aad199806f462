#include "toolchain/watched_files.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>

#include "io/files.h"
#include "io/lines.h"
#include "toolchain/cache.h"
#include "toolchain/source/source_files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr size_t kKeptMemos = 1024;

bool is_plain_file(const std::string& path, struct stat& status) {
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

bool changed_since(const std::string& path, std::chrono::system_clock::time_point start) {
  struct stat status {};
  return !is_plain_file(path, status) ||
         std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec) >
             start.time_since_epoch();
}

std::string stamp_from(const struct stat& status) {
  return fmt::format("{} {}.{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

// The inode tells apart two headers that parallel runs write under one name within one tick of the clock.
std::string digest_of_stamps(const std::vector<std::string>& paths) {
  std::string stamps;
  for (const std::string& path : paths) {
    struct stat status {};
    stamps += path + '\0';
    if (is_plain_file(path, status)) stamps += fmt::format("{} {}", stamp_from(status), status.st_ino);
    stamps += '\0';
  }
  return digest({stamps});
}

}  // namespace

std::string file_stamp(const std::string& path) {
  struct stat status {};
  return is_plain_file(path, status) ? stamp_from(status) : "";
}

void WatchedFiles::add_name(const std::string& name) {
  if (!name.empty()) (name.starts_with('/') ? files_ : names_).insert(name);
}

void WatchedFiles::add_names_in(const std::string& path) {
  if (!scanned_.insert(path).second || file_stamp(path).empty()) return;
  for (const std::string& name : included_names(read_file(path))) add_name(name);
}

void WatchedFiles::add_source(const std::string& path) {
  // #line can name a file that is not there.
  if (!scanned_.insert(path).second || file_stamp(path).empty()) return;
  files_.insert(path);
  // Add the name under which the file was included, since a macro may have put that name together.
  for (const std::string& folder : folders_) {
    if (path.starts_with(folder + '/')) add_name(path.substr(folder.size() + 1));
  }
  const std::string text = read_file(path);
  const fs::path beside = fs::path(path).parent_path();
  for (const std::string& name : included_names(text)) {
    add_name(name);
    if (text.find('"' + name + '"') != std::string::npos) files_.insert(beside / name);
  }
  if (includes_by_macro(text)) add_folder(beside.empty() ? "." : beside);
}

void WatchedFiles::add_names_in_macros(std::string_view text) {
  for (const std::string_view line : lines_of(text)) {
    const size_t open = line.find_first_of("\"<", line.find("define"));
    if (open == std::string_view::npos) continue;
    add_name(std::string(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1)));
  }
}

void WatchedFiles::add(const WatchedFiles& other) {
  files_.insert(other.files_.begin(), other.files_.end());
  folders_.insert(other.folders_.begin(), other.folders_.end());
  names_.insert(other.names_.begin(), other.names_.end());
}

std::vector<std::string> WatchedFiles::existing(const SourceFiles& keyed) const {
  std::set<std::string> paths = files_;
  for (const std::string& folder : folders_) {
    // Few of the names are in any one folder, and one listing is quicker than asking for each.
    std::set<std::string, std::less<>> entries{".", ".."};
    std::error_code unreadable;
    for (fs::directory_iterator next(folder, unreadable); next != end(next); next.increment(unreadable))
      entries.insert(next->path().filename());
    for (const std::string& name : names_) {
      if (entries.contains(std::string_view(name).substr(0, name.find('/'))))
        paths.insert(folder + '/' + name);
    }
  }
  std::vector<std::string> found;
  for (const std::string& path : paths) {
    if (!file_stamp(path).empty() && !keyed.contains(path) && !keyed.contains(header_name(path)))
      found.push_back(path);
  }
  return found;
}

// Writes a cache file whose fields each end with a zero byte: the result, a digest of the stamps, then three
// lists that each end with an empty field.
void WatchedFiles::remember(const std::string& key, const std::string& result,
                            const SourceFiles& keyed) const {
  const std::vector<std::string> paths = existing(keyed);
  std::string text = result + '\0' + digest_of_stamps(paths) + '\0';
  if (std::ranges::any_of(paths, [&](const std::string& path) { return changed_since(path, start_); }))
    return;
  for (const auto* list : {&files_, &folders_, &names_}) {
    for (const std::string& item : *list) {
      if (!item.empty()) text += item.substr(0, item.find('\0')) + '\0';
    }
    text += '\0';
  }
  const CacheFolder memos("memos", kKeptMemos);
  const bool is_new = !memos.has(key);
  write_file(memos / key, text);
  if (is_new) memos.trim();
}

std::optional<WatchedFiles::Memo> WatchedFiles::recall(const std::string& key, const SourceFiles& keyed) {
  const CacheFolder memos("memos", kKeptMemos);
  if (!memos.has(key)) return std::nullopt;
  std::istringstream fields(read_file(memos / key));
  Memo memo;
  std::string stamps;
  std::getline(fields, memo.result, '\0');
  std::getline(fields, stamps, '\0');
  for (auto* list : {&memo.watched.files_, &memo.watched.folders_, &memo.watched.names_}) {
    for (std::string item; std::getline(fields, item, '\0') && !item.empty();)
      list->insert(list->end(), item);
  }
  if (digest_of_stamps(memo.watched.existing(keyed)) != stamps) return std::nullopt;
  return memo;
}

}  // namespace aicsim
