#include "toolchain/cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>

#include "diag/finding.h"
#include "io/files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr uint32_t kUsualCacheMebibytes = 2048;
// Nobody locks a temporary file or folder, so it is kept until it has been untouched for this long.
constexpr std::chrono::minutes kGrace{10};

fs::path configured_cache_path() {
  for (const auto& [variable, below] :
       {std::pair{"AICSIM_CACHE", ""}, {"XDG_CACHE_HOME", "aicsim"}, {"HOME", ".cache/aicsim"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::absolute(value) / below;
  }
  throw Fault(FindingKind::Incomplete, "no folder for compiled programs: set AICSIM_CACHE or HOME");
}

uintmax_t size_limit() {
  const char* const variable = std::getenv("AICSIM_CACHE_MB");
  const std::string_view text = variable != nullptr ? variable : "";
  uint32_t mebibytes = kUsualCacheMebibytes;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), mebibytes);
  if (!text.empty() && (error != std::errc() || end != text.end())) {
    throw Fault(FindingKind::BadInput, "AICSIM_CACHE_MB: expected a whole number, found '{}'", text);
  }
  return uintmax_t{mebibytes} << 20;
}

// Each entry has one byte of a shared file to lock, whether or not the entry exists yet. A process that uses
// the entry takes a read lock, and one that removes it takes a write lock.
class EntryLocks {
 public:
  explicit EntryLocks(const fs::path& root)
      : descriptor_(open((root / "locks").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE)) {}
  ~EntryLocks() { close(descriptor_); }
  EntryLocks(const EntryLocks&) = delete;
  EntryLocks& operator=(const EntryLocks&) = delete;

  void share(const fs::path& entry) const { TEMP_FAILURE_RETRY(lock(entry, F_OFD_SETLKW, F_RDLCK)); }
  [[nodiscard]] bool take(const fs::path& entry) const { return lock(entry, F_OFD_SETLK, F_WRLCK) == 0; }

 private:
  [[nodiscard]] int lock(const fs::path& entry, int command, short type) const {
    const auto place = static_cast<uint32_t>(std::hash<std::string>()(entry.filename()));
    const struct flock byte { .l_type = type, .l_start = place, .l_len = 1 };
    return fcntl(descriptor_, command, &byte);
  }

  int descriptor_;
};

void hold(const fs::path& entry) {
  // A forked child takes its own locks: through an inherited descriptor they would outlast it.
  static std::map<std::pair<pid_t, fs::path>, EntryLocks> by_cache;
  static std::mutex by_cache_mutex;
  const std::lock_guard lock(by_cache_mutex);
  const fs::path root = entry.parent_path().parent_path();
  by_cache.try_emplace({getpid(), root}, root).first->second.share(entry);
}

struct CacheEntry {
  fs::path path;
  fs::file_time_type used;
  uintmax_t size = 0;

  [[nodiscard]] bool may_be_unfinished() const {
    return (path.extension() == ".partial" || path.filename().string().starts_with("aicsim-")) &&
           used > fs::file_time_type::clock::now() - kGrace;
  }
};

// Other runs may remove files at any time, so errors are ignored.
template <class Iterator = fs::directory_iterator>
std::vector<fs::path> contents_of(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code gone;
  for (Iterator next(folder, gone); next != Iterator(); next.increment(gone)) paths.push_back(*next);
  return paths;
}

CacheEntry measure_entry(const fs::path& path) {
  std::error_code gone;
  CacheEntry entry{path, fs::last_write_time(path, gone)};
  for (const fs::path& file : fs::is_directory(path, gone)
                                  ? contents_of<fs::recursive_directory_iterator>(path)
                                  : std::vector{path}) {
    const uintmax_t size = fs::file_size(file, gone);
    if (!gone) entry.size += size;
  }
  return entry;
}

}  // namespace

std::string digest(const std::vector<std::string>& parts) {
  boost::uuids::uuid chain{};
  for (const std::string& part : parts)
    chain = boost::uuids::name_generator_sha1(chain)(part.data(), part.size());
  return to_string(chain);
}

// The subfolder "aicsim-1" keeps trim() away from whatever else is in a folder that the user chose.
fs::path cache_root() { return configured_cache_path() / "aicsim-1"; }

CacheFolder::CacheFolder(std::string_view name, size_t capacity)
    : folder_(cache_root() / name), capacity_(capacity) {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) {
    throw Fault(FindingKind::Incomplete,
                "{}: cannot create the cache: {}; set AICSIM_CACHE to a writable folder",
                configured_cache_path().string(), error.message());
  }
}

bool CacheFolder::has(const std::string& entry) const {
  hold(folder_ / entry);
  utimensat(AT_FDCWD, (folder_ / entry).c_str(), nullptr, 0);
  return fs::exists(folder_ / entry);
}

void CacheFolder::put(const std::string& entry, const fs::path& made) const {
  hold(folder_ / entry);
  fs::rename(made, folder_ / entry);
  trim();
}

void CacheFolder::keep(const std::string& entry, std::string_view contents) const {
  if (has(entry)) return;
  write_file(folder_ / entry, contents);
  trim();
}

fs::path CacheFolder::keep_folder(const std::string& entry,
                                  const std::function<void(const fs::path&)>& fill) const {
  const FolderLock lock(folder_);
  if (has(entry)) return folder_ / entry;
  const TemporaryFolder work(folder_);
  fs::create_directory(work.path() / entry);
  fill(work.path() / entry);
  put(entry, work.path() / entry);
  return folder_ / entry;
}

void CacheFolder::trim() const {
  const uintmax_t limit = size_limit();
  std::vector<CacheEntry> entries;
  for (const fs::path& folder : contents_of(folder_.parent_path())) {
    std::ranges::transform(contents_of(folder), std::back_inserter(entries), measure_entry);
  }
  std::ranges::sort(entries, {}, &CacheEntry::used);
  const auto is_own = [&](const CacheEntry& entry) { return entry.path.parent_path() == folder_; };
  size_t count = std::ranges::count_if(entries, is_own);
  uintmax_t size = 0;
  for (const CacheEntry& entry : entries) size += entry.size;

  const EntryLocks locks(folder_.parent_path());
  for (const CacheEntry& entry : entries) {
    const bool is_excess = size > limit || (count > capacity_ && is_own(entry));
    if (!is_excess || entry.may_be_unfinished() || !locks.take(entry.path)) continue;
    std::error_code gone;
    fs::remove_all(entry.path, gone);
    size -= entry.size;
    if (is_own(entry)) --count;
  }
}

FolderLock::FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  flock(descriptor_, LOCK_EX);
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace aicsim
