// Decodes the Linux system calls that name a file into what each is about to do with the file.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace aicsim {

enum class FileUse : uint8_t {
  Look,       // stat, access, readlink
  Enter,      // chdir
  List,       // getdents
  Read,       // an open for reading only
  Execute,    // execve
  Edit,       // an open for reading and writing
  Amend,      // a change that keeps the rest of the file: append, truncate, chmod
  Overwrite,  // an open that empties the file
  Create,     // fails if the name exists: mkdir, symlink, O_EXCL
  Remove,     // unlink, rmdir
  Move,       // the source of rename
  Replace,    // the destination of rename
  Link,       // the source of link
};

// Tells whether the use leaves the file and its name as they are.
constexpr bool is_read_only(FileUse use) { return use <= FileUse::Execute; }

enum class FileNaming : uint8_t {
  Absolute,    // an absolute path, or a name relative to an open folder, as in `rm -r /tmp/x`
  Relative,    // relative to the current folder
  Descriptor,  // the file is open already: fchmod, or "/dev/fd/3"
};

struct FileCall {
  FileUse use = FileUse::Look;
  std::filesystem::path path;  // absolute, with its ".." and symbolic links not yet resolved
  bool follows_link = true;    // whether a link in the path's last part is followed
  std::optional<std::filesystem::path> destination;  // the second path of a Move or a Link
  FileNaming naming = FileNaming::Absolute;
  FileNaming destination_naming = FileNaming::Absolute;
  std::optional<size_t> path_argument;  // the position of the path among the call's arguments
  pid_t thread = 0;
};

// How a call is to be carried out.
struct CallPlan {
  bool runs_alone = false;                    // no other file call starts until this one has ended
  std::optional<std::filesystem::path> path;  // replaces the call's path argument
};

// Returns the numbers of the system calls that name a file, on this architecture.
std::vector<uint32_t> file_call_numbers();

// Decodes the call at which a traced thread has stopped. Returns nothing if the call names no file that
// Linux would find, as with a null path, or if it only asks about a file that is open already.
std::optional<FileCall> decode_file_call(pid_t thread, uint64_t number, std::span<const uint64_t> arguments);

}  // namespace aicsim
