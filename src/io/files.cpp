#include "io/files.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "io/file_stream.h"
#include "io/held_signals.h"
#include "io/whole_file.h"

namespace aicsim {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view action, int error) {
  std::string message = fmt::format("{}: cannot {}: {}", path.string(), action, std::strerror(error));
  if (Shortage::causes(error)) throw Shortage(std::move(message));
  throw Fault({.kind = FindingKind::BadInput, .message = std::move(message)});
}

// Writes straight to `path`. An error message calls the file `name`.
void write_in_place(const fs::path& path, const fs::path& name,
                    const std::function<void(std::ostream&)>& write) {
  std::ofstream out(path, std::ios::binary);
  if (out) write(out);
  out.close();
  if (!out) fail(name, "write", errno);
}

}  // namespace

bool Shortage::causes(int error) {
  return error == ENOSPC || error == EDQUOT || error == EMFILE || error == ENFILE || error == ENOMEM;
}

std::string read_file(const fs::path& path, uint64_t largest_bytes) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail(path, "read", errno);
  std::string contents;
  std::array<char, 1 << 16> chunk{};
  do {
    in.read(chunk.data(), chunk.size());
    if (in.bad()) fail(path, "read", errno);
    contents.append(chunk.data(), in.gcount());
    if (contents.size() > largest_bytes) {
      throw Fault(FindingKind::BadInput, "{}: larger than the limit of {} bytes", path.string(),
                  largest_bytes);
    }
  } while (in);
  return contents;
}

void read_file_stream(const fs::path& path, const std::function<void(std::istream&)>& read) {
  std::ifstream in(path, std::ios::binary);
  if (!in) fail(path, "read", errno);
  in.exceptions(std::ios::badbit);
  try {
    read(in);
  } catch (const std::ios::failure&) {
    fail(path, "read", errno);
  }
}

bool is_written_in_place(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(path, ignored);
  return fs::exists(status) && !fs::is_regular_file(status);
}

bool replace_file(const fs::path& written, const fs::path& path) {
  std::error_code ignored;
  if (const fs::file_status old = fs::status(path, ignored); fs::exists(old)) {
    fs::permissions(written, old.permissions(), ignored);
  }
  return std::rename(written.c_str(), path.c_str()) == 0;
}

void write_whole_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (is_written_in_place(path)) return write_in_place(path, path, write);
  const HeldSignals held{SIGINT, SIGTERM, SIGHUP, SIGXFSZ};  // so that no signal leaves a partial file
  // The name has the id of the thread, since two threads of one process may write the same file.
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), syscall(SYS_gettid));
  try {
    write_in_place(partial, path, write);
    if (!replace_file(partial, path)) fail(path, "write", errno);
  } catch (...) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw;
  }
}

void write_file(const fs::path& path, std::string_view contents) {
  write_whole_file(path, [&](std::ostream& out) { out << contents; });
}

const fs::path& resource_folder() {
  static const fs::path folder = [] {
    // This code lies in bin/aicsim, for which the loader has no name, or in lib/libaicsim.so.
    Dl_info symbol;
    link_map* file = nullptr;
    dladdr1(&folder, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
    const fs::path binary =
        *file->l_name == '\0' ? fs::read_symlink("/proc/self/exe") : fs::canonical(file->l_name);
    return binary.parent_path().parent_path() / "share/aicsim";
  }();
  return folder;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string pattern = parent / "aicsim-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail(parent, "create a folder", errno);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace aicsim
