#include "io/memory_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <utility>

#include "diag/finding.h"
#include "io/files.h"

namespace aicsim {

MemoryFile::MemoryFile() : descriptor_(memfd_create("aicsim", MFD_CLOEXEC)) {
  if (descriptor_ < 0) throw Fault(FindingKind::Incomplete, "cannot open a file: {}", std::strerror(errno));
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::text() const {
  return read_file(fmt::format("/proc/self/fd/{}", descriptor_), std::numeric_limits<uint64_t>::max());
}

void MemoryFile::clear() const {
  if (ftruncate(descriptor_, 0) != 0 || lseek(descriptor_, 0, SEEK_SET) != 0)
    throw Fault(FindingKind::Incomplete, "cannot empty a file: {}", std::strerror(errno));
}

off_t MemoryFile::size() const {
  struct stat status {};
  fstat(descriptor_, &status);
  return status.st_size;
}

std::string MemoryFile::read(off_t offset, off_t count) const {
  std::string text(std::clamp<off_t>(size() - offset, 0, count), '\0');
  text.resize(std::max<ssize_t>(pread(descriptor_, text.data(), text.size(), offset), 0));
  return text;
}

void MemoryFile::free_before(off_t offset) const {
  if (offset > 0) fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, offset);
}

void MemoryFile::keep_last(off_t count) const { free_before(size() - count); }

std::string MemoryFile::last(off_t count) const { return read(std::max<off_t>(size() - count, 0), count); }

bool MemoryFile::append(std::string_view text) const {
  return std::cmp_equal(write(descriptor_, text.data(), text.size()), text.size());
}

}  // namespace aicsim
