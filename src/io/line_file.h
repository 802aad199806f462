// A file that grows by whole lines, with one writer at a time, on a local or a network file system. Every
// failure throws a Fault of kind BadInput that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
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

  void for_each_line(const std::function<void(std::string_view, Extent)>& visit) const;
  [[nodiscard]] std::string read(Extent extent) const;

  // Adds all of the line or none of it.
  Extent append(std::string_view line);
  void cut_at(int64_t offset);

 private:
  [[nodiscard]] bool open_and_lock(const std::function<void()>& before_waiting);
  [[noreturn]] void fail(std::string_view cause) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

}  // namespace aicsim
