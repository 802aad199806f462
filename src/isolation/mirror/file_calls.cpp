#include "isolation/mirror/file_calls.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>

#include "diag/finding.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

constexpr int kNoArgument = -1;
// Older headers lack these calls, whose numbers are the same on every architecture.
constexpr uint32_t kFaccessat2 = 439;
constexpr uint32_t kFchmodat2 = 452;

// The positions of the arguments that name one file. With no path, the descriptor is that of the file itself.
struct PathArguments {
  int descriptor = kNoArgument;
  int path = kNoArgument;
};

enum class LinkRule : uint8_t {
  Follows,
  Stops,
  ByAtFlags,    // follows a final symbolic link, unless AT_SYMLINK_NOFOLLOW is given
  ByLinkFlags,  // stops at a final symbolic link, unless AT_SYMLINK_FOLLOW is given
  ByOpenFlags,  // open's flags decide whether a link is followed, and also the FileUse
};

struct CallShape {
  uint32_t number;
  FileUse use;
  PathArguments file;
  LinkRule rule = LinkRule::Follows;
  int flags = kNoArgument;
  PathArguments destination;
};

const std::vector<CallShape>& call_shapes() {
  using enum FileUse;
  using enum LinkRule;
  constexpr PathArguments kPath{.path = 0};
  constexpr PathArguments kSecondPath{.path = 1};
  constexpr PathArguments kAtPath{0, 1};
  constexpr PathArguments kDescriptor{.descriptor = 0};
  // clang-format off
  static const std::vector<CallShape> shapes{
      {SYS_openat, Read, kAtPath, ByOpenFlags, 2},
      {SYS_newfstatat, Look, kAtPath, ByAtFlags, 3},
      {SYS_statx, Look, kAtPath, ByAtFlags, 2},
      {SYS_faccessat, Look, kAtPath},
      {kFaccessat2, Look, kAtPath, ByAtFlags, 3},
      {SYS_readlinkat, Look, kAtPath, Stops},
      {SYS_statfs, Look, kPath},
      {SYS_chdir, Enter, kPath},
      {SYS_getdents64, List, kDescriptor},
      {SYS_execve, Execute, kPath},
      {SYS_execveat, Execute, kAtPath, ByAtFlags, 4},
      {SYS_truncate, Amend, kPath},
      {SYS_fchmod, Amend, kDescriptor},
      {SYS_fchmodat, Amend, kAtPath},
      {kFchmodat2, Amend, kAtPath, ByAtFlags, 3},
      {SYS_fchown, Amend, kDescriptor},
      {SYS_fchownat, Amend, kAtPath, ByAtFlags, 4},
      {SYS_utimensat, Amend, kAtPath, ByAtFlags, 3},
      {SYS_setxattr, Amend, kPath},
      {SYS_lsetxattr, Amend, kPath, Stops},
      {SYS_fsetxattr, Amend, kDescriptor},
      {SYS_fremovexattr, Amend, kDescriptor},
      {SYS_mkdirat, Create, kAtPath, Stops},
      {SYS_mknodat, Create, kAtPath, Stops},
      {SYS_symlinkat, Create, {1, 2}, Stops},
      {SYS_unlinkat, Remove, kAtPath, Stops},
      {SYS_renameat, Move, kAtPath, Stops, kNoArgument, {2, 3}},
      {SYS_renameat2, Move, kAtPath, Stops, kNoArgument, {2, 3}},
      {SYS_linkat, Link, kAtPath, ByLinkFlags, 4, {2, 3}},
      {SYS_inotify_add_watch, Look, kSecondPath},
#ifdef SYS_open  // x86-64 keeps these older calls, which AArch64 never had
      {SYS_open, Read, kPath, ByOpenFlags, 1},
      {SYS_creat, Overwrite, kPath},
      {SYS_stat, Look, kPath},
      {SYS_lstat, Look, kPath, Stops},
      {SYS_access, Look, kPath},
      {SYS_readlink, Look, kPath, Stops},
      {SYS_getdents, List, kDescriptor},
      {SYS_chmod, Amend, kPath},
      {SYS_chown, Amend, kPath},
      {SYS_lchown, Amend, kPath, Stops},
      {SYS_utime, Amend, kPath},
      {SYS_utimes, Amend, kPath},
      {SYS_futimesat, Amend, kAtPath},
      {SYS_mkdir, Create, kPath, Stops},
      {SYS_mknod, Create, kPath, Stops},
      {SYS_symlink, Create, kSecondPath, Stops},
      {SYS_unlink, Remove, kPath, Stops},
      {SYS_rmdir, Remove, kPath, Stops},
      {SYS_rename, Move, kPath, Stops, kNoArgument, kSecondPath},
      {SYS_link, Link, kPath, Stops, kNoArgument, kSecondPath},
#endif
  };
  // clang-format on
  return shapes;
}

FileUse use_of_open(uint64_t flags) {
  if ((flags & O_PATH) != 0) return FileUse::Look;
  if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) return FileUse::Create;
  if ((flags & O_DIRECTORY) != 0) return FileUse::Look;  // O_TMPFILE includes this flag
  if ((flags & O_TRUNC) != 0) return FileUse::Overwrite;
  if ((flags & O_ACCMODE) == O_WRONLY) return FileUse::Amend;
  return (flags & (O_RDWR | O_CREAT)) != 0 ? FileUse::Edit : FileUse::Read;
}

bool follows_link(LinkRule rule, uint64_t flags) {
  switch (rule) {
    case LinkRule::Follows: return true;
    case LinkRule::Stops: return false;
    case LinkRule::ByAtFlags: return (flags & AT_SYMLINK_NOFOLLOW) == 0;
    case LinkRule::ByLinkFlags: return (flags & AT_SYMLINK_FOLLOW) != 0;
    case LinkRule::ByOpenFlags: return (flags & O_NOFOLLOW) == 0 && use_of_open(flags) != FileUse::Create;
  }
  return true;
}

// Returns the path behind a thread's /proc entry, such as "cwd" or "fd/3", or nothing for a pipe.
std::optional<fs::path> open_file_of(pid_t thread, std::string_view entry) {
  std::error_code error;
  fs::path file = fs::read_symlink(fmt::format("/proc/{}/{}", thread, entry), error);
  if (error == std::errc::permission_denied) {
    throw Fault(FindingKind::Incomplete, "the point started a program that forbids tracing its file calls");
  }
  const bool has_path = file.is_absolute() && !file.native().starts_with("/memfd:");
  return has_path ? std::optional(std::move(file)) : std::nullopt;
}

// Reads a traced thread's C string in aligned words, so that no read crosses into a page beyond the string.
std::optional<std::string> text_in_thread(pid_t thread, uint64_t address) {
  std::string text;
  const size_t skipped = address % sizeof(long);
  while (text.size() < PATH_MAX + skipped) {
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, thread, address - skipped + text.size(), nullptr);
    if (errno != 0) break;
    const size_t unsearched = std::max(text.size(), skipped);
    text.append(reinterpret_cast<const char*>(&word), sizeof(word));
    if (const size_t end = text.find('\0', unsearched); end != std::string::npos)
      return text.substr(skipped, end - skipped);
  }
  open_file_of(thread, "cwd");  // throws if the read failed because the thread forbids tracing
  return std::nullopt;
}

struct NamedFile {
  fs::path path;
  FileNaming naming = FileNaming::Absolute;
};

// "/proc/self/cwd/x.bin" and "/dev/fd/3/x.bin" start from one of the thread's open files.
std::optional<NamedFile> resolve_absolute(pid_t thread, std::string_view name) {
  for (const auto& [prefix, entry] :
       {std::pair{"/proc/self/cwd", "cwd"}, {"/proc/self/fd/", "fd/"}, {"/dev/fd/", "fd/"}}) {
    if (!name.starts_with(prefix)) continue;
    name.remove_prefix(std::strlen(prefix));
    const size_t end = std::min(name.find('/'), name.size());
    std::optional<fs::path> file = open_file_of(thread, fmt::format("{}{}", entry, name.substr(0, end)));
    if (!file) return std::nullopt;
    *file += name.substr(end);
    if (std::string_view(entry) == "cwd") return NamedFile{*file, FileNaming::Relative};
    return NamedFile{*file, end == name.size() ? FileNaming::Descriptor : FileNaming::Absolute};
  }
  return NamedFile{name};
}

std::optional<NamedFile> file_named_by(pid_t thread, PathArguments where, std::span<const uint64_t> arguments,
                                       FileUse use) {
  const bool has_name = where.path != kNoArgument && arguments[where.path] != 0;
  const std::optional<std::string> name = has_name ? text_in_thread(thread, arguments[where.path]) : "";
  if (!name || (name->empty() && use == FileUse::Look)) return std::nullopt;
  if (name->starts_with('/')) return resolve_absolute(thread, *name);
  const int base = where.descriptor == kNoArgument ? AT_FDCWD : static_cast<int>(arguments[where.descriptor]);
  if (name->empty() && base == AT_FDCWD) return std::nullopt;
  std::optional<fs::path> file = open_file_of(thread, base == AT_FDCWD ? "cwd" : fmt::format("fd/{}", base));
  if (!file) return std::nullopt;
  if (name->empty()) return NamedFile{*file, FileNaming::Descriptor};
  return NamedFile{*file / *name, base == AT_FDCWD ? FileNaming::Relative : FileNaming::Absolute};
}

}  // namespace

std::vector<uint32_t> file_call_numbers() {
  std::vector<uint32_t> numbers(call_shapes().size());
  std::ranges::transform(call_shapes(), numbers.begin(), &CallShape::number);
  return numbers;
}

std::optional<FileCall> decode_file_call(pid_t thread, uint64_t number, std::span<const uint64_t> arguments) {
  const auto shape = std::ranges::find(call_shapes(), number, &CallShape::number);
  if (shape == call_shapes().end()) return std::nullopt;
  const uint64_t flags = shape->flags == kNoArgument ? 0 : arguments[shape->flags];
  const FileUse use = shape->rule == LinkRule::ByOpenFlags ? use_of_open(flags) : shape->use;
  std::optional<NamedFile> file = file_named_by(thread, shape->file, arguments, use);
  if (!file) return std::nullopt;
  FileCall call{.use = use,
                .path = std::move(file->path),
                .follows_link = follows_link(shape->rule, flags),
                .naming = file->naming,
                .thread = thread};
  if (call.naming != FileNaming::Descriptor) call.path_argument = shape->file.path;
  if (shape->destination.path == kNoArgument) return call;
  file = file_named_by(thread, shape->destination, arguments, use);
  if (!file) return std::nullopt;
  call.destination = std::move(file->path);
  call.destination_naming = file->naming;
  return call;
}

}  // namespace aicsim
