#include "io/line_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <istream>
#include <ostream>

#include "diag/finding.h"
#include "io/held_signals.h"

namespace aicsim {
namespace {

constexpr size_t kReadAtOnce = 1 << 16;

std::string cannot(std::string_view action) {
  return fmt::format("cannot {}: {}", action, std::strerror(errno));
}

}  // namespace

class LineFile::Reader final : public std::streambuf {
 public:
  Reader(const LineFile& file, Extent extent) : file_(file), rest_(extent) {}

  // Returns the next bytes, or none at the end.
  std::string& next_piece() {
    piece_ = file_.text({rest_.offset, std::min(rest_.size, kReadAtOnce)});
    rest_ = {rest_.offset + std::ssize(piece_), rest_.size - piece_.size()};
    return piece_;
  }

 private:
  int_type underflow() override {
    if (next_piece().empty()) return traits_type::eof();
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return traits_type::to_int_type(piece_.front());
  }

  const LineFile& file_;
  Extent rest_;
  std::string piece_;
};

// It has no buffer, so it is for writers of large pieces.
class LineFile::Appender final : public std::streambuf {
 public:
  explicit Appender(LineFile& file) : file_(file) {}

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    for (std::streamsize done = 0; done < size;) {
      const ssize_t count = pwrite(file_.descriptor_, bytes + done, size - done, file_.size_);
      if (count < 0) file_.fail(cannot("write"));
      done += count;
      file_.size_ += count;
    }
    return size;
  }

  int_type overflow(int_type letter) override {
    const char byte = traits_type::to_char_type(letter);
    xsputn(&byte, 1);
    return letter;
  }

  LineFile& file_;
};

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

void LineFile::for_each_line(const std::function<void(Extent)>& visit) const {
  Reader reader(*this, {0, static_cast<size_t>(size_)});
  int64_t start = 0;
  const auto end_line = [&](int64_t end) {
    visit({start, static_cast<size_t>(end - start)});
    start = end + 1;
  };
  for (int64_t offset = 0; offset < size_;) {
    const std::string& piece = reader.next_piece();
    for (size_t at = piece.find('\n'); at != std::string::npos; at = piece.find('\n', at + 1))
      end_line(offset + static_cast<int64_t>(at));
    offset += std::ssize(piece);
  }
  if (start < size_) end_line(size_);
}

void LineFile::read(Extent extent, const std::function<void(std::istream&)>& take) const {
  Reader reader(*this, extent);
  std::istream in(&reader);
  in.exceptions(std::ios::badbit);
  take(in);
}

void LineFile::copy(Extent extent, std::ostream& out) const {
  Reader reader(*this, extent);
  for (std::string_view piece; !(piece = reader.next_piece()).empty();) out << piece;
}

std::string LineFile::text(Extent extent) const {
  std::string bytes(extent.size, '\0');
  const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), extent.offset);
  if (count != std::ssize(bytes)) fail(count < 0 ? cannot("read") : "was cut short by another program");
  return bytes;
}

LineFile::Extent LineFile::append(const std::function<void(std::ostream&)>& write) {
  const HeldSignals held{SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
  const int64_t old_size = size_;
  Appender appender(*this);
  std::ostream out(&appender);
  out.exceptions(std::ios::badbit);  // The stream would otherwise swallow the Appender's Fault.
  try {
    if (size_ > 0 && text({size_ - 1, 1}) != "\n") out << '\n';
    const int64_t start = size_;
    write(out);
    out << '\n';
    return {start, static_cast<size_t>(size_ - start - 1)};
  } catch (...) {
    cut_at(old_size);
    throw;
  }
}

void LineFile::cut_at(int64_t offset) {
  if (ftruncate(descriptor_, offset) != 0) fail(cannot("write"));
  size_ = offset;
}

void LineFile::fail(std::string_view cause) const {
  throw Fault(FindingKind::BadInput, "{}: {}", path_.string(), cause);
}

}  // namespace aicsim
