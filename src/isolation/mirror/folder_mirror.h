// A mirror is a private copy of the whole file system, made a name at a time as system calls ask for it. Each
// point (one run of `aicsim sweep` or `compare`) works in the mirror of the current folder, so its relative
// paths, "../" included, never lead to the user's files.
//
// Just before a call, the mirror walks the call's path and adds what is still missing:
//
//   a folder            an empty folder, which gets all its names when it is first listed
//   a file              a placeholder with the original's size, mode and date, but no data on disk
//   a symbolic link     the same link, with an absolute target redirected into the mirror
//   a device or a pipe  a link to the original
//
// A placeholder gets its contents when they are first needed. A large file that is only read is never copied:
// for the length of that one call, a link to the original takes the placeholder's place.
#pragma once

#include <sys/stat.h>

#include <map>
#include <set>

#include "isolation/mirror/dependencies.h"
#include "isolation/mirror/file_calls.h"
#include "isolation/mirror/outside_paths.h"

namespace aicsim {

class FolderMirror {
 public:
  // `scratch` is an empty folder, and `folder` the one to start in.
  FolderMirror(const std::filesystem::path& scratch, const std::filesystem::path& folder,
               const OwnFiles& own);

  // These are the folders of the mirror that stand for "/" and for the folder to start in.
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  // Makes the mirror ready for the call, and notes which of the user's files the call depends on. If the plan
  // has `runs_alone`, finish_call() must follow. Throws if the mirror cannot serve the call. `is_guest` is
  // set for calls by the --setup command or the user's program; aicsim and its tools use the real folders.
  CallPlan prepare(const FileCall& call, bool is_guest, DependencyLog& log);
  void finish_call();

 private:
  // A folder that has not been listed yet.
  struct LazyFolder {
    std::filesystem::path original;
    std::set<std::string> known_names;  // names mirrored or made, which are not mirrored again if removed
  };

  // A file that holds, or will hold, an original's contents.
  struct MirroredFile {
    enum class State : uint8_t { Placeholder, Copy, HardLink };

    std::filesystem::path original;
    State state = State::Placeholder;
  };

  // Where a path ends in the mirror.
  struct Entry {
    std::filesystem::path path;
    struct stat status {};  // all zeros if there is no such file
  };

  // Mirrors each name on the path. Returns nothing if the path leaves the mirror, or a folder is missing.
  std::optional<Entry> resolve(const std::filesystem::path& path, FileUse use, bool follows_link,
                               DependencyLog& log);
  Entry look_up(const Entry& folder, const std::string& name);
  void add(const std::filesystem::path& original, const std::filesystem::path& path);
  std::optional<std::filesystem::path> follow(const std::filesystem::path& link);
  void list(const Entry& folder);

  bool serve(const Entry& entry, const FileCall& call, DependencyLog& log);
  bool serve_file(const Entry& entry, MirroredFile& file, const FileCall& call);
  void prepare_transfer(const FileCall& call, bool is_guest, DependencyLog& log);
  void prepare_outside(const FileCall& call, bool is_guest, DependencyLog& log);
  void copy_whole(const Entry& entry, DependencyLog& log);
  void lend(const Entry& entry, const std::filesystem::path& original);
  void retire(const Entry& entry);

  [[nodiscard]] std::filesystem::path original_of(const std::filesystem::path& path) const;

  const OwnFiles& own_;
  OutsidePaths outside_{own_};
  std::filesystem::path scratch_;
  std::filesystem::path root_;
  std::filesystem::path folder_;
  // These two maps are keyed by inode, so that a rename does not affect them.
  std::map<ino_t, LazyFolder> lazy_folders_;
  std::map<ino_t, MirroredFile> files_;
  std::optional<std::filesystem::path> lent_;  // the placeholder that a link replaces for now
  std::set<std::filesystem::path> ever_lent_;  // every original that such a link has led to
};

// Removes `scratch` with all that a mirror made in it, even folders that the point made read-only.
void remove_mirror(const std::filesystem::path& scratch);

}  // namespace aicsim
