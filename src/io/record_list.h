// A list of byte strings that takes four bytes of memory for each, however long they are. The newest records
// are in memory. Each MiB of older ones is moved to a nameless temporary file, unless that cannot be written.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace aicsim {

class RecordList {
 public:
  [[nodiscard]] size_t size() const {
    return chunks_.empty() ? 0 : chunks_.back().first + chunks_.back().ends.size();
  }
  void push_back(std::string_view record);
  // `index` must be below size().
  [[nodiscard]] std::string operator[](size_t index) const;

 private:
  // Consecutive records.
  struct Chunk {
    size_t first = 0;              // the index of the first record
    std::vector<uint32_t> ends;    // where each record ends among the chunk's bytes
    std::string held;              // the bytes, until they are in a file
    std::shared_ptr<char> mapped;  // that file, which never changes, so copies and forks can share it

    // Returns false, and changes nothing, if the file cannot be written. `held` keeps its memory for reuse.
    bool move_to_file();
  };

  std::vector<Chunk> chunks_;
  // The chunk that was read last, whose pages are resident. So two threads must not read one list at once.
  mutable size_t resident_ = 0;
};

}  // namespace aicsim
