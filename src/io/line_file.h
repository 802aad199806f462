// A file that grows by whole lines, with one writer at a time, on a local or a network file system. Every
// failure throws a Fault of kind BadInput that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>

namespace aicsim {

class LineFile {
 public:
  // The position of a line in the file, without its newline.
  struct Extent {
    int64_t offset = 0;
    size_t size = 0;
  };

  // Opens or creates the file, and locks it. If another process holds the lock, calls `before_waiting` and
  // waits. POSIX drops the lock if this process opens and closes the file in any other way.
  LineFile(std::filesystem::path path, const std::function<void()>& before_waiting);
  ~LineFile();
  LineFile(const LineFile&) = delete;
  LineFile& operator=(const LineFile&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // A line may be too long to hold in memory, so it is read and written through streams.
  void for_each_line(const std::function<void(Extent)>& visit) const;
  void read(Extent extent, const std::function<void(std::istream&)>& take) const;
  void copy(Extent extent, std::ostream& out) const;
  // Adds all that `write` writes, and a newline, or else nothing.
  Extent append(const std::function<void(std::ostream&)>& write);

  [[nodiscard]] std::string text(Extent extent) const;
  void cut_at(int64_t offset);

 private:
  class Reader;
  class Appender;

  [[nodiscard]] bool open_and_lock(const std::function<void()>& before_waiting);
  [[noreturn]] void fail(std::string_view cause) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

}  // namespace aicsim
