#pragma once

#include <sys/types.h>

#include <string>

namespace aicsim {

// A nameless file in memory that a child process writes to. Unlike a pipe it never fills or blocks.
class MemoryFile {
 public:
  MemoryFile();
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string text() const;

  [[nodiscard]] off_t size() const;
  // Returns fewer than `count` bytes if the file ends first.
  [[nodiscard]] std::string read(off_t offset, off_t count) const;

  void clear() const;
  // Frees the bytes before `offset`, which then read as zeros. The others keep their offsets.
  void free_before(off_t offset) const;
  // Frees all but the last `count` bytes. A writer may go on appending to the file.
  void keep_last(off_t count) const;
  [[nodiscard]] std::string last(off_t count) const;

  // Returns false if the text was not written whole.
  [[nodiscard]] bool append(std::string_view text) const;

 private:
  int descriptor_;
};

}  // namespace aicsim
