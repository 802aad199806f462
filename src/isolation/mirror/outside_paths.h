// Each point (one run of `aicsim sweep` or `compare`) works in a mirror, a private copy of the file system.
// These are the rules for its system calls whose paths lie outside the mirror. They get the real files, but:
//
//   `cd /data` leads to the mirror of /data, so that relative paths stay private;
//   a file that the point has changed in its mirror is read from there. So the compiler, which runs in the
//   real folder, finds a header that --setup wrote.
#pragma once

#include <map>
#include <set>

#include "isolation/mirror/file_calls.h"
#include "isolation/mirror/own_files.h"

namespace aicsim {

// All paths given to this class are absolute. Each names the real file, never its copy in the mirror.
class OutsidePaths {
 public:
  explicit OutsidePaths(const OwnFiles& own) : own_(own) {}

  // Notes that the point writes, makes or removes its own copy of a file.
  void note_private_change(const std::filesystem::path& path);
  // Checks a call that changes a real file. Throws if it would change a file of the user's through a relative
  // path, as it can after fchdir.
  void check_real_change(const FileCall& call);

  // Whether the call reads something that the point has changed in its mirror.
  [[nodiscard]] bool reads_private_change(const FileCall& call) const;
  // Tells whether the call is a chdir that should lead into the mirror.
  [[nodiscard]] bool enters_users_folder(const FileCall& call) const;

 private:
  [[nodiscard]] bool is_temporary(const std::filesystem::path& resolved) const;

  const OwnFiles& own_;
  std::set<std::filesystem::path> changed_;
  std::set<std::filesystem::path> made_;  // real files and folders that the point made
  // `mkdir -p /a/b` asks to make /a, enters it, and makes b by a relative path. This holds /a, by thread.
  std::map<pid_t, std::filesystem::path> making_parents_;
};

}  // namespace aicsim
