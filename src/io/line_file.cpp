#include "io/line_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "diag/finding.h"
#include "io/files.h"
#include "io/held_signals.h"

namespace aicsim {
namespace {

constexpr int64_t kReadAtOnce = 1 << 20;

std::string cannot(std::string_view action) {
  return fmt::format("cannot {}: {}", action, std::strerror(errno));
}

}  // namespace

LineFile::LineFile(std::filesystem::path path, const std::function<void()>& before_waiting)
    : path_(std::move(path)) {
  try {
    while (!open_and_lock(before_waiting)) close(descriptor_);
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

LineFile::~LineFile() { close(descriptor_); }

// Returns false if the last writer replaced the file before unlocking it. Unlike flock, an fcntl lock is not
// inherited, so it ends with the process that took it.
bool LineFile::open_and_lock(const std::function<void()>& before_waiting) {
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
  if (descriptor_ < 0) fail(cannot("write"));
  const struct flock whole { .l_type = F_WRLCK };
  if (fcntl(descriptor_, F_SETLK, &whole) != 0 && (errno == EACCES || errno == EAGAIN)) {
    before_waiting();
    TEMP_FAILURE_RETRY(fcntl(descriptor_, F_SETLKW, &whole));
  }
  struct stat opened {};
  struct stat named {};
  if (fstat(descriptor_, &opened) != 0) fail(cannot("read"));
  if (!S_ISREG(opened.st_mode)) fail("cannot write: not a regular file");
  size_ = opened.st_size;
  return stat(path_.c_str(), &named) == 0 && named.st_ino == opened.st_ino;
}

void LineFile::for_each_line(const std::function<void(std::string_view, Extent)>& visit) const {
  std::string unvisited;
  int64_t start = 0;
  for (int64_t next = 0; next < size_; next += kReadAtOnce) {
    unvisited += read({next, static_cast<size_t>(std::min(kReadAtOnce, size_ - next))});
    if (next + kReadAtOnce >= size_ && !unvisited.ends_with('\n')) unvisited += '\n';
    std::string_view rest = unvisited;
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      visit(rest.substr(0, end), {start, end});
      start += static_cast<int64_t>(end) + 1;
      rest.remove_prefix(end + 1);
    }
    if (rest.size() > kLargestTextFile) fail(fmt::format("has a line of over {} bytes", kLargestTextFile));
    unvisited.erase(0, unvisited.size() - rest.size());
  }
}

std::string LineFile::read(Extent extent) const {
  std::string text(extent.size, '\0');
  const ssize_t count = pread(descriptor_, text.data(), text.size(), extent.offset);
  if (count != std::ssize(text)) fail(count < 0 ? cannot("read") : "was cut short by another program");
  return text;
}

LineFile::Extent LineFile::append(std::string_view line) {
  const HeldSignals held{SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
  const bool lacks_end = size_ > 0 && read({size_ - 1, 1}) != "\n";
  const std::string text = fmt::format("{}{}\n", lacks_end ? "\n" : "", line);
  for (ssize_t done = 0; done < std::ssize(text);) {
    const ssize_t count = pwrite(descriptor_, text.data() + done, text.size() - done, size_ + done);
    if (count < 0) {
      const std::string cause = cannot("write");
      cut_at(size_);
      fail(cause);
    }
    done += count;
  }
  size_ += std::ssize(text);
  return {size_ - std::ssize(line) - 1, line.size()};
}

void LineFile::cut_at(int64_t offset) {
  if (ftruncate(descriptor_, offset) != 0) fail(cannot("write"));
  size_ = offset;
}

void LineFile::fail(std::string_view cause) const {
  throw Fault(FindingKind::BadInput, "{}: {}", path_.string(), cause);
}

}  // namespace aicsim
