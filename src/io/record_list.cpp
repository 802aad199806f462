#include "io/record_list.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "io/files.h"

namespace aicsim {
namespace {

constexpr size_t kChunkBytes = 1 << 20;

// Returns the descriptor of a new file that has no name, or -1.
int open_nameless_file() try {
  const TemporaryFolder folder;
  return open((folder.path() / "records").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
} catch (const std::exception&) {
  return -1;
}

}  // namespace

// A mapping keeps the file without a descriptor, of which a comparison of many runs would have too few.
bool RecordList::Chunk::move_to_file() {
  const int file = open_nameless_file();
  if (file < 0) return false;
  const size_t size = held.size();
  const bool is_written = std::cmp_equal(write(file, held.data(), size), size);
  void* const bytes = is_written ? mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
  close(file);
  if (bytes == MAP_FAILED) return false;
  mapped.reset(static_cast<char*>(bytes), [size](char* start) { munmap(start, size); });
  held.clear();
  return true;
}

void RecordList::push_back(std::string_view record) {
  if (chunks_.empty() || chunks_.back().held.size() >= kChunkBytes) {
    Chunk next{.first = size()};
    if (!chunks_.empty() && chunks_.back().move_to_file()) next.held.swap(chunks_.back().held);
    chunks_.push_back(std::move(next));
  }
  Chunk& chunk = chunks_.back();
  chunk.held += record;
  chunk.ends.push_back(static_cast<uint32_t>(chunk.held.size()));
}

std::string RecordList::operator[](size_t index) const {
  const size_t position = std::ranges::upper_bound(chunks_, index, {}, &Chunk::first) - chunks_.begin() - 1;
  const Chunk& chunk = chunks_[position];
  if (const size_t left = std::exchange(resident_, position); left != position && left < chunks_.size()) {
    if (chunks_[left].mapped) madvise(chunks_[left].mapped.get(), chunks_[left].ends.back(), MADV_DONTNEED);
  }

  const char* const bytes = chunk.mapped ? chunk.mapped.get() : chunk.held.data();
  const size_t nth = index - chunk.first;
  return {bytes + (nth == 0 ? 0 : chunk.ends[nth - 1]), bytes + chunk.ends[nth]};
}

}  // namespace aicsim
