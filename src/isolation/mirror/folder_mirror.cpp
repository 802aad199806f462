#include "isolation/mirror/folder_mirror.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <fstream>

#include "io/files.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

// A file of this size or more is lent: a read gets a link to the original. A smaller file is copied.
constexpr off_t kSmallestLentFile = 1 << 20;
constexpr int kMostLinksInPath = 40;  // as in the Linux kernel

struct stat link_status_of(const fs::path& path) {
  struct stat status {};
  lstat(path.c_str(), &status);
  return status;
}

// Devices, pipes, sockets and the kernel's own folders cannot be mirrored, and hold no data of the user's.
bool is_shared_with_host(const fs::path& original) {
  if (is_within(original, "/proc") || is_within(original, "/sys")) return true;
  const mode_t mode = link_status_of(original).st_mode;
  return S_ISCHR(mode) || S_ISBLK(mode) || S_ISFIFO(mode) || S_ISSOCK(mode);
}

void copy_attributes(const struct stat& status, const fs::path& path) {
  const std::array times{status.st_atim, status.st_mtim};
  utimensat(AT_FDCWD, path.c_str(), times.data(), 0);
  chmod(path.c_str(), status.st_mode & ACCESSPERMS);
}

// Copies into the existing file, so that it keeps its inode.
void copy_contents(const fs::path& original, const fs::path& path) {
  const struct stat before = link_status_of(path);
  fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
  std::error_code error;
  fs::copy_file(original, path, fs::copy_options::overwrite_existing, error);
  if (error) {
    throw Fault(FindingKind::Incomplete, "{}: cannot copy it into the point's folder in {}: {}",
                original.string(), fs::temp_directory_path().string(), error.message());
  }
  copy_attributes(before, path);
}

// Tells whether a call's outcome depends on the file existing. A call that makes the file anew does not.
bool depends_on_presence(FileUse use) {
  return use != FileUse::Overwrite && use != FileUse::Create && use != FileUse::Replace;
}

// Tells whether the call changes the file, whose `mode` is 0 if it is missing. A folder's chmod is no change.
bool changes_entry(FileUse use, mode_t mode) {
  if (is_read_only(use) || use == FileUse::Link) return false;
  if (use == FileUse::Create) return mode == 0;
  if (use == FileUse::Remove || use == FileUse::Move) return mode != 0;
  return use == FileUse::Replace || !S_ISDIR(mode);
}

bool reads_contents(FileUse use) {
  return use == FileUse::Read || use == FileUse::Execute || use == FileUse::Edit;
}

}  // namespace

FolderMirror::FolderMirror(const fs::path& scratch, const fs::path& folder, const OwnFiles& own)
    : own_(own), scratch_(fs::canonical(scratch)), root_(scratch_ / "root") {
  add("/", root_);
  Entry entry{root_, link_status_of(root_)};
  for (const fs::path& name : folder.relative_path()) {
    lazy_folders_.at(entry.status.st_ino).known_names.insert(name);
    entry.path /= name;
    add(original_of(entry.path), entry.path);
    entry.status = link_status_of(entry.path);
  }
  folder_ = entry.path;
}

fs::path FolderMirror::original_of(const fs::path& path) const {
  return path == root_ ? "/" : path.native().substr(root_.native().size());
}

void FolderMirror::add(const fs::path& original, const fs::path& path) {
  struct stat status = link_status_of(original);
  if (is_shared_with_host(original)) {
    fs::create_symlink(original, path);
  } else if (S_ISLNK(status.st_mode)) {
    fs::copy_symlink(original, path);
    follow(path);
  } else if (S_ISDIR(status.st_mode)) {
    fs::create_directory(path);
    lazy_folders_[link_status_of(path).st_ino] = {original};
  } else if (S_ISREG(status.st_mode)) {
    std::ofstream(path).close();
    fs::resize_file(path, status.st_size);
    const bool is_readable = access(original.c_str(), R_OK) == 0;
    if (is_readable) files_[link_status_of(path).st_ino] = {original};
    if (!is_readable) status.st_mode = 0;
    copy_attributes(status, path);
  }
}

// Returns a link's target, after redirecting an absolute one into the mirror. Returns nothing for a device.
std::optional<fs::path> FolderMirror::follow(const fs::path& link) {
  fs::path target = fs::read_symlink(link);
  if (target.is_relative() || is_within(target, root_)) return target;
  if (is_shared_with_host(target)) return std::nullopt;
  target = root_ / target.relative_path();
  fs::create_symlink(target, scratch_ / "link");
  fs::rename(scratch_ / "link", link);
  return target;
}

FolderMirror::Entry FolderMirror::look_up(const Entry& folder, const std::string& name) {
  Entry entry{folder.path / name, link_status_of(folder.path / name)};
  const auto lazy = lazy_folders_.find(folder.status.st_ino);
  if (lazy == lazy_folders_.end() || lazy->second.known_names.contains(name)) return entry;
  if (const fs::path original = lazy->second.original / name;
      entry.status.st_mode == 0 && !own_.holds(original)) {
    add(original, entry.path);
    entry.status = link_status_of(entry.path);
  }
  // A missing name is looked up again next time, as the run may yet make the original by its absolute path.
  if (entry.status.st_mode != 0) lazy->second.known_names.insert(name);
  return entry;
}

void FolderMirror::list(const Entry& folder) {
  const auto lazy = lazy_folders_.find(folder.status.st_ino);
  if (lazy == lazy_folders_.end()) return;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(lazy->second.original, unreadable))
    look_up(folder, entry.path().filename());
  if (!unreadable) lazy_folders_.erase(lazy);
}

std::optional<FolderMirror::Entry> FolderMirror::resolve(const fs::path& path, FileUse use, bool follows_link,
                                                         DependencyLog& log) {
  Entry entry;
  std::deque<fs::path> names;
  const auto go_along = [&](const fs::path& way) {
    const fs::path start = way.is_absolute() ? root_ : entry.path.parent_path();
    const fs::path rest = way.is_absolute() ? original_of(way).relative_path() : way;
    entry = {start, link_status_of(start)};
    names.insert(names.begin(), rest.begin(), rest.end());
  };
  go_along(path);
  for (int links = 0; !names.empty();) {
    const fs::path name = std::move(names.front());
    names.pop_front();
    if (name.empty() || name == ".") continue;
    if (!S_ISDIR(entry.status.st_mode)) {
      log.note(Dependency::Kind::Sought, original_of(entry.path));
      return std::nullopt;
    }
    if (name == ".." && entry.path == root_) {
      if (use == FileUse::Look || use == FileUse::Read) return std::nullopt;
      throw Fault(FindingKind::BadInput, "{}: the path climbs above /", original_of(path).string());
    }
    entry = name == ".." ? Entry{entry.path.parent_path(), link_status_of(entry.path.parent_path())}
                         : look_up(entry, name);
    if (!S_ISLNK(entry.status.st_mode) || (names.empty() && !follows_link)) continue;
    log.note(Dependency::Kind::Sought, original_of(entry.path));
    const std::optional<fs::path> target = follow(entry.path);
    if (!target || ++links > kMostLinksInPath) return std::nullopt;
    go_along(*target);
  }
  return entry;
}

CallPlan FolderMirror::prepare(const FileCall& call, bool is_guest, DependencyLog& log) {
  CallPlan plan;
  if (call.destination) {
    prepare_transfer(call, is_guest, log);
    return plan;
  }
  if (call.path_argument && !is_within(call.path, scratch_) &&
      (outside_.reads_private_change(call) || (is_guest && outside_.enters_users_folder(call)))) {
    plan.path = root_ / call.path.relative_path();
  }
  const fs::path& path = plan.path ? *plan.path : call.path;
  if (!is_within(path, root_)) {
    prepare_outside(call, is_guest, log);
  } else if (const std::optional<Entry> entry = resolve(path, call.use, call.follows_link, log)) {
    plan.runs_alone = serve(*entry, call, log);
  }
  return plan;
}

// Handles a call whose path lies outside the mirror, and which therefore gets the real file.
void FolderMirror::prepare_outside(const FileCall& call, bool is_guest, DependencyLog& log) {
  if (is_within(call.path, scratch_)) return;
  if (!is_read_only(call.use)) {
    // A descriptor that was opened for reading still allows fchmod, and freopen for writing.
    if (call.naming == FileNaming::Descriptor && ever_lent_.contains(call.path)) {
      throw Fault(FindingKind::BadInput,
                  "{}: the point opened this for reading through a relative path, and may not change it "
                  "through that descriptor",
                  call.path.string());
    }
    if (is_guest) outside_.check_real_change(call);
    ever_lent_.erase(call.path.lexically_normal());  // the run asks for the real file
  }
  const struct stat status = link_status_of(call.path);
  if (call.use == FileUse::List) {
    log.note(Dependency::Kind::Listed, call.path);
  } else if (is_read_only(call.use) || S_ISDIR(status.st_mode) || call.use == FileUse::Edit) {
    // Opening an existing file for writing too, or calling mkdir on an existing folder, may change nothing.
    const bool is_read = reads_contents(call.use) && status.st_mode != 0;
    if (call.use == FileUse::Edit && !is_read) return log.note_written(call.path);
    log.note(is_read ? Dependency::Kind::Read : Dependency::Kind::Sought, call.path);
  } else if (status.st_mode != 0 && (call.use == FileUse::Amend || call.use == FileUse::Create)) {
    log.note_amended(call.path);
  } else {
    log.note_written(call.path);
  }
}

bool FolderMirror::serve(const Entry& entry, const FileCall& call, DependencyLog& log) {
  if (changes_entry(call.use, entry.status.st_mode)) outside_.note_private_change(original_of(entry.path));
  const auto file = files_.find(entry.status.st_ino);
  const auto lazy = lazy_folders_.find(entry.status.st_ino);
  fs::path original = original_of(entry.path);
  if (file != files_.end()) original = file->second.original;
  if (lazy != lazy_folders_.end()) original = lazy->second.original;

  if (S_ISREG(entry.status.st_mode) && file == files_.end()) {
    // Either the run made this file, or its original is unreadable, which add() marks with no permissions.
    if (entry.status.st_mode == S_IFREG) log.note(Dependency::Kind::Sought, original);
    return false;
  }
  if (call.use == FileUse::List) {
    log.note(Dependency::Kind::Listed, original);
  } else if (file != files_.end() && reads_contents(call.use)) {
    log.note(Dependency::Kind::Read, original);
  } else if (depends_on_presence(call.use)) {
    log.note(Dependency::Kind::Sought, original);
  }
  if (file != files_.end()) return serve_file(entry, file->second, call);
  // A folder needs all its names before a removal, or Linux would take it for empty, and before a chmod,
  // which may forbid adding them later.
  using enum FileUse;
  if (call.use == List || call.use == Remove || call.use == Replace || call.use == Amend) list(entry);
  return false;
}

bool FolderMirror::serve_file(const Entry& entry, MirroredFile& file, const FileCall& call) {
  using enum FileUse;
  using State = MirroredFile::State;
  if (call.use == Remove || call.use == Replace) retire(entry);
  const bool writes = call.use == Edit || call.use == Amend || call.use == Overwrite;
  if (file.state == State::HardLink && writes) {
    // A write must not reach the user's file through the hard link, so a copy with a new inode replaces it.
    const fs::path copy = scratch_ / "copy";
    add(entry.path, copy);
    copy_contents(entry.path, copy);
    files_[link_status_of(copy).st_ino] = {file.original, State::Copy};
    retire(entry);
    fs::rename(copy, entry.path);
  } else if (call.use == Overwrite) {
    if (truncate(entry.path.c_str(), 0) == 0) files_.erase(entry.status.st_ino);
  } else if (file.state == State::Placeholder) {
    const bool is_large = entry.status.st_size >= kSmallestLentFile;
    // stat must see the same inode as open, or cp concludes that the file was replaced.
    if (is_large && call.follows_link && (call.use == Read || call.use == Look)) {
      lend(entry, file.original);
    } else if (writes || reads_contents(call.use)) {
      copy_contents(file.original, entry.path);
      file.state = State::Copy;
      return false;
    }
    return is_large;  // The call then runs alone, since no other may see the link that lend() makes.
  }
  return false;
}

// Handles a rename or a hard link, either end of which may be outside the mirror.
void FolderMirror::prepare_transfer(const FileCall& call, bool is_guest, DependencyLog& log) {
  const std::array ends{call, FileCall{.use = call.use == FileUse::Move ? FileUse::Replace : FileUse::Create,
                                       .path = *call.destination,
                                       .follows_link = false,
                                       .naming = call.destination_naming,
                                       .thread = call.thread}};
  const bool crosses = is_within(call.path, root_) != is_within(*call.destination, root_);
  for (const FileCall& end : ends) {
    if (is_within(end.path, root_)) {
      const std::optional<Entry> entry = resolve(end.path, end.use, end.follows_link, log);
      if (entry && crosses) copy_whole(*entry, log);
      if (entry) serve(*entry, end, log);
    } else if (end.use != FileUse::Link) {
      prepare_outside(end, is_guest, log);
    } else if (crosses) {
      std::error_code missing;
      const struct stat source =
          link_status_of(end.follows_link ? fs::canonical(end.path, missing) : end.path);
      if (S_ISREG(source.st_mode) && source.st_dev == link_status_of(root_).st_dev)
        files_[source.st_ino] = {end.path, MirroredFile::State::HardLink};
      log.note(Dependency::Kind::Sought, end.path);
    }
  }
}

// Fills in a file or folder that is about to leave the mirror, since nothing could fill it in afterwards.
void FolderMirror::copy_whole(const Entry& entry, DependencyLog& log) {
  if (S_ISREG(entry.status.st_mode)) serve(entry, {.use = FileUse::Edit}, log);
  if (!S_ISDIR(entry.status.st_mode)) return;
  serve(entry, {.use = FileUse::List}, log);
  for (const fs::path& path : fs::directory_iterator(entry.path))
    copy_whole({path, link_status_of(path)}, log);
}

void FolderMirror::lend(const Entry& entry, const fs::path& original) {
  fs::create_hard_link(entry.path, scratch_ / "stand-in");
  fs::create_symlink(original, scratch_ / "link");
  fs::rename(scratch_ / "link", entry.path);
  lent_ = entry.path;
  ever_lent_.insert(original);
}

void FolderMirror::finish_call() {
  if (lent_) fs::rename(scratch_ / "stand-in", *lent_);
  lent_.reset();
}

// Gives a file that is about to be removed a second name. Otherwise its inode number could go to a new file,
// which `files_` would take for this one.
void FolderMirror::retire(const Entry& entry) {
  const fs::path kept = scratch_ / std::to_string(entry.status.st_ino);
  if (!fs::exists(kept)) fs::create_hard_link(entry.path, kept);
}

void remove_mirror(const fs::path& scratch) {
  std::error_code error;
  fs::remove_all(scratch, error);
  if (!error) return;
  for (fs::recursive_directory_iterator next(scratch, error), end; next != end; next.increment(error)) {
    if (S_ISDIR(link_status_of(*next).st_mode)) chmod(next->path().c_str(), S_IRWXU);
  }
  fs::remove_all(scratch, error);
}

}  // namespace aicsim
